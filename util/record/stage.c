// SPDX-License-Identifier: GPL-2.0
#include "util/record/stage.h"

int stages__start(const stages_t *stages, const struct event_list *events, struct text *out,
		  struct error *err)
{
	vec__each(stage, stages)
		if ((*stage)->start && (*stage)->start(*stage, events, out, err))
			return -1;
	return 0;
}

static void observe(const stages_t *stages, const struct record *record)
{
	vec__each(stage, stages)
		if ((*stage)->observe)
			(*stage)->observe(*stage, record);
}

static const struct record *rewrite(const stages_t *stages, const struct record *sample)
{
	vec__each(stage, stages)
		if (sample && (*stage)->rewrite)
			sample = (*stage)->rewrite(*stage, sample);
	return sample;
}

void stages__run(const stages_t *stages, const struct text *round, struct text *out)
{
	const struct record *record;

	for (size_t at = 0; at < round->length; at += record->size) {
		record = (const struct record *)(round->data + at);
		if (record->type != PERF_RECORD_SAMPLE)
			observe(stages, record);
	}
	for (size_t at = 0; at < round->length; at += record->size) {
		const struct record *kept = record = (const struct record *)(round->data + at);

		if (record->type == PERF_RECORD_SAMPLE)
			kept = rewrite(stages, record);
		if (kept)
			text__append(out, kept, kept->size);
	}
}

void stages__free(stages_t *stages)
{
	vec__each(stage, stages)
		if ((*stage)->free)
			(*stage)->free(*stage);
	vec__free(stages);
}
