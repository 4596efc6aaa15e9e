/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How rows are kept. A worker packs each sample's events and values into a key of a few words, and
 * adds it to a tally of its own. Keys hold whatever is cheapest to extract, pointers included, so
 * several tallies may mean the same thing, even within one worker. Finishing replaces values by
 * their places in ranked lists, and a view then merges the tallies whose ranks agree.
 */
#pragma once

#include <pthread.h>

#include "util/analysis/rows.h"
#include "util/base/hash-index.h"
#include "util/base/sort.h"

/* A field this small has its values listed even without a `compare`. */
#define LISTED_UP_TO_BITS 16

/* The words of a tally after its key. */
enum {
	TALLY_TIME,
	TALLY_POSITION,
	TALLY_SUMS
};

/* Whether a tally's earliest sample comes after this moment. `tail` is what follows its key. */
static inline bool tally__is_after(const u64 *tail, u64 time, u64 position)
{
	return tail[TALLY_TIME] > time ||
	       (tail[TALLY_TIME] == time && tail[TALLY_POSITION] > position);
}

/* The tallies of one worker for one set of events. */
struct bucket {
	u64 events; /* an event set, perhaps with BUCKET_HIDDEN */
	VEC(u64 *) tallies;
};

#define BUCKET_HIDDEN BIT(EVENT_SET_BITS)

struct collector {
	struct hash_index index;
	VEC(u64 *) blocks;
	size_t words_used; /* of the last block */
	struct table buckets;

	/* Of the batch at hand. */
	struct field_values values;
	struct amounts amounts;
	u64 hashes[BATCH_CAPACITY];
	u64 *tallies[BATCH_CAPACITY];
	u64 keys[][BATCH_CAPACITY]; /* word by word */
};

/* The distinct values of a field. */
struct value_list {
	pthread_mutex_t lock;
	struct table values;
	u32 *identity; /* ranks by the field's `compare` */
	u32 *order;    /* by its `order`; NULL if it has none */
};

struct packed_field {
	struct field_use use;
	unsigned int nr_parts;
	unsigned int nr_key_parts;
	struct bit_place places[FIELD_MAX_PARTS];
	bool listed; /* once finished, the first part is then an index into `list` */
	struct value_list list;
};

/* A piece of a bucket, as a task for the pool. */
struct slice {
	u64 events;
	u64 *const *tallies;
	size_t count;
};

static inline u32 slice__first_event(const struct slice *slice)
{
	u64 set = slice->events & ~BUCKET_HIDDEN;

	return event_set__pop(&set);
}

struct rows {
	struct rows_spec spec;
	struct pool *pool;
	struct packed_field fields[ROWS_MAX_FIELDS];
	struct bit_place first_place[ROWS_MAX_FIELDS];
	u32 first_sum[ROWS_MAX_MEASURES];
	u32 key_words;
	u32 nr_sums;
	struct collector **collectors; /* for each worker that has had samples */

	VEC(struct slice) slices; /* by first event */
	VEC(bool) event_seen;
};

void collector__free(struct collector *collector);
void rows__collect(void *context, unsigned int worker, const struct batch *batch);

void rows__list_values(struct rows *rows);

/* A part of a field as a number that is equal for equal values, and in `compare` order. */
static inline u64 packed_field__identity(const struct packed_field *field, unsigned int part,
					 const u64 *tally)
{
	u64 bits = bit_place__get(&field->places[part], tally);

	if (field->listed)
		return field->list.identity[bits];
	return field__order_of_part(field->use.field, bits);
}

/* How many parts packed_field__identity() has. */
static inline unsigned int packed_field__identity_parts(const struct packed_field *field)
{
	return field->listed ? 1 : field->nr_key_parts;
}

/* Sorts `items`, whose values are the view's rows, within each run of equal keys. */
void view__sort_ties(const struct view *view, const struct view_spec *spec, struct keyed *items);
