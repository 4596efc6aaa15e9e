// SPDX-License-Identifier: GPL-2.0
/*
 * Sample records as a source. One walk notes where a batch's samples lie; then each needed column
 * is a loop of loads. Usually all events have one layout, and that loop has a constant offset.
 */
#include <endian.h>

#include "util/data/extension.h"
#include "util/sample/counters.h"
#include "util/sample/source.h"

#define ID_SLOTS 1024
#define PREFETCH_DISTANCE (2 * KIB)

#define DATA_SRC_UNKNOWN                                                                           \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

struct cached_id {
	u64 id;
	const struct event *event;
};

/* A worker's notes on the samples of the batch that it is filling. */
struct notes {
	const struct record *record[BATCH_CAPACITY];
	const struct event *event[BATCH_CAPACITY];
	const struct sample_layout *layout[BATCH_CAPACITY];
	struct sample_layout own_layout[BATCH_CAPACITY];
	u64 counted[BATCH_CAPACITY]; /* the period, if that came from a counter; else 0 */
	struct cached_id ids[ID_SLOTS];
	struct step_window window;
};

struct plain_source {
	struct source source;
	struct recording *recording;
	struct notes **notes; /* by worker */
	unsigned int nr_workers;
	const struct event *first;
	bool has_one_layout; /* which does not vary */
	bool is_timer;
	struct counters *counters; /* NULL unless samples carry counter values */
};

/* A field as a column holds it. */
enum conversion {
	AS_IS,
	FIRST_S32,
	SECOND_S32,
	WEIGHT,
	WEIGHT2,
	WEIGHT3,
};

static ALWAYS_INLINE u64 convert(const u8 *field, enum conversion conversion,
				 const struct event *event)
{
	bool is_struct =
		conversion >= WEIGHT && event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
	union perf_sample_weight weight = { .full = load_u64(field) };

	switch (conversion) {
	case FIRST_S32:
		return (s32)load_u32(field);
	case SECOND_S32:
		return (s32)load_u32(field + sizeof(u32));
	case WEIGHT:
		return is_struct ? weight.var1_dw : weight.full;
	case WEIGHT2:
		return is_struct ? weight.var2_w : 0;
	case WEIGHT3:
		return is_struct ? weight.var3_w : 0;
	default:
		return load_u64(field);
	}
}

/* The samples of one batch, while its columns are filled. */
struct filling {
	const struct plain_source *plain;
	struct notes *notes;
	struct batch *batch;
	columns_t needs;
};

static ALWAYS_INLINE void fill_field(const struct filling *filling, enum column column,
				     enum sample_field field, enum conversion conversion,
				     u64 absent)
{
	const struct notes *notes = filling->notes;
	const struct event *first = filling->plain->first;
	u64 *restrict values = filling->batch->column[column];
	size_t count = filling->batch->count, offset = first->layout.field[field];

	if (!(filling->needs & BIT(column)))
		return;
	if (filling->plain->has_one_layout && offset) {
		for (size_t i = 0; i < count; i++)
			values[i] =
				convert((const u8 *)notes->record[i] + offset, conversion, first);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		offset = notes->layout[i]->field[field];
		values[i] = offset ? convert((const u8 *)notes->record[i] + offset, conversion,
					     notes->event[i])
				   : absent;
	}
}

static void fill_periods(const struct filling *filling)
{
	const struct notes *notes = filling->notes;
	u64 *periods = filling->batch->column[COL_PERIOD];

	fill_field(filling, COL_PERIOD, SAMPLE_PERIOD, AS_IS, 0);
	if (filling->plain->has_one_layout && filling->plain->first->layout.field[SAMPLE_PERIOD])
		return;
	for (size_t i = 0; i < filling->batch->count; i++) {
		if (filling->plain->counters && notes->counted[i])
			periods[i] = notes->counted[i];
		else if (!notes->layout[i]->field[SAMPLE_PERIOD])
			periods[i] = notes->event[i]->attr.sample_period;
	}
}

static void fill_steps(const struct filling *filling)
{
	const struct timeline *timeline = filling->plain->recording->timeline;
	struct step_window window = filling->notes->window;
	struct batch *batch = filling->batch;

	for (size_t i = 0, count = batch->count; i < count; i++) {
		u64 time = batch->column[COL_TIME][i];

		if (unlikely(time < window.first_time || time > window.last_time))
			window = timeline__step_at(
				timeline, (struct moment){ time, batch->column[COL_POSITION][i] });
		batch->column[COL_STEP][i] = window.step;
	}
	filling->notes->window = window;
}

static void fill_timer_columns(const struct filling *filling)
{
	const struct notes *notes = filling->notes;
	struct batch *batch = filling->batch;

	for (size_t i = 0; i < batch->count; i++) {
		const u8 *raw = sample__part(notes->record[i], notes->layout[i], SAMPLE_RAW);
		struct timer_raw timer = { 0 };

		if (filling->plain->is_timer && notes->event[i]->attr.type == PERF_TYPE_SOFTWARE &&
		    raw && load_u32(raw) >= sizeof(timer))
			memcpy(&timer, raw + sizeof(u32), sizeof(timer));
		batch->column[COL_PRECISION][i] =
			timer.precision < NR_PRECISIONS ? timer.precision : PRECISION_UNKNOWN;
		batch->column[COL_ACCESS_SIZE][i] = le16toh(timer.access_size);
	}
}

