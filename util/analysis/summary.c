// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/summary-input.h"

#define MOST_DESCRIBED_LINES 24

struct summary summary__new(bool wants_heat_maps)
{
	return (struct summary){
		.wants_heat_maps = wants_heat_maps,
		.site_costs = TABLE_OF(struct site_cost, 5),
		.objects = TABLE_OF(struct summary_object, 2),
		.functions = TABLE_OF(struct summary_entry, 2),
		.members = TABLE_OF(struct summary_entry, 2),
		.levels = TABLE_OF(struct summary_level, 1),
		.nodes = TABLE_OF(struct node_traffic, 2),
	};
}

static void shared_input__free(struct shared_input *shared)
{
	sharing__free(&shared->sharing);
	session__close(shared->session);
	free(shared);
}

void summary__free(struct summary *summary)
{
	for (u32 i = 0; i < summary->objects.count; i++)
		free(((struct summary_object *)table__at(&summary->objects, i))->heat);
	for (u32 i = 0; i < summary->levels.count; i++)
		latencies__free(
			&((struct summary_level *)table__at(&summary->levels, i))->latencies);
	vec__each(shared, &summary->shared_inputs)
		shared_input__free(*shared);
	table__free(&summary->site_costs);
	table__free(&summary->objects);
	table__free(&summary->functions);
	table__free(&summary->members);
	table__free(&summary->levels);
	table__free(&summary->nodes);
	vec__free(&summary->contentions);
	vec__free(&summary->findings);
	vec__free(&summary->shared_inputs);
	vec__free(&summary->sampling.inputs);
	vec__free(&summary->sampling.events);
	names__free(&summary->names);
}

static int summary__read(struct summary *summary, struct shared_input *shared, struct error *err)
{
	struct recording *recording = session__recording(shared->session);
	struct summary_input input = {
		.summary = summary,
		.session = shared->session,
		.recording = recording,
		.model = cost_model__of(recording),
		.log = access_log__new(shared->session, recording->env->cacheline_size,
				       ACCESS_LOG_DEFAULT_MEMORY),
	};
	int status = summary_input__read(&input, err);

	for (size_t i = 0; i < NR_GROUPINGS; i++)
		rows__free(input.rows[i]);
	if (!status) {
		summary_input__describe_sampling(&input);
		status = summary_input__look_closely(&input, err)
				 ?: sharing__analyze(&shared->sharing, input.log,
						     MOST_DESCRIBED_LINES, err);
	}
	if (!status) {
		summary__add_contentions(summary, &shared->sharing, &input.model);
		status = summary_input__conclude(&input);
	}
	access_log__free(input.log);
	vec__free(&input.events);
	vec__free(&input.chosen);
	return status;
}

int summary__add(struct summary *summary, const struct session_options *options, const char *path,
		 struct error *err)
{
	struct session *session = session__open_path(options, path, err);
	struct shared_input *shared;
	int status;

	if (!session)
		return -1;
	shared = must_calloc(1, sizeof(*shared));
	shared->session = session;
	status = summary__read(summary, shared, err);
	if (status < 0 || !shared->sharing.lines.count) {
		shared_input__free(shared);
		return status;
	}
	vec__push(&summary->shared_inputs, shared);
	return status;
}

static int compare_entries(const void *left, const void *right)
{
	const struct summary_entry *a = left, *b = right;

	return amount__compare(a->amount, b->amount)
		       ?: strcmp(a->name, b->name) ?: strcmp(a->binary ?: "", b->binary ?: "");
}

static int compare_levels(const void *left, const void *right)
{
	const struct summary_level *a = left, *b = right;

	return amount__compare(a->amount, b->amount) ?: compare_u64(a->key, b->key);
}

static int compare_traffic(const void *left, const void *right)
{
	const struct node_traffic *a = left, *b = right;

	return amount__compare(a->amount, b->amount)
		       ?: compare_u64(a->cpu_node, b->cpu_node)
		       ?: compare_u64(a->memory_node, b->memory_node);
}

static void sort_entries(struct table *table, int (*compare)(const void *, const void *))
{
	if (table->count)
		qsort(table->entries, table->count, table->entry_words * sizeof(u64), compare);
}

void summary__finish(struct summary *summary)
{
	sort_entries(&summary->objects, compare_entries);
	sort_entries(&summary->functions, compare_entries);
	sort_entries(&summary->members, compare_entries);
	sort_entries(&summary->levels, compare_levels);
	sort_entries(&summary->nodes, compare_traffic);
	for (u32 i = 0; i < summary->levels.count; i++)
		latencies__finish(
			&((struct summary_level *)table__at(&summary->levels, i))->latencies);
	summary__draw_findings(summary);
}

bool summary__has_levels(const struct summary *summary)
{
	for (u32 i = 0; i < summary->levels.count; i++)
		if (level__is_known(
			    ((const struct summary_level *)table__at(&summary->levels, i))->key))
			return true;
	return summary->unit == COST_LATENCY && summary->total.samples;
}
