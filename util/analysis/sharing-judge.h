/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict on one cache line, from its samples alone. */
#pragma once

#include "util/analysis/sharing.h"

/* A sample, as far as it matters to the verdict. */
struct touch {
	u64 time;
	const struct thread *thread;
	const struct allocation *allocation; /* or NULL */
	s32 cpu;			     /* or -1 */
	u16 offset;
	u16 end; /* of the bytes that it covers */
	bool writes;
	bool hitm;
	bool peer;
	bool untimed;

	/* The judge's marks. */
	bool snoop_counts;
	bool interleaved;
};

struct judgement {
	enum verdict verdict;
	struct sharing_evidence evidence;
	/* With a verdict: the touches from the first to the last that shows contention. */
	size_t first;
	size_t count;
	u8 role[MAX_LINE_SIZE]; /* enum member_role, for each byte */
};

/* `touches` are in time order. */
void judge_line(struct touch *touches, size_t count, u32 line_size, u64 close_time,
		struct judgement *judgement);