static void fill_columns(const struct plain_source *plain, const struct chunk *chunk,
			 struct sink *sink)
{
	struct notes *notes = plain->notes[sink->worker];
	struct batch *batch = sink->batch;
	struct filling filling = { plain, notes, batch, sink->needs };
	u64 to_position = chunk->position - (uintptr_t)chunk->data;
	size_t count = batch->count;

	if (filling.needs & BIT(COL_STEP))
		filling.needs |= BIT(COL_TIME) | BIT(COL_POSITION);
	if (filling.needs & BIT(COL_EVENTS))
		for (size_t i = 0; i < count; i++)
			batch->column[COL_EVENTS][i] = event_set__of(notes->event[i]->index, 1);
	if (filling.needs & BIT(COL_POSITION))
		for (size_t i = 0; i < count; i++)
			batch->column[COL_POSITION][i] = (uintptr_t)notes->record[i] + to_position;
	if (filling.needs & BIT(COL_CPUMODE))
		for (size_t i = 0; i < count; i++)
			batch->column[COL_CPUMODE][i] = record__cpumode(notes->record[i]);
	if (filling.needs & BIT(COL_RECORD))
		memcpy(batch->column[COL_RECORD], notes->record, count * sizeof(u64));

	fill_field(&filling, COL_IP, SAMPLE_IP, AS_IS, 0);
	fill_field(&filling, COL_PID, SAMPLE_PID_TID, FIRST_S32, -1);
	fill_field(&filling, COL_TID, SAMPLE_PID_TID, SECOND_S32, -1);
	fill_field(&filling, COL_CPU, SAMPLE_CPU, FIRST_S32, -1);
	fill_field(&filling, COL_TIME, SAMPLE_TIME, AS_IS, 0);
	fill_field(&filling, COL_ADDR, SAMPLE_ADDR, AS_IS, 0);
	fill_field(&filling, COL_WEIGHT, SAMPLE_WEIGHT, WEIGHT, 0);
	fill_field(&filling, COL_WEIGHT2, SAMPLE_WEIGHT, WEIGHT2, 0);
	fill_field(&filling, COL_WEIGHT3, SAMPLE_WEIGHT, WEIGHT3, 0);
	fill_field(&filling, COL_DATA_SRC, SAMPLE_DATA_SRC, AS_IS, DATA_SRC_UNKNOWN);
	fill_field(&filling, COL_PHYS_ADDR, SAMPLE_PHYS_ADDR, AS_IS, 0);
	fill_field(&filling, COL_DATA_PAGE_SIZE, SAMPLE_DATA_PAGE_SIZE, AS_IS, 0);
	fill_field(&filling, COL_CODE_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE, AS_IS, 0);
	fill_field(&filling, COL_TRANSACTION, SAMPLE_TRANSACTION, AS_IS, 0);
	fill_field(&filling, COL_CGROUP, SAMPLE_CGROUP, AS_IS, 0);

	if (filling.needs & BIT(COL_PERIOD))
		fill_periods(&filling);
	if (filling.needs & BIT(COL_STEP))
		fill_steps(&filling);
	if (filling.needs & (BIT(COL_PRECISION) | BIT(COL_ACCESS_SIZE)))
		fill_timer_columns(&filling);
	for (enum column column = COL_SPE_OP; column <= COL_SPE_PREVIOUS_TARGET; column++)
		if (filling.needs & BIT(column))
			memset(batch->column[column], 0, count * sizeof(u64));
}

static void flush(const struct plain_source *plain, const struct chunk *chunk, struct sink *sink,
		  size_t count)
{
	if (!count)
		return;
	sink->batch->count = count;
	fill_columns(plain, chunk, sink);
	sink->flush(sink);
}

/* The index has seen that a sample is long enough for its id. */
static inline const struct event *find_event(const struct plain_source *plain, struct notes *notes,
					     const struct record *record)
{
	u64 id = sample__field(record, &plain->first->layout, SAMPLE_ID);
	struct cached_id *slot = &notes->ids[id % ID_SLOTS];

	if (unlikely(slot->id != id || !slot->event))
		*slot = (struct cached_id){ id, event_list__of_record(plain->recording->events,
								      record) };
	return slot->event;
}

/* False if the sample is of no known event, or does not fit its record. */
static inline bool note_sample(const struct plain_source *plain, struct notes *notes, size_t i,
			       const struct record *record)
{
	const struct event *event = find_event(plain, notes, record);

	if (unlikely(!event || (plain->has_one_layout && record->size < plain->first->layout.size)))
		return false;
	notes->record[i] = record;
	notes->event[i] = event;
	notes->layout[i] = event->layout.varies ? &notes->own_layout[i] : &event->layout;
	if (event->layout.varies)
		return sample_layout__of_record(&notes->own_layout[i], &event->attr, record);
	return record->size >= event->layout.size;
}

