// SPDX-License-Identifier: GPL-2.0
#include "util/data/event.h"

struct event_id {
	u64 id;
	struct event *event;
};

struct event *event_list__add(struct event_list *events, const struct perf_event_attr *attr)
{
	struct event *event = must_calloc(1, sizeof(*event));

	if (!events->all.count)
		events->by_id = TABLE_OF(struct event_id, 1);
	event->attr = *attr;
	event->index = events->all.count;
	event->leader = event;
	sample_layout__of_attr(&event->layout, attr);
	vec__push(&events->all, event);
	return event;
}

void event_list__add_id(struct event_list *events, struct event *event, u64 id)
{
	struct event_id *entry = table__get(&events->by_id, &id);

	entry->event = event;
	vec__push(&event->ids, id);
}

void event_list__free(struct event_list *events)
{
	vec__each(event, &events->all) {
		free((*event)->name);
		free((*event)->group_name);
		vec__free(&(*event)->ids);
		free(*event);
	}
	vec__free(&events->all);
	table__free(&events->by_id);
}

struct event *event_list__by_id(const struct event_list *events, u64 id)
{
	const struct event_id *entry = table__probe(&events->by_id, &id, 1, hash_word(0, id));

	return entry ? entry->event : NULL;
}

/* perf records only events whose ids lie at the same place, so the first event's layout finds it.
 */
static u64 id_of_record(const struct event *first, const struct record *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return first->layout.field[SAMPLE_ID] + sizeof(u64) <= record->size
			       ? sample__field(record, &first->layout, SAMPLE_ID)
			       : 0;
	if (first->attr.sample_type & PERF_SAMPLE_IDENTIFIER && first->attr.sample_id_all)
		return load_u64((const u8 *)record + record->size - sizeof(u64));
	return sample_id__of_trailer(&first->attr, record).id;
}

const struct event *event_list__of_record(const struct event_list *events,
					  const struct record *record)
{
	const struct event *first = events->all.count ? events->all.at[0] : NULL;
	u64 id;

	if (!first ||
	    ((events->all.count == 1 || events->all.at[1]->synthesized) && !events->is_incomplete))
		return first;
	/* The records that perf makes up to describe running tasks have id 0. */
	id = id_of_record(first, record);
	return id ? event_list__by_id(events, id) : first;
}

struct sample_id event_list__sample_id(const struct event_list *events, const struct record *record)
{
	static const struct perf_event_attr without_trailer;
	const struct event *event = event_list__of_record(events, record);

	return sample_id__of_trailer(event ? &event->attr : &without_trailer, record);
}
