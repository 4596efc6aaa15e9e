/* SPDX-License-Identifier: GPL-2.0 */
/* How many of the recorded threads were running at once, counted as perf does. */
#pragma once

#include "util/base/sort.h"
#include "util/data/event.h"

/* Starts as { 0 }. */
struct parallelism {
	VEC(struct keyed) waiting; /* time, and +1 or -1 */
	VEC(struct keyed) levels;  /* time, and the sum of the changes up to it */
};

/* A count, which holds from `first_time` to `last_time`. Lost records can take it below 1. */
struct parallelism_level {
	s64 threads;
	u64 first_time;
	u64 last_time;
};

/* Ignores all but switches and exits. It has no effect before parallelism__advance(). */
void parallelism__add(struct parallelism *parallelism, const struct record *record, u64 time);
void parallelism__advance(struct parallelism *parallelism, u64 time);
struct parallelism_level parallelism__at(const struct parallelism *parallelism, u64 time);
void parallelism__free(struct parallelism *parallelism);
