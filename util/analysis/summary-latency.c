// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/summary-latency.h"

#include <stdlib.h>

void latencies__add(struct latencies *latencies, u64 latency, u64 weight)
{
	if (!latencies->steps.count)
		latencies->steps = TABLE_OF(struct latency_step, 1);
	((struct latency_step *)table__get(&latencies->steps, &latency))->weight += weight;
	latencies->weight += weight;
}

static int compare_steps(const void *a, const void *b)
{
	return compare_u64(((const struct latency_step *)a)->latency,
			   ((const struct latency_step *)b)->latency);
}

void latencies__finish(struct latencies *latencies)
{
	if (latencies->steps.count)
		qsort(latencies->steps.entries, latencies->steps.count, sizeof(struct latency_step),
		      compare_steps);
}

void latencies__free(struct latencies *latencies)
{
	table__free(&latencies->steps);
}

u64 latencies__percentile(const struct latencies *latencies, unsigned int percent)
{
	unsigned __int128 wanted = (unsigned __int128)latencies->weight * percent, reached = 0;

	for (u32 i = 0; i < latencies->steps.count; i++) {
		const struct latency_step *step = table__at(&latencies->steps, i);

		reached += step->weight;
		if (reached * 100 >= wanted)
			return step->latency;
	}
	return 0;
}
