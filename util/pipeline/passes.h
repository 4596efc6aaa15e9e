/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides how much of a recording is one pass. A sample may depend on side-band records that lie
 * after it, but not beyond the end of the next round. So a stream is read a round ahead, and what
 * lies before that is decoded and freed.
 */
#pragma once

#include "util/pipeline/index.h"

struct pass {
	const struct chunk *chunks; /* in file order; valid, with their data, until the next pass */
	size_t nr_chunks;
	u64 horizon; /* no later pass has an earlier time; UINT64_MAX for the last */
};

/* The owner sets `reader` and the first members of `index`; the rest starts as 0. */
struct passes {
	struct reader *reader;
	struct index index;
	VEC(struct span) spans; /* those that chunks still point into */
	size_t nr_handed_out;	/* of the index's chunks */
	u64 latest_time;	/* of all that were */
	bool is_over;
};

/* Returns 1 with a pass and the timeline brought up to it, 0 at the end, or -1. */
int passes__next(struct passes *passes, struct pass *pass, struct error *err);
/* Gives back the pages of the mapped spans, as far as they lie between the two addresses. */
void passes__release(const struct passes *passes, uintptr_t start, uintptr_t end);
void passes__free(struct passes *passes);
