/* SPDX-License-Identifier: GPL-2.0 */
/* The events of a recording, and which of them a record belongs to. */
#pragma once

#include "util/base/table.h"
#include "util/base/vec.h"
#include "util/data/sample.h"

#define MAX_EVENTS 65535

struct event {
	struct perf_event_attr attr;
	u64 config4; /* the attribute has outgrown the one that we build against */
	struct sample_layout layout;
	char *name; /* owned; as perf shows it */
	u32 index;
	VEC(u64) ids;

	struct event *leader; /* itself if it leads or stands alone */
	u32 nr_members;	      /* of the group that it leads, itself included; else 0 */
	char *group_name;     /* owned, or NULL */

	/* Not opened by the recorder but made from a trace, as SPE's "l1d-miss" is. */
	bool synthesized;
};

/* Starts as { 0 }. Events keep their addresses. */
struct event_list {
	VEC(struct event *) all;
	struct table by_id;
	/* A pipe has described another event after its samples began. Set by the index. */
	_Atomic bool is_incomplete;
};

/* The event has no name yet. */
struct event *event_list__add(struct event_list *events, const struct perf_event_attr *attr);
void event_list__add_id(struct event_list *events, struct event *event, u64 id);
void event_list__free(struct event_list *events);

/* NULL for an unknown id. */
struct event *event_list__by_id(const struct event_list *events, u64 id);

/* The event that wrote a kernel record, or NULL if its id is unknown. */
const struct event *event_list__of_record(const struct event_list *events,
					  const struct record *record);

/* The trailer of a record that is not a sample. All is absent if the record has none. */
struct sample_id event_list__sample_id(const struct event_list *events,
				       const struct record *record);

/* The dummy event only carries side-band records. */
static inline bool event__is_dummy(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}
