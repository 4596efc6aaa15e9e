// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/branches.h"

#include "util/analysis/expansion.h"
#include "util/arm-spe/branch.h"

struct branches {
	struct session *session;
	struct consumer next;
	bool hide_unresolved;
	struct expansion *workers[POOL_MAX_WORKERS];
};

/* An entry does not say in which mode its ends ran. */
static struct place resolve_end(const struct expansion *expansion, const struct batch *batch,
				size_t i, u64 address)
{
	const struct task *task = batch__task(batch, i);
	step_t step = batch->column[COL_STEP][i];
	struct location location =
		resolver__code(expansion->resolver, task, step, PERF_RECORD_MISC_USER, address);

	if (!location.mapping)
		location = resolver__code(expansion->resolver, task, step, PERF_RECORD_MISC_KERNEL,
					  address);
	return (struct place){ address, location };
}

static void expand_sample(const struct branches *branches, struct expansion *expansion,
			  const struct batch *batch, size_t i, const struct event *event)
{
	struct branch room[2];
	struct branch_stack stack =
		spe_branch__is_told_by(event)
			? spe_branch__stack(batch, i, room)
			: branch_stack__of(batch__part(batch, i, event, SAMPLE_BRANCH_STACK),
					   &event->attr);
	size_t nr_made = 0;

	for (size_t entry = 0; entry < stack.count; entry++) {
		const struct branch *branch = &stack.at[entry];
		struct place source = resolve_end(expansion, batch, i, branch->from);
		struct place target = resolve_end(expansion, batch, i, branch->to);
		size_t at;

		if (branches->hide_unresolved &&
		    !(source.location.symbol && target.location.symbol))
			continue;
		at = expansion__add(expansion, batch, i, nr_made++);
		expansion->batch.column[COL_EVENTS][at] = event_set__of(event->index, 1);
		expansion__set_place(expansion, at, DATA_PLACE, &source);
		expansion__set_place(expansion, at, CODE_PLACE, &target);
		expansion->batch.column[COL_BRANCH_FLAGS][at] =
			load_u64((const u8 *)branch + 2 * sizeof(u64));
		expansion->batch.column[COL_WEIGHT][at] = branch->cycles ?: 1;
	}
}

static void expand(void *context, unsigned int worker, const struct batch *batch)
{
	struct branches *branches = context;
	const struct event_list *events = session__recording(branches->session)->events;

	if (!branches->workers[worker]) {
		branches->workers[worker] = must_calloc(1, sizeof(struct expansion));
		expansion__init(branches->workers[worker], branches->session, worker,
				&branches->next);
	}
	for (size_t i = 0; i < batch->count; i++)
		for (u64 set = batch->column[COL_EVENTS][i]; !event_set__is_empty(set);)
			expand_sample(branches, branches->workers[worker], batch, i,
				      events->all.at[event_set__pop(&set)]);
	expansion__flush(branches->workers[worker]);
}

struct branches *branches__new(struct session *session, struct consumer next, bool hide_unresolved)
{
	struct branches *branches = must_calloc(1, sizeof(*branches));

	branches->session = session;
	branches->next = next;
	branches->next.needs |= BIT(COL_BRANCH_FLAGS);
	branches->hide_unresolved = hide_unresolved;
	return branches;
}

void branches__free(struct branches *branches)
{
	for (size_t i = 0; branches && i < POOL_MAX_WORKERS; i++)
		free(branches->workers[i]);
	free(branches);
}

struct consumer branches__consumer(struct branches *branches)
{
	columns_t of_trace = session__recording(branches->session)->has_spe ? SPE_BRANCH_NEEDS : 0;

	return (struct consumer){ expansion__needs(&branches->next) | of_trace, expand, branches };
}
