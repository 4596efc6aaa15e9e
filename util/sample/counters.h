/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples that carry counter values, as from "{cycles,instructions}:S". The period of each is how
 * far the counter has moved since its last sample, which may lie in another worker's chunk. So one
 * serial walk notes, for each chunk, where its counters stood before it.
 */
#pragma once

#include "util/sample/source.h"

struct counters;

struct count {
	const struct event *event;
	u64 increase;
};

/* Without ids the values cannot be told apart, and the sample is an ordinary one. */
static inline bool counters__are_in(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_READ &&
	       event->attr.read_format & PERF_FORMAT_ID;
}

struct counters *counters__new(const struct event_list *events, unsigned int nr_workers);
void counters__free(struct counters *counters);

/* For each chunk, in file order. It uses the chunk's `detail` and `ordinal`. */
void counters__prepare(struct counters *counters, struct chunk *chunk);

/* A worker enters a chunk, and then asks about each of its samples in order. */
void counters__enter(struct counters *counters, unsigned int worker, const struct chunk *chunk);
/* The counters that have moved, valid until the worker's next call. */
size_t counters__of_sample(struct counters *counters, unsigned int worker,
			   const struct event *event, const struct record *record,
			   const struct sample_layout *layout, const struct count **counts);
