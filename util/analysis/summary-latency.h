/* SPDX-License-Identifier: GPL-2.0 */
/* A distribution of latencies: exact below 4096 cycles, and within 0.8% above. */
#pragma once

#include "util/base/table.h"

#define LATENCY_EXACT_BITS 12
#define LATENCY_KEPT_BITS 8

/* A sample weighs its period, so that this describes the accesses and not the samples. */
struct latencies {
	struct table steps; /* struct latency_step; after latencies__finish(), rising */
	u64 weight;
};

struct latency_step {
	u64 latency;
	u64 weight;
};

static inline u64 latency__round(u64 latency)
{
	if (latency < BIT(LATENCY_EXACT_BITS))
		return latency;
	return latency & ~(UINT64_MAX >> LATENCY_KEPT_BITS >> __builtin_clzl(latency));
}

/* They start as { 0 }. The latency is a rounded one. */
void latencies__add(struct latencies *latencies, u64 latency, u64 weight);
void latencies__finish(struct latencies *latencies);
void latencies__free(struct latencies *latencies);

/* The least latency that `percent` of the weight does not exceed; 0 if none was measured. */
u64 latencies__percentile(const struct latencies *latencies, unsigned int percent);
