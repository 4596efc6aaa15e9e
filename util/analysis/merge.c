// SPDX-License-Identifier: GPL-2.0
/*
 * Each recording is reported on by itself, and its rows are then added to common ones, whose values
 * are names. What comes out is an ordinary report, of a recording that has everyone's events.
 * Only the first recording stays open, unless call graphs point into the others.
 */
#include "util/analysis/merge.h"

#include "util/analysis/merge-values.h"
#include "util/pipeline/inputs.h"

struct named_event {
	const char *name;
	struct event *event;
};

struct merge {
	struct report report;
	const struct session_options *session_options;
	struct recording recording;
	struct event_list events;
	struct table events_by_name;
	struct field fields[ROWS_MAX_FIELDS];
	struct merged_values values;
	VEC(struct report *) kept;
};

struct merge *merge__new(const struct report_options *options,
			 const struct session_options *session_options)
{
	struct merge *merge = must_calloc(1, sizeof(*merge));

	merge->report.options = options;
	merge->session_options = session_options;
	merge->events_by_name = TABLE_OF(struct named_event, 1);
	merge->values = merged_values__new();
	return merge;
}

void merge__free(struct merge *merge)
{
	report__free(&merge->report);
	vec__each(part, &merge->kept) {
		report__free(*part);
		session__close((*part)->session);
		free(*part);
	}
	vec__free(&merge->kept);
	merged_values__free(&merge->values);
	table__free(&merge->events_by_name);
	event_list__free(&merge->events);
	free(merge);
}

const struct report *merge__report(const struct merge *merge)
{
	return &merge->report;
}

static int merge__start(struct merge *merge, const struct report *first, struct error *err)
{
	struct report *report = &merge->report;
	struct rows_spec spec = first->plan.rows;

	merge->recording = (struct recording){ .path = first->recording->path,
					       .env = first->recording->env,
					       .events = &merge->events };
	report->session = first->session;
	report->recording = &merge->recording;
	if (report_plan__init(&report->plan, report->options, merge->session_options,
			      first->recording, err))
		return -1;
	for (unsigned int i = 0; i < spec.nr_fields; i++) {
		if (!field__is_local(spec.fields[i]))
			continue;
		merge->fields[i] = field__by_name(spec.fields[i]);
		spec.fields[i] = &merge->fields[i];
	}
	report->rows = rows__new(&spec, first->recording, session__pool(first->session));
	return 0;
}

static bool plans_agree(const struct report_plan *a, const struct report_plan *b)
{
	if (a->rows.nr_fields != b->rows.nr_fields || a->rows.nr_measures != b->rows.nr_measures ||
	    a->of_branches != b->of_branches)
		return false;
	for (unsigned int i = 0; i < a->rows.nr_measures; i++)
		if (!measure__equal(&a->rows.measures[i], &b->rows.measures[i]))
			return false;
	return !memcmp(a->rows.fields, b->rows.fields, sizeof(a->rows.fields));
}

static int check_part(const struct merge *merge, const struct report *part, struct error *err)
{
	const char *first = merge->recording.path, *path = part->recording->path;

	if (env__is_timer_sampled(merge->recording.env) !=
	    env__is_timer_sampled(part->recording->env))
		return error__set(err, "cannot merge %s and %s: only one of them is timer-sampled",
				  first, path);
	if (merge->events.all.count + part->recording->events->all.count > MAX_EVENTS)
		return error__set(err, "the recordings have more than %d events", MAX_EVENTS);
	if (plans_agree(&merge->report.plan, &part->plan))
		return 0;
	error__set(err, "cannot merge %s and %s: their reports have different columns", first,
		   path);
	return error__advise(err, "Choose the keys with --sort. If only one has call chains or "
				  "branches, add --no-children -g none --no-branch-stack.");
}

static struct named_event *merge__named_event(struct merge *merge, const struct event *event)
{
	const char *name = names__intern(&merge->values.names, event->name, SIZE_MAX);

	return table__get(&merge->events_by_name, &name);
}

/* A new event joins its group only where it can follow the other members directly. */
static const struct event *merge__event(struct merge *merge, const struct event *event)
{
	struct event *leader = merge__named_event(merge, event->leader)->event;
	struct named_event *named = merge__named_event(merge, event);
	bool joins = leader && vec__last(&merge->events.all)->leader == leader;
	struct event *added;

	if (named->event)
		return named->event;
	added = named->event = event_list__add(&merge->events, &event->attr);
	added->name = must_strdup(event->name);
	added->group_name = event->group_name ? must_strdup(event->group_name) : NULL;
	added->synthesized = event->synthesized;
	added->leader = joins ? leader : added;
	added->nr_members = 0;
	added->leader->nr_members++;
	return added;
}

