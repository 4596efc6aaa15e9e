/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From samples to rows. A `struct rows` adds up measures for each combination of some fields. Once
 * it is finished, any number of views regroup it by some of those fields, for some of the events,
 * and put the result in order. Nothing here knows how a row is shown.
 */
#pragma once

#include "util/analysis/measure.h"
#include "util/pipeline/session.h"
#include "util/sample/field.h"

#define ROWS_MAX_FIELDS 48
#define ROWS_MAX_MEASURES 20

struct rows_spec {
	const struct field *fields[ROWS_MAX_FIELDS];
	unsigned int nr_fields;
	struct measure measures[ROWS_MAX_MEASURES];
	unsigned int nr_measures;
	struct field_options options;
	bool counts_hidden; /* see COL_HIDDEN and view__hidden_total() */
};

/* These return the index by which views know the item, and add it unless it is there. */
unsigned int rows_spec__add_field(struct rows_spec *spec, const struct field *field);
unsigned int rows_spec__add_measure(struct rows_spec *spec, const struct measure *measure);

struct rows *rows__new(const struct rows_spec *spec, struct recording *recording,
		       struct pool *pool);
void rows__free(struct rows *rows);

/* Feed this the samples, by session__run() or from another consumer, and then finish. */
struct consumer rows__consumer(struct rows *rows);
void rows__finish(struct rows *rows);
/*
 * In place of samples, from one thread: adds a lane of sums that other rows with the same measures
 * have made. `values` has one for each field, or is NULL for samples that a filter hid.
 */
void rows__add(struct rows *rows, u32 event, const struct field_value *values, const u64 *sums);

bool rows__has_event(const struct rows *rows, u32 event);
unsigned int rows__nr_fields(const struct rows *rows);
const struct field_use *rows__field(const struct rows *rows, unsigned int field);

/*
 * Most fields have few values. Those are listed, so that work on a value, such as making its text,
 * is done once. For any other field the list is empty.
 */
u32 rows__nr_listed(const struct rows *rows, unsigned int field);
struct field_value rows__listed_value(const struct rows *rows, unsigned int field, u32 id);

/* Measures count lane by lane. A field that the view does not group by is passed over. */
struct criterion {
	bool is_field;
	u8 index;
	u8 slot; /* these two are for a measure */
	bool lowest_first;
};

struct view_spec {
	u64 fields;	   /* a BIT() for each field to group by */
	const u32 *events; /* indexes, in rising order */
	size_t nr_events;
	/* Each event has a lane of sums to itself. Else one lane counts each sample once. */
	bool events_apart;
	/* What these leave open is settled by the fields, so the order is always the same. */
	const struct criterion *order;
	size_t nr_criteria;
	/*
	 * Optional: a view of the same events by fewer of the fields. Rows are then arranged under
	 * the parent's; see view__first_child().
	 */
	const struct view *parent;
};

struct view_row {
	const u64 *earliest; /* the packed values; see view__value() */
	u64 sums[];
};

/* Where a part of a value lies among the packed words. */
struct bit_place {
	u32 word;
	u32 shift;
	u64 mask;
};

/* The members are for the functions below. Any number of threads may read a view. */
struct view {
	const struct rows *rows;
	size_t count;
	size_t nr_lanes;
	const struct view_row **at;
	u64 fields;
	u32 nr_sums;			     /* in a lane */
	const u32 *first_sum;		     /* of each measure */
	const struct bit_place *first_place; /* of each field */
	u64 *totals;
	u64 *hidden_totals;
	const struct view *parent;
	u32 *first_child;
	VEC(void *) storage;
};

struct view *view__new(const struct rows *rows, const struct view_spec *spec);
void view__free(struct view *view);

/* One of the numbers that a row has. */
struct sum_id {
	u32 measure;
	u32 slot;
	u32 lane;
};

static inline size_t view__sum_index(const struct view *view, struct sum_id id)
{
	return (size_t)id.lane * view->nr_sums + view->first_sum[id.measure] + id.slot;
}

static inline u64 view__sum(const struct view *view, size_t row, struct sum_id id)
{
	return view->at[row]->sums[view__sum_index(view, id)];
}

static inline u64 view__total(const struct view *view, struct sum_id id)
{
	return view->totals[view__sum_index(view, id)];
}

/* Of the samples that a filter hid, which are in no row and no total. */
static inline u64 view__hidden_total(const struct view *view, struct sum_id id)
{
	return view->hidden_totals[view__sum_index(view, id)];
}

static inline u64 bit_place__get(const struct bit_place *place, const u64 *words)
{
	return words[place->word] >> place->shift & place->mask;
}

/* For a field whose values are listed. */
static inline u32 view__value_id(const struct view *view, size_t row, unsigned int field)
{
	return bit_place__get(&view->first_place[field], view->at[row]->earliest);
}

struct field_value view__value(const struct view *view, size_t row, unsigned int field);

/* The rows under a row of the parent reach from its first child to that of the next. */
static inline size_t view__first_child(const struct view *view, size_t parent_row)
{
	return view->first_child[parent_row];
}

static ALWAYS_INLINE void tally__prefetch(const u64 *tally)
{
	__builtin_prefetch(tally);
	__builtin_prefetch(tally + 8);
}

/* Rows lie scattered, so a loop over many of them should call this for each. */
static ALWAYS_INLINE void view__prefetch_after(const struct view *view, size_t row)
{
	if (row + 16 >= view->count)
		return;
	__builtin_prefetch(view->at[row + 16]);
	tally__prefetch(view->at[row + 8]->earliest);
}
