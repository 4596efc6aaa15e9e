// SPDX-License-Identifier: GPL-2.0
#include "util/record/tally.h"

static int tally__start(struct stage *stage, const struct event_list *events,
			UNUSED struct text *out, UNUSED struct error *err)
{
	((struct tally *)stage)->events = events;
	return 0;
}

static void tally__observe(struct stage *stage, const struct record *record)
{
	struct tally *tally = (struct tally *)stage;

	if (record->type == PERF_RECORD_LOST) {
		tally->lost_records += RECORD_AS(lost, record)->lost;
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		tally->lost_samples += RECORD_AS(lost_samples, record)->lost;
	} else if (record->type == PERF_RECORD_THROTTLE) {
		tally->throttles++;
	} else if (record->type == PERF_RECORD_AUX) {
		u64 flags = RECORD_AS(aux, record)->flags;

		tally->trace_buffers++;
		tally->truncated_buffers += !!(flags & PERF_AUX_FLAG_TRUNCATED);
		tally->collided_buffers += !!(flags & PERF_AUX_FLAG_COLLISION);
	}
}

static const struct record *tally__count(struct stage *stage, const struct record *sample)
{
	struct tally *tally = (struct tally *)stage;
	/* The time lies before anything in which the events differ. */
	u64 time = sample__field(sample, &tally->events->all.at[0]->layout, SAMPLE_TIME);

	tally->first_time = tally->samples++ ? min_u64(tally->first_time, time) : time;
	tally->last_time = max_u64(tally->last_time, time);
	return sample;
}

void tally__init(struct tally *tally)
{
	*tally = (struct tally){
		.stage = { .start = tally__start,
			   .observe = tally__observe,
			   .rewrite = tally__count },
	};
}

void tally__report_losses(const struct tally *tally)
{
	if (tally->lost_records)
		notice("%lu records were lost to full rings: raise -m, or sample less often",
		       tally->lost_records);
	if (tally->lost_samples)
		notice("%lu samples were lost in the PMU or its driver", tally->lost_samples);
	if (tally->throttles)
		notice("the kernel throttled sampling %lu times: sample less often",
		       tally->throttles);
	if (tally->truncated_buffers)
		notice("%lu of %lu trace buffers were truncated: raise -m ,SIZE or the period (-c)",
		       tally->truncated_buffers, tally->trace_buffers);
	if (tally->collided_buffers)
		notice("%lu of %lu trace buffers had samples that collided: raise the period (-c)",
		       tally->collided_buffers, tally->trace_buffers);
}
