// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/latency.h"

/* These are perf's, and decide the rounding. */
#define LATENCY_SCALE 1000
#define SERIAL_PERCENT 99

static void extract_latency(const struct batch *batch, u64 *amounts)
{
	for (size_t i = 0, count = batch->count; i < count; i++) {
		u64 threads = batch->column[COL_PARALLELISM][i];

		amounts[i] = batch->column[COL_PERIOD][i] * LATENCY_SCALE;
		if (threads > 1)
			amounts[i] /= threads;
	}
}

const struct measure measure_latency = { .needs = BIT(COL_PERIOD) | BIT(COL_PARALLELISM),
					 .extract = extract_latency };

static void count_samples(void *context, unsigned int worker, const struct batch *batch)
{
	struct parallel_samples *samples = context;
	u64 alone = 0;

	for (size_t i = 0, count = batch->count; i < count; i++)
		alone += batch->column[COL_PARALLELISM][i] == 1;
	samples->all += batch->count;
	samples->alone += alone;
	samples->next.consume(samples->next.context, worker, batch);
}

struct consumer parallel_samples__before(struct parallel_samples *samples, struct consumer next)
{
	samples->next = next;
	return (struct consumer){ next.needs | BIT(COL_PARALLELISM), count_samples, samples };
}

bool parallel_samples__are_rare(const struct parallel_samples *samples)
{
	return samples->alone * 100 >= samples->all * SERIAL_PERCENT;
}
