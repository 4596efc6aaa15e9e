/* SPDX-License-Identifier: GPL-2.0 */
/* The buffers that the kernel writes to: one for each CPU, or for each thread. */
#pragma once

#include "util/data/writer.h"
#include "util/record/counters.h"

struct ring {
	VEC(const struct counter *) counters; /* that write here; the first owns the mapping */
	size_t nr_ended;		      /* of them, from the first on, whose tasks are gone */
	struct perf_mmap *map;
	u8 *aux;	/* or NULL */
	u64 aux_head;	/* as it was before the records were last taken */
	bool truncated; /* or may have been, since its traces were last restarted */
};

/* Starts as { 0 }. */
struct rings {
	VEC(struct ring) all;
	struct ring_sizes sizes;
};

/* Halves the sizes until they fit the locked-memory limit. Unmap them even if this fails. */
int rings__map(struct rings *rings, const struct counters *counters, struct ring_sizes wanted,
	       struct error *err);
void rings__unmap(struct rings *rings);

/* Until a ring is half full, `other_fd` is readable or the time is up. False once no task is left.
 */
bool rings__wait(struct rings *rings, int other_fd, int timeout_ms);

/* Appends the records that wait in every ring. */
void rings__take_records(struct rings *rings, struct text *out);
/*
 * Writes the traces as far as they went before the records were taken, so that the switches that
 * explain them come first. With `restart`, enables events that a full AUX area has stopped.
 * Returns the number of bytes, or -1.
 */
s64 rings__write_traces(struct rings *rings, struct writer *writer, bool restart,
			struct error *err);

/* Appends the records that say which ids write to which ring, and how to convert trace time. */
void rings__describe(const struct rings *rings, struct text *out);