/* Values that are listed are translated once, and remembered in `by_id`. */
static struct field_value translate(struct merge *merge, const struct view *view, size_t row,
				    unsigned int field, u64 *by_id)
{
	const struct field_use *use = rows__field(view->rows, field);
	u64 *known = by_id ? &by_id[view__value_id(view, row, field)] : NULL;
	struct field_value value;

	if (known && *known)
		return (struct field_value){ { *known } };
	value = view__value(view, row, field);
	if (!merge->fields[field].name)
		return value;
	value = merged_values__translate(&merge->values, use, &value);
	if (known)
		*known = value.part[0];
	return value;
}

static void merge__add_event(struct merge *merge, const struct rows *rows, u32 event, u32 merged,
			     u64 *const *by_id)
{
	unsigned int nr_fields = rows__nr_fields(rows);
	struct view *view = view__new(rows, &(struct view_spec){ .fields = BIT(nr_fields) - 1,
								 .events = &event,
								 .nr_events = 1 });
	struct field_value values[ROWS_MAX_FIELDS];

	for (size_t row = 0; row < view->count; row++) {
		view__prefetch_after(view, row);
		for (unsigned int field = 0; field < nr_fields; field++)
			values[field] = translate(merge, view, row, field, by_id[field]);
		rows__add(merge->report.rows, merged, values, view->at[row]->sums);
	}
	rows__add(merge->report.rows, merged, NULL, view->hidden_totals);
	view__free(view);
}

static void losses__add(struct losses *total, const struct losses *more)
{
	total->samples += more->samples;
	total->filtered_samples += more->filtered_samples;
	total->ring_records += more->ring_records;
	total->ring_overflows += more->ring_overflows;
	total->aux_truncated += more->aux_truncated;
	total->aux_collisions += more->aux_collisions;
	total->aux_gaps += more->aux_gaps;
	total->damaged_records += more->damaged_records;
	total->skipped_bytes += more->skipped_bytes;
	total->cut_bytes += more->cut_bytes;
}

static int merge__add(struct merge *merge, const struct report *part, struct error *err)
{
	u64 *by_id[ROWS_MAX_FIELDS] = { 0 };

	if (merge->report.rows ? check_part(merge, part, err) : merge__start(merge, part, err))
		return -1;

	for (unsigned int i = 0; i < rows__nr_fields(part->rows); i++)
		if (merge->fields[i].name && rows__nr_listed(part->rows, i))
			by_id[i] = must_calloc(rows__nr_listed(part->rows, i), sizeof(u64));
	vec__each(event, &part->recording->events->all) {
		u32 merged = merge__event(merge, *event)->index;

		if (rows__has_event(part->rows, (*event)->index))
			merge__add_event(merge, part->rows, (*event)->index, merged, by_id);
	}
	for (size_t i = 0; i < ARRAY_SIZE(by_id); i++)
		free(by_id[i]);

	losses__add(&merge->recording.losses, &part->recording->losses);
	merge->report.nr_without_address += part->nr_without_address;
	merge->report.parallel_samples.all += part->parallel_samples.all;
	merge->report.parallel_samples.alone += part->parallel_samples.alone;
	for (size_t i = 0; i < NR_PRECISIONS; i++)
		merge->report.timer_classes.samples[i] += part->timer_classes.samples[i];
	return 0;
}

static int read_part(void *context, struct session *session, struct error *err)
{
	struct merge *merge = context;
	struct report *part = must_calloc(1, sizeof(*part));
	int status =
		report__collect(part, merge->report.options, merge->session_options, session, err)
			?: merge__add(merge, part, err);

	if (!status && (!merge->kept.count || part->plan.stacks.keeps_stacks)) {
		rows__free(part->rows);
		part->rows = NULL;
		vec__push(&merge->kept, part);
		return INPUT_KEPT;
	}
	report__free(part);
	free(part);
	return status;
}

int merge__collect(struct merge *merge, struct error *err)
{
	int status = inputs__read(merge->session_options, read_part, merge, err);

	if (status >= 0)
		report__finish(&merge->report);
	return status;
}
