/* SPDX-License-Identifier: GPL-2.0 */
/* What a row adds up over its samples. */
#pragma once

#include "util/sample/batch.h"

#define MEASURE_MAX_SLOTS 8

/* What each sample of a batch adds, and for a measure with several slots, to which of them. */
struct amounts {
	u64 amount[BATCH_CAPACITY];
	u8 slot[BATCH_CAPACITY];
};

struct measure {
	columns_t needs;
	/* NULL counts the samples. */
	void (*extract)(const struct batch *batch, u64 *amounts);
	bool keeps_maximum; /* and not the sum */
	/* Leaves out the extra samples that stand for callers and branches; see COL_IS_CALLER. */
	bool originals_only;
	/* Keeps a sum for each class of sample. */
	const struct breakdown *by;
};

struct breakdown {
	const char *title;
	enum column column;
	u8 (*slot_of)(u64 value);
	const char *names[MEASURE_MAX_SLOTS + 1]; /* of the slots; ends with NULL */
};

extern const struct measure measure_samples;
extern const struct measure measure_period;
/* The cost of a sample in a memory report: its weight, or 1 if it has none. */
extern const struct measure measure_cost;
extern const struct measure measure_weights[3];

extern const struct breakdown by_op, by_cache, by_memory, by_snoop, by_dtlb;
/* The slot is the PERF_RECORD_MISC_ mode. */
extern const struct breakdown by_cpumode;

columns_t measure__needs(const struct measure *measure);
unsigned int measure__nr_slots(const struct measure *measure);
bool measure__equal(const struct measure *a, const struct measure *b);
void measure__extract(const struct measure *measure, const struct batch *batch,
		      struct amounts *amounts);
