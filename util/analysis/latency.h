/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf calls latency: a share of wall-clock time, in which a sample counts for less the more
 * threads ran beside it. It has nothing to do with the latency of an access.
 */
#pragma once

#include "util/analysis/measure.h"
#include "util/pipeline/session.h"

extern const struct measure measure_latency;

/* Starts as { 0 }. */
struct parallel_samples {
	atomic_ulong all;
	atomic_ulong alone;
	struct consumer next;
};

/* A consumer that counts each batch and passes it on to `next`. */
struct consumer parallel_samples__before(struct parallel_samples *samples, struct consumer next);
/* Whether so few were parallel that latency only repeats the overhead. */
bool parallel_samples__are_rare(const struct parallel_samples *samples);
