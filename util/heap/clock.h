/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Converts the log's ticks to the time of samples. User space cannot always read perf's clock, and
 * an SPE trace cannot be put on another. So now and then we make the kernel write a record, between
 * two readings of the ticks, and interpolate between such pairs.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/sort.h"
#include "util/base/vec.h"
#include "util/data/record.h"

/* Starts as { 0 }. */
struct tick_clock {
	struct perf_event_mmap_page *ring;
	VEC(struct keyed) pairs; /* ticks, and time */
	size_t last_used;
};

/* `clock_id` is what the events were given, or NULL for perf's own clock. */
int tick_clock__open(struct tick_clock *clock, const int *clock_id, struct error *err);
void tick_clock__free(struct tick_clock *clock);

/* Adds a pair. */
void tick_clock__compare(struct tick_clock *clock);
/* It needs two pairs. */
u64 tick_clock__time(struct tick_clock *clock, u64 ticks);
