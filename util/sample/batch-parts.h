/* SPDX-License-Identifier: GPL-2.0 */
/* What a sample has beyond its columns. These need COL_EVENTS and COL_RECORD. */
#pragma once

#include "util/sample/batch.h"

/* The first of the sample's events. */
static inline const struct event *batch__event(const struct batch *batch, size_t i,
					       const struct event_list *events)
{
	u64 set = batch->column[COL_EVENTS][i];

	return events->all.at[event_set__pop(&set)];
}

/* A part of varying size, or NULL if the sample has none. */
static inline const void *batch__part(const struct batch *batch, size_t i,
				      const struct event *event, enum sample_part part)
{
	const struct record *record = batch__record(batch, i);
	struct sample_layout layout;

	if (!record || !sample_layout__of_record(&layout, &event->attr, record))
		return NULL;
	return sample__part(record, &layout, part);
}
