/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the accesses that a sample stands for cost: its period times its latency, since frequency
 * mode gives samples unequal periods. A sample whose latency was not measured costs nothing. A
 * timer sample costs its period, which is time.
 */
#pragma once

#include "util/analysis/measure.h"
#include "util/sample/recording.h"

/* Makes each of an SPE trace's accesses one sample, which a cost model relies on. */
#define COST_ITRACE "M"

struct cost_model {
	const struct measure *measure;
	u64 scale; /* of the measure's sums; the samples of a trace do not carry its period */
	bool is_time;
};

struct cost_model cost_model__of(const struct recording *recording);

/* "nanoseconds" or "cycles". */
const char *cost_model__unit(const struct cost_model *model);
/* The cost that a sum of the model's measure stands for. */
u64 cost_model__scale(const struct cost_model *model, u64 sum);
