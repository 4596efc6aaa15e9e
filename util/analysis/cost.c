// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/cost.h"

/* Far above any real cost, and within the signed integers of other programs. */
static u64 capped_product(u64 a, u64 b)
{
	u64 product;

	return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : min_u64(product, INT64_MAX);
}

static void extract_cycles(const struct batch *batch, u64 *amounts)
{
	for (size_t i = 0; i < batch->count; i++)
		amounts[i] = capped_product(batch->column[COL_PERIOD][i] ?: 1,
					    batch->column[COL_WEIGHT][i]);
}

static const struct measure measure_cycles = {
	.needs = BIT(COL_PERIOD) | BIT(COL_WEIGHT),
	.extract = extract_cycles,
};

static u64 trace_period(const struct recording *recording)
{
	vec__each(event, &recording->events->all) {
		const struct perf_event_attr *attr = &(*event)->attr;
		const char *pmu = env__pmu_name(recording->env, attr->type);

		if (!(*event)->synthesized && pmu && starts_with(pmu, "arm_spe"))
			return attr->sample_period ?: 1;
	}
	return 1;
}

struct cost_model cost_model__of(const struct recording *recording)
{
	bool is_time = env__is_timer_sampled(recording->env);

	return (struct cost_model){
		.measure = is_time ? &measure_period : &measure_cycles,
		.scale = recording->has_spe ? trace_period(recording) : 1,
		.is_time = is_time,
	};
}

const char *cost_model__unit(const struct cost_model *model)
{
	return model->is_time ? "nanoseconds" : "cycles";
}

u64 cost_model__scale(const struct cost_model *model, u64 sum)
{
	return capped_product(sum, model->scale);
}
