// SPDX-License-Identifier: GPL-2.0
#include "util/sample/counters.h"

struct standing {
	u64 id;
	u64 tid; /* inherited events count per thread; else 0 */
	u64 value;
	u64 noted_in; /* the position of the last chunk that has this counter's start, plus one */
};

struct tally {
	struct table standings;
	VEC(struct count) counts;
};

struct counters {
	const struct event_list *events;
	struct table standings;	     /* as far as chunks have been prepared */
	VEC(struct standing) starts; /* a run for each chunk */
	struct tally *tallies;	     /* by worker */
	unsigned int nr_workers;
};

/* The values in one sample. */
struct values {
	const u8 *first;
	size_t count;
	size_t stride;
	size_t id_offset;
	u64 tid;
};

struct counters *counters__new(const struct event_list *events, unsigned int nr_workers)
{
	struct counters *counters = must_calloc(1, sizeof(*counters));

	counters->events = events;
	counters->standings = TABLE_OF(struct standing, 2);
	counters->tallies = must_calloc(nr_workers, sizeof(*counters->tallies));
	counters->nr_workers = nr_workers;
	for (unsigned int i = 0; i < nr_workers; i++)
		counters->tallies[i].standings = counters->standings;
	return counters;
}

void counters__free(struct counters *counters)
{
	if (!counters)
		return;
	for (unsigned int i = 0; i < counters->nr_workers; i++) {
		table__free(&counters->tallies[i].standings);
		vec__free(&counters->tallies[i].counts);
	}
	free(counters->tallies);
	table__free(&counters->standings);
	vec__free(&counters->starts);
	free(counters);
}

static struct values find_values(const struct event *event, const struct record *record,
				 const struct sample_layout *layout)
{
	u64 format = event->attr.read_format;
	size_t times_size =
		sizeof(u64) * __builtin_popcountl(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
							    PERF_FORMAT_TOTAL_TIME_RUNNING));
	struct values values = {
		.first = (const u8 *)record + layout->part[SAMPLE_READ],
		.count = 1,
		.id_offset = sizeof(u64) + times_size,
		.tid = event->attr.inherit ? sample__field(record, layout, SAMPLE_PID_TID) : 0,
	};

	if (format & PERF_FORMAT_GROUP) {
		values.count = load_u64(values.first);
		values.first += sizeof(u64) + times_size;
		values.stride = (format & PERF_FORMAT_LOST ? 3 : 2) * sizeof(u64);
		values.id_offset = sizeof(u64);
	}
	return values;
}

static struct standing value_at(const struct values *values, size_t i)
{
	const u8 *value = values->first + i * values->stride;

	return (struct standing){ load_u64(value + values->id_offset), values->tid, load_u64(value),
				  0 };
}

static void prepare_sample(struct counters *counters, const struct chunk *chunk,
			   const struct record *record)
{
	const struct event *event = event_list__of_record(counters->events, record);
	struct sample_layout layout;
	struct values values;

	if (!event || !counters__are_in(event) ||
	    !sample_layout__of_record(&layout, &event->attr, record))
		return;
	values = find_values(event, record, &layout);
	for (size_t i = 0; i < values.count; i++) {
		struct standing now = value_at(&values, i);
		struct standing *standing = table__get(&counters->standings, &now);

		if (standing->noted_in != chunk->position + 1)
			vec__push(&counters->starts, *standing);
		standing->noted_in = chunk->position + 1;
		standing->value = now.value;
	}
}

void counters__prepare(struct counters *counters, struct chunk *chunk)
{
	chunk->ordinal = counters->starts.count;
	for (size_t at = 0; at < chunk->size;) {
		const struct record *record = (const struct record *)(chunk->data + at);

		if (record->type == PERF_RECORD_SAMPLE)
			prepare_sample(counters, chunk, record);
		at += record__indexed_size(record);
	}
	chunk->detail = counters->starts.count - chunk->ordinal;
}

void counters__enter(struct counters *counters, unsigned int worker, const struct chunk *chunk)
{
	for (size_t i = 0; i < chunk->detail; i++) {
		const struct standing *start = &counters->starts.at[chunk->ordinal + i];

		*(struct standing *)table__get(&counters->tallies[worker].standings, start) =
			*start;
	}
}

size_t counters__of_sample(struct counters *counters, unsigned int worker,
			   const struct event *event, const struct record *record,
			   const struct sample_layout *layout, const struct count **counts)
{
	struct values values = find_values(event, record, layout);
	struct tally *tally = &counters->tallies[worker];

	tally->counts.count = 0;
	for (size_t i = 0; i < values.count; i++) {
		struct standing now = value_at(&values, i);
		struct standing *standing = table__get(&tally->standings, &now);
		struct count count = { event_list__by_id(counters->events, now.id),
				       now.value - standing->value };

		if (count.event && count.increase)
			vec__push(&tally->counts, count);
		standing->value = now.value;
	}
	*counts = tally->counts.at;
	return tally->counts.count;
}
