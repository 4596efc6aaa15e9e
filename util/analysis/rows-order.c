// SPDX-License-Identifier: GPL-2.0
/*
 * Orders a view's rows without comparing any two: a radix sort by the first criterion, then by the
 * next within each run of ties, and so on. The runs soon fit the cache, and go to all workers.
 */
#include "util/analysis/rows-internal.h"

#define LEAST_TASK_ROWS 2048
#define TASKS_PER_WORKER 8
#define PREFETCH_AHEAD 12

/* Gives each row one number to be sorted by. */
struct step {
	const struct packed_field *field; /* NULL for a sum */
	size_t index;			  /* of the part, or of the sum */
	const u32 *ranks;		  /* of a listed field */
	u64 flip;			  /* the bits of a sum to invert */
};

/* Whole runs of equal keys, yet to be sorted from `step` on. */
struct runs {
	struct keyed *items;
	size_t count;
	size_t step;
};

struct ordering {
	VEC(struct step) steps;
	VEC(struct runs) tasks;
	size_t task_rows;
};

static void add_field_steps(struct ordering *ordering, const struct packed_field *field,
			    const u32 *ranks)
{
	for (size_t part = 0; part < packed_field__identity_parts(field); part++)
		vec__push(&ordering->steps,
			  (struct step){ .field = field, .index = part, .ranks = ranks });
}

static void plan_steps(struct ordering *ordering, const struct view *view,
		       const struct view_spec *spec)
{
	u64 unsettled = spec->fields;

	for (const struct criterion *by = spec->order; by < spec->order + spec->nr_criteria; by++) {
		if (by->is_field) {
			const struct packed_field *field = &view->rows->fields[by->index];

			if (spec->fields & BIT(by->index))
				add_field_steps(ordering, field,
						field->list.order ?: field->list.identity);
			if (!field->list.order)
				unsettled &= ~BIT(by->index);
			continue;
		}
		for (u32 lane = 0; lane < view->nr_lanes; lane++) {
			struct sum_id sum = { by->index, by->slot, lane };

			vec__push(&ordering->steps,
				  (struct step){ .index = view__sum_index(view, sum),
						 .flip = by->lowest_first ? 0 : UINT64_MAX });
		}
	}
	for (; unsettled; unsettled &= unsettled - 1) {
		const struct packed_field *field = &view->rows->fields[__builtin_ctzl(unsettled)];

		add_field_steps(ordering, field, field->list.identity);
	}
}

static const struct view_row *row_of(const struct keyed *item)
{
	return (const struct view_row *)item->value;
}

/* Returns whether the keys differ. */
static bool set_keys(const struct step *step, struct keyed *items, size_t count)
{
	const struct packed_field *field = step->field;
	u64 difference = 0;

	for (size_t i = 0; i < count; i++) {
		u64 key;

		if (count - i > 2 * PREFETCH_AHEAD) {
			__builtin_prefetch(row_of(&items[i + 2 * PREFETCH_AHEAD]));
			if (field)
				__builtin_prefetch(row_of(&items[i + PREFETCH_AHEAD])->earliest +
						   field->places[step->index].word);
		}
		if (!field) {
			key = row_of(&items[i])->sums[step->index] ^ step->flip;
		} else {
			key = bit_place__get(&field->places[step->index],
					     row_of(&items[i])->earliest);
			key = step->ranks ? step->ranks[key]
					  : field__order_of_part(field->use.field, key);
		}
		items[i].key = key;
		difference |= key ^ items[0].key;
	}
	return difference;
}

/* Sorts by the first step from `step` on that tells some rows apart, and returns the next. */
static size_t sort_by_next_step(const struct ordering *ordering, struct keyed *items, size_t count,
				size_t step)
{
	while (step < ordering->steps.count) {
		if (set_keys(&ordering->steps.at[step++], items, count)) {
			sort_keyed(items, count);
			break;
		}
	}
	return step;
}

static size_t run_end(const struct keyed *items, size_t start, size_t count)
{
	size_t end = start + 1;

	while (end < count && items[end].key == items[start].key)
		end++;
	return end;
}

static void sort_runs(const struct ordering *ordering, struct runs runs)
{
	for (size_t start = 0, end; runs.step < ordering->steps.count && start < runs.count;
	     start = end) {
		struct runs inner = { runs.items + start, 0, 0 };

		end = run_end(runs.items, start, runs.count);
		inner.count = end - start;
		if (inner.count == 1)
			continue;
		inner.step = sort_by_next_step(ordering, inner.items, inner.count, runs.step);
		sort_runs(ordering, inner);
	}
}

static void sort_task(void *context, size_t task, UNUSED unsigned int worker)
{
	const struct ordering *ordering = context;

	sort_runs(ordering, ordering->tasks.at[task]);
}

/* Makes tasks of short runs, and breaks up the runs that are too long for one. */
static void cut_tasks(struct ordering *ordering, struct runs runs)
{
	struct runs task = { runs.items, 0, runs.step };

	if (runs.step == ordering->steps.count)
		return;
	for (size_t start = 0, end; start < runs.count; start = end) {
		struct runs run = { runs.items + start, 0, 0 };
		bool too_long;

		end = run_end(runs.items, start, runs.count);
		run.count = end - start;
		too_long = run.count > ordering->task_rows;
		if (too_long) {
			run.step = sort_by_next_step(ordering, run.items, run.count, runs.step);
			cut_tasks(ordering, run);
		} else {
			task.count += run.count;
		}
		if (too_long || task.count >= ordering->task_rows || end == runs.count) {
			if (task.count)
				vec__push(&ordering->tasks, task);
			task = (struct runs){ runs.items + end, 0, runs.step };
		}
	}
}

void view__sort_ties(const struct view *view, const struct view_spec *spec, struct keyed *items)
{
	struct pool *pool = view->rows->pool;
	struct ordering ordering = {
		.task_rows = max_u64(LEAST_TASK_ROWS,
				     view->count / TASKS_PER_WORKER / pool__workers(pool)),
	};

	plan_steps(&ordering, view, spec);
	cut_tasks(&ordering, (struct runs){ items, view->count, 0 });
	pool__run(pool, ordering.tasks.count, sort_task, &ordering);
	vec__free(&ordering.steps);
	vec__free(&ordering.tasks);
}