/* A sample that carries its group's counters is one sample for each counter that has moved. */
static size_t note_counters(const struct plain_source *plain, const struct chunk *chunk,
			    struct sink *sink, size_t count)
{
	struct notes *notes = plain->notes[sink->worker];
	const struct record *record = notes->record[count];
	struct sample_layout layout = *notes->layout[count];
	const struct count *counts;
	size_t nr_counts;

	notes->counted[count] = 0;
	if (!counters__are_in(notes->event[count]))
		return count + 1;
	nr_counts = counters__of_sample(plain->counters, sink->worker, notes->event[count], record,
					&layout, &counts);
	for (size_t i = 0; i < nr_counts; i++, count++) {
		if (count == BATCH_CAPACITY) {
			flush(plain, chunk, sink, count);
			count = 0;
		}
		notes->record[count] = record;
		notes->event[count] = counts[i].event;
		notes->own_layout[count] = layout;
		notes->layout[count] = &notes->own_layout[count];
		notes->counted[count] = counts[i].increase;
	}
	return count;
}

/* The usual case of note_sample(), for as long as it lasts. The stride is known, so no load waits.
 */
static const u8 *note_usual_samples(const struct plain_source *plain, struct notes *notes,
				    const u8 *at, const u8 *end, size_t *count)
{
	const struct sample_layout *layout = &plain->first->layout;
	size_t size = layout->size, id_offset = layout->field[SAMPLE_ID], i = *count;
	size_t last = min_u64(BATCH_CAPACITY, i + (end - at) / size);

	for (; i < last; i++, at += size) {
		const struct record *record = (const struct record *)at;
		u64 id = id_offset ? load_u64(at + id_offset) : 0;
		const struct cached_id *slot = &notes->ids[id % ID_SLOTS];

		if (unlikely(record->type != PERF_RECORD_SAMPLE || record->size != size ||
			     slot->id != id || !slot->event))
			break;
		__builtin_prefetch(at + PREFETCH_DISTANCE);
		__builtin_prefetch(at + PREFETCH_DISTANCE + 64);
		notes->record[i] = record;
		notes->event[i] = slot->event;
		notes->layout[i] = layout;
	}
	*count = i;
	return at;
}

static void plain_source__decode(struct source *source, const struct chunk *chunk,
				 struct sink *sink)
{
	struct plain_source *plain = (struct plain_source *)source;
	const u8 *end = chunk->data + chunk->size;
	size_t count = 0, nr_damaged = 0;
	struct notes *notes;

	if (!plain->notes[sink->worker])
		plain->notes[sink->worker] = must_calloc(1, sizeof(*notes));
	notes = plain->notes[sink->worker];
	notes->window = (struct step_window){ .first_time = 1 };
	if (plain->counters)
		counters__enter(plain->counters, sink->worker, chunk);

	for (const u8 *at = chunk->data; at < end;) {
		const struct record *record = (const struct record *)at;

		__builtin_prefetch(at + PREFETCH_DISTANCE);
		at += record__indexed_size(record);
		if (record->type != PERF_RECORD_SAMPLE)
			continue;
		if (!note_sample(plain, notes, count, record)) {
			nr_damaged++;
			continue;
		}
		count = plain->counters ? note_counters(plain, chunk, sink, count) : count + 1;
		if (plain->has_one_layout)
			at = note_usual_samples(plain, notes, at, end, &count);
		if (count == BATCH_CAPACITY) {
			flush(plain, chunk, sink, count);
			count = 0;
		}
	}
	flush(plain, chunk, sink, count);
	if (nr_damaged)
		plain->recording->losses.damaged_records += nr_damaged;
}

void plain_source__admit(struct source *source, struct chunk *chunk)
{
	struct plain_source *plain = (struct plain_source *)source;

	chunk->source = source;
	if (plain->counters)
		counters__prepare(plain->counters, chunk);
}

static void plain_source__free(struct source *source)
{
	struct plain_source *plain = (struct plain_source *)source;

	for (unsigned int i = 0; i < plain->nr_workers; i++)
		free(plain->notes[i]);
	free(plain->notes);
	counters__free(plain->counters);
	free(plain);
}

struct source *plain_source__new(struct recording *recording, unsigned int nr_workers)
{
	struct plain_source *plain = must_calloc(1, sizeof(*plain));

	plain->source =
		(struct source){ .decode = plain_source__decode, .free = plain_source__free };
	plain->recording = recording;
	plain->notes = must_calloc(nr_workers, sizeof(*plain->notes));
	plain->nr_workers = nr_workers;
	plain->is_timer = env__is_timer_sampled(recording->env);
	plain->first = recording->events->all.at[0];
	plain->has_one_layout = !plain->first->layout.varies;
	vec__each(event, &recording->events->all) {
		/* A dummy event often differs, and has no samples. */
		if (!event__is_dummy(*event))
			plain->has_one_layout &=
				(*event)->attr.sample_type == plain->first->attr.sample_type;
		if (counters__are_in(*event) && !plain->counters)
			plain->counters = counters__new(recording->events, nr_workers);
	}
	return &plain->source;
}
