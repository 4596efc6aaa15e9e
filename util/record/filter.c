// SPDX-License-Identifier: GPL-2.0
/*
 * A tracepoint's filter is text for the kernel. Any other is parsed into conditions, which BPF
 * applies before a sample takes room in a ring. Where BPF cannot, a stage applies them while
 * draining, and the file is the same. Neither way counts a dropped sample as lost.
 */
#include "util/record/filter.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "util/record/filter-bpf.h"
#include "util/record/filter-parse.h"

static void require(conditions_t *conditions, enum term_id term, enum condition_operator op,
		    u64 value)
{
	vec__push(conditions, (struct condition){ term, op, value, false });
}

static void plan_beyond_pmu(struct planned_event *event)
{
	conditions_t *conditions = &event->filter.beyond_pmu;
	const struct event_spec *spec = &event->spec;

	if (event->in_file.exclude_kernel && !spec->attr.exclude_kernel)
		require(conditions, TERM_CPUMODE, CONDITION_EQ, PERF_RECORD_MISC_USER);
	if (event->in_file.exclude_user && !spec->attr.exclude_user)
		require(conditions, TERM_CPUMODE, CONDITION_NE, PERF_RECORD_MISC_USER);
	if (spec->only_operations)
		require(conditions, TERM_MEM_OP, CONDITION_AND, spec->only_operations);
	if (spec->min_load_weight) {
		require(conditions, weight_term(&spec->attr), CONDITION_GE, spec->min_load_weight);
		vec__last(conditions).or_next = true;
		require(conditions, TERM_MEM_OP, CONDITION_AND, PERF_MEM_OP_STORE);
	}
}

static bool is_timer(const struct plan *plan, const struct planned_event *event)
{
	return plan->uses_timer && event == plan->events.at;
}

static int check_term(const struct plan *plan, const struct planned_event *event,
		      const struct filter_term *term, struct error *err)
{
	if (is_timer(plan, event) && (term->needs_pmu || !term->source))
		return error__usage(err, "the timer sampler's samples have no %s", term->names[0]);
	if (term->source && !(event->in_file.sample_type & term->source->sample_types))
		return error__usage(err, "'%s' does not sample %s: add %s", event->spec.name,
				    term->names[0], term->source->option);
	return 0;
}

static int add_expression(const struct plan *plan, struct planned_event *event,
			  const char *expression, struct error *err)
{
	struct event_filter *filter = &event->filter;
	size_t first = filter->asked.count;

	if (event->spec.attr.type == PERF_TYPE_TRACEPOINT) {
		text__printf(&filter->for_tracepoint, "%s(%s)",
			     filter->for_tracepoint.length ? " && " : "", expression);
		text__cstring(&filter->for_tracepoint);
		return 0;
	}
	if (planned_event__is_trace(event)) {
		error__usage(err, "%s writes a trace, whose records no filter sees",
			     event->spec.pmu->name);
		return error__advise(err, "The PMU itself selects by 'mem record -t' and --ldlat. "
					  "Leave the rest to the report's options.");
	}
	if (conditions__parse(&filter->asked, expression, err))
		return -1;
	for (size_t i = first; i < filter->asked.count; i++) {
		enum term_id *term = &filter->asked.at[i].term;

		if (check_term(plan, event, &filter_terms[*term], err))
			return -1;
		if (*term == TERM_WEIGHT)
			*term = weight_term(&event->in_file);
	}
	return 0;
}

int filter__plan(const struct plan *plan, struct planned_event *event, struct error *err)
{
	bool only_tracks = plan->tracker && event == &plan->events.at[plan->tracker];

	if (only_tracks || !event->spec.attr.sample_period)
		return 0;
	plan_beyond_pmu(event);
	vec__each(filter, &plan->options->filters)
		if (filter->list == event->spec.list &&
		    add_expression(plan, event, filter->expression, err))
			return error__wrap(err, "--filter '%.200s'", filter->expression);
	return 0;
}

static int tell_counters(const struct counters *counters, const struct planned_event *event,
			 unsigned long request, unsigned long argument)
{
	vec__each(counter, &counters->all)
		if (counter->event == event && ioctl(counter->fd, request, argument))
			return -1;
	return 0;
}

static int install_on_tracepoint(const struct counters *counters, const struct planned_event *event,
				 struct error *err)
{
	const char *text = event->filter.for_tracepoint.data;

	if (!tell_counters(counters, event, PERF_EVENT_IOC_SET_FILTER, (unsigned long)text))
		return 0;
	error__system(err, "the kernel refuses the filter '%.200s' of %s", text, event->spec.name);
	return error__advise(err, "In tracefs, events/%s/format lists the fields.",
			     event->spec.tracepoint ?: "*/*");
}

static int install_bpf(const struct plan *plan, const struct counters *counters,
		       const struct planned_event *event, struct error *err)
{
	int program, status = 0;

	if (is_timer(plan, event))
		return error__set(err, "the kernel does not see the timer sampler's fields");
	/* Earlier kernels fill in most fields only after the program has run. */
	if (plan->host->kernel_version < kernel_version(6, 3))
		return error__set(err, "BPF filters need Linux 6.3");
	if (!plan->host->has_perfmon)
		return error__set(err, "BPF filters need root, or CAP_PERFMON and CAP_BPF");
	program = conditions__load_bpf(&event->filter.asked, err);
	if (program < 0)
		return -1;
	if (tell_counters(counters, event, PERF_EVENT_IOC_SET_BPF, program))
		status = error__system(err, "the event takes no BPF program");
	close(program);
	return status;
}

/* The name of a term that is in no record, or NULL. */
static const char *beyond_records(const conditions_t *conditions)
{
	vec__each(condition, conditions)
		if (!filter_terms[condition->term].source)
			return filter_terms[condition->term].names[0];
	return NULL;
}

static int install_asked(const struct plan *plan, const struct counters *counters,
			 const struct planned_event *event, stages_t *stages, struct error *err)
{
	const char *kernel_only = beyond_records(&event->filter.asked);
	struct error why_not;
	bool in_kernel = !install_bpf(plan, counters, event, &why_not);

	if (kernel_only && !in_kernel)
		return error__set(err, "only the kernel can filter by %s, but %s", kernel_only,
				  why_not.message);
	if (plan->options->verbose && in_kernel)
		notice("%s is filtered in the kernel", event->spec.name);
	else if (plan->options->verbose)
		notice("%s is filtered while draining: %s", event->spec.name, why_not.message);
	/* A thread that a running task has started since the event was opened has no program. */
	if (!in_kernel || (plan->target == TARGET_TASKS && !kernel_only))
		vec__push(stages,
			  conditions__new_stage(&event->filter.asked, event - plan->events.at));
	return 0;
}

int filters__install(const struct plan *plan, const struct counters *counters, stages_t *stages,
		     struct error *err)
{
	vec__each(event, &plan->events) {
		const struct event_filter *filter = &event->filter;

		if (filter->beyond_pmu.count)
			vec__push(stages, conditions__new_stage(&filter->beyond_pmu,
								event - plan->events.at));
		if (filter->for_tracepoint.length && install_on_tracepoint(counters, event, err))
			return -1;
		if (filter->asked.count && install_asked(plan, counters, event, stages, err))
			return -1;
	}
	return 0;
}
