// SPDX-License-Identifier: GPL-2.0
/* How a recording was sampled, and what it misses. */
#include "util/analysis/summary-input.h"

#define INTEL_EVENT_MASK 0xffff

/* Where each PMU's attribute holds its latency threshold; the kernel's sysfs formats say so. */
static const struct {
	const char *pmu_prefix; /* NULL for an x86 core PMU, whose event is then `config` */
	u64 config;
	bool in_config2;
	u64 mask;
} thresholds[] = {
	{ .config = 0x01cd, .mask = 0xffff }, /* Intel's mem-loads */
	{ .config = 0x05d0, .mask = 0xffff }, /* and that of its Atom cores */
	{ .pmu_prefix = "ibs_op", .mask = 0xfff },
	{ .pmu_prefix = "arm_spe", .in_config2 = true, .mask = 0xfff },
};

static u64 threshold_of(const struct perf_event_attr *attr, const struct env *env)
{
	const char *pmu = env__pmu_name(env, attr->type) ?: "cpu";
	bool is_x86_core =
		(env->arch == ARCH_X86_64 || env->arch == ARCH_I386) && starts_with(pmu, "cpu");

	for (size_t i = 0; i < ARRAY_SIZE(thresholds); i++)
		if (thresholds[i].pmu_prefix ? starts_with(pmu, thresholds[i].pmu_prefix)
					     : is_x86_core && (attr->config & INTEL_EVENT_MASK) ==
								      thresholds[i].config)
			return (thresholds[i].in_config2 ? attr->config2 : attr->config1) &
			       thresholds[i].mask;
	return 0;
}

static void add_event(struct summary *summary, const struct event *event)
{
	const char *name = summary__keep(summary, event->name);

	vec__each(known, &summary->sampling.events)
		if (*known == name)
			return;
	vec__push(&summary->sampling.events, name);
}

static void add_losses(struct sampling *sampling, const struct losses *losses)
{
	/* perf writes what a full ring lost a second time, as lost samples, when it ends. */
	sampling->nr_lost +=
		max_u64(losses->samples - losses->filtered_samples, losses->ring_records);
	sampling->nr_trace_losses +=
		losses->aux_truncated + losses->aux_collisions + losses->aux_gaps;
}

void summary_input__describe_sampling(struct summary_input *input)
{
	const struct recording *recording = input->recording;
	struct summary *summary = input->summary;
	struct sampling *sampling = &summary->sampling;

	vec__push(&sampling->inputs,
		  (struct summary_source){ summary__keep(summary, recording->path),
					   summary__keep(summary, recording->env->hostname) });
	sampling->has_spe |= recording->has_spe;
	sampling->is_filtered = filter__needs(session__filter(input->session));
	sampling->line_size = recording->env->cacheline_size;
	vec__each(index, &input->events)
		add_event(summary, recording->events->all.at[*index]);
	vec__each(event, &recording->events->all)
		if (!(*event)->synthesized)
			sampling->threshold = max_u64(
				sampling->threshold, threshold_of(&(*event)->attr, recording->env));
	add_losses(sampling, &recording->losses);
	for (size_t i = 0; i < NR_PRECISIONS; i++)
		sampling->precisions[i] += input->classes.samples[i];
	for (enum object_kind kind = OBJECT_ANONYMOUS; kind < NR_OBJECT_KINDS; kind++)
		sampling->why_unnamed[kind] = object_kind__why_unnamed(kind, recording->env);
}

/* A list of the binaries that gave no symbols would push the findings off the screen. */
int summary_input__conclude(struct summary_input *input)
{
	struct sampling *sampling = &input->summary->sampling;
	enum exit_status status = session__tell_losses(input->session);
	strings_t problems = { 0 };

	dso_table__describe_problems(input->recording->dsos, &problems);
	sampling->lacks_binaries |= problems.count > 0;
	sampling->is_damaged |= status == EXIT_PARTIAL || input->recording->losses.damaged_records;
	strings__free(&problems);
	return status;
}
