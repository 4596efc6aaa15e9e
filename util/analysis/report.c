// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/report.h"

#include "util/analysis/branches.h"
#include "util/sample/data-src.h"

/* SPE counts SIMD arithmetic among its memory samples, though it accesses nothing. */
static void keep_addressed(void *context, unsigned int worker, const struct batch *batch)
{
	struct report *report = context;
	bool keep[BATCH_CAPACITY];
	size_t nr_kept = 0;
	struct batch kept;

	for (size_t i = 0; i < batch->count; i++) {
		keep[i] = data_src__bits(batch->column[COL_DATA_SRC][i]).mem_op != PERF_MEM_OP_NA;
		nr_kept += keep[i];
	}
	if (nr_kept < batch->count) {
		report->nr_without_address += batch->count - nr_kept;
		kept.count = batch->count;
		kept.filled = batch->filled;
		for (columns_t left = batch->filled; left; left &= left - 1)
			field__copy_column(kept.column[__builtin_ctzl(left)], batch,
					   __builtin_ctzl(left));
		batch__keep(&kept, keep);
		batch = &kept;
	}
	report->of_addressed.consume(report->of_addressed.context, worker, batch);
}

static struct consumer chain_consumers(struct report *report, bool hide_unresolved)
{
	const struct report_plan *plan = &report->plan;
	struct consumer consumer = rows__consumer(report->rows);

	if (plan->of_branches) {
		report->branches = branches__new(report->session, consumer, hide_unresolved);
		consumer = branches__consumer(report->branches);
	} else if (plan->stacks.keeps_stacks || plan->stacks.adds_callers) {
		report->stacks = call_stacks__new(report->session, report->rows, &plan->stacks);
		consumer = call_stacks__consumer(report->stacks);
	}
	if (plan->needs_addresses && report->recording->has_spe) {
		report->of_addressed = consumer;
		consumer = (struct consumer){ consumer.needs | BIT(COL_DATA_SRC), keep_addressed,
					      report };
	}
	if (plan->has_optional_latency)
		consumer = parallel_samples__before(&report->parallel_samples, consumer);
	return timer_classes__before(&report->timer_classes, report->recording, consumer);
}

static bool has_groups(const struct event_list *events)
{
	vec__each(event, &events->all)
		if ((*event)->nr_members > 1)
			return true;
	return false;
}

/* On recent Intel CPUs this event must lead the loads, and it takes no samples. */
static bool is_mere_prop(const struct event *leader)
{
	return strstr(leader->name, "mem-loads-aux");
}

static void list_sections(struct report *report)
{
	const struct event_list *events = report->recording->events;
	enum choice group = report->options->group;
	bool forced = group == CHOICE_YES && !has_groups(events);

	vec__each(each, &events->all) {
		const struct event *event = *each;
		bool is_apart = group == CHOICE_NO || is_mere_prop(event->leader);
		const struct event *leader = is_apart ? event : event->leader;

		if (report->options->skip_empty && !rows__has_event(report->rows, event->index))
			continue;
		if (forced)
			leader = events->all.at[0];
		/* The members of a group follow their leader. */
		if (!report->sections.count || vec__last(&report->sections).leader != leader)
			vec__push(&report->sections,
				  (struct report_section){
					  .leader = leader,
					  .grouped = forced ? events->all.count > 1
							    : !is_apart && leader->nr_members > 1,
					  .forced = forced,
				  });
		vec__push(&vec__last(&report->sections).events, event->index);
	}
}

int report__collect(struct report *report, const struct report_options *options,
		    const struct session_options *session_options, struct session *session,
		    struct error *err)
{
	struct consumer consumer;

	*report = (struct report){ .options = options,
				   .session = session,
				   .recording = session__recording(session) };
	if (report_plan__init(&report->plan, options, session_options, report->recording, err))
		return -1;
	report->rows = rows__new(&report->plan.rows, report->recording, session__pool(session));
	consumer = chain_consumers(report, session_options->filter.hide_unresolved);
	if (session__run(session, &consumer, err))
		return -1;
	report__finish(report);
	return 0;
}

void report__finish(struct report *report)
{
	rows__finish(report->rows);
	if (report->plan.has_optional_latency &&
	    parallel_samples__are_rare(&report->parallel_samples))
		report_plan__drop_latency(&report->plan);
	list_sections(report);
}

void report__free(struct report *report)
{
	vec__each(section, &report->sections)
		vec__free(&section->events);
	vec__free(&report->sections);
	branches__free(report->branches);
	call_stacks__free(report->stacks);
	rows__free(report->rows);
	report_plan__free(&report->plan);
}

void report_views__init(struct report_views *views, const struct report *report,
			const struct report_section *section)
{
	const struct report_plan *plan = &report->plan;
	struct view_spec spec = { .events = section->events.at,
				  .nr_events = section->events.count,
				  .events_apart = true,
				  .order = plan->order.at,
				  .nr_criteria = plan->order.count };

	*views = (struct report_views){ 0 };
	for (unsigned int level = 1; level <= max_u64(plan->nr_levels, 1); level++) {
		vec__each(column, &plan->columns)
			if (column->level == level)
				spec.fields |= BIT(column->index);
		spec.parent = views->levels[views->nr_levels++] = view__new(report->rows, &spec);
	}
	if (plan->stacks.keeps_stacks) {
		spec.fields |= BIT(plan->stack_field);
		spec.nr_criteria = 0;
		views->stacks = view__new(report->rows, &spec);
	}
}

void report_views__free(struct report_views *views)
{
	for (unsigned int i = 0; i < views->nr_levels; i++)
		view__free(views->levels[i]);
	view__free(views->stacks);
}

u64 report__whole(const struct report *report, const struct view *view, struct sum_id id)
{
	return view__total(view, id) +
	       (report->options->relative ? 0 : view__hidden_total(view, id));
}

/* perf compares in single precision, which decides for rows right at the limit. */
bool report__reaches_limit(const struct report *report, const struct view *view, size_t row)
{
	float limit = report->options->percent_limit;
	u64 cost, whole;

	if (!limit)
		return true;
	cost = view__sum(view, row, (struct sum_id){ .measure = report->plan.with_children });
	whole = report__whole(report, view, (struct sum_id){ .measure = report->plan.overhead });
	return whole && (float)(100.0 * cost / whole) >= limit;
}
