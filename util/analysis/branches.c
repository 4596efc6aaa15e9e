// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/branches.h"

#include "util/analysis/expansion.h"
#include "util/data/branch.h"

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
			  const struct batch *batch, size_t i)
{
	const struct event *event = batch__event(batch, i, expansion->events);
	struct branch_stack stack =
		branch_stack__of(batch__part(batch, i, event, SAMPLE_BRANCH_STACK), &event->attr);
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

	if (!branches->workers[worker]) {
		branches->workers[worker] = must_calloc(1, sizeof(struct expansion));
		expansion__init(branches->workers[worker], branches->session, worker,
				&branches->next);
	}
	for (size_t i = 0; i < batch->count; i++)
		expand_sample(branches, branches->workers[worker], batch, i);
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
	return (struct consumer){ expansion__needs(&branches->next), expand, branches };
}
