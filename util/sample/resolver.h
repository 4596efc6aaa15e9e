/* SPDX-License-Identifier: GPL-2.0 */
/* Turns ids and addresses into tasks, mappings and symbols. One per worker, for its caches. */
#pragma once

#include "util/sample/batch.h"

struct resolver;

struct location {
	const struct mapping *mapping; /* or NULL */
	const struct symbol *symbol;   /* or NULL */
};

struct resolver *resolver__new(struct timeline *timeline, u32 nr_cpus);
void resolver__free(struct resolver *resolver);
/* To be called after the timeline has changed. */
void resolver__forget(struct resolver *resolver);

/* `needs`, and every column that those are derived from. */
columns_t resolver__with_inputs(columns_t needs);
/* Fills the derived columns of `needs` that the batch lacks. */
void resolver__fill(struct resolver *resolver, struct batch *batch, columns_t needs);

const struct timeline *resolver__timeline(const struct resolver *resolver);

/* For addresses that no column holds, as in a call chain or a branch stack. */
struct location resolver__code(struct resolver *resolver, const struct task *task, step_t step,
			       u8 cpumode, u64 address);
struct location resolver__data(struct resolver *resolver, const struct task *task, step_t step,
			       u64 address);
