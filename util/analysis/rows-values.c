// SPDX-License-Identifier: GPL-2.0
/* Lists the distinct values of fields and ranks them, so that rows compare as numbers. */
#include "util/analysis/rows-internal.h"

/* Few enough tallies to stay in the first-level cache from one field to the next. */
#define TALLIES_AT_ONCE 128

/* What one worker knows of a field's list, to spare the lock. */
struct memo {
	struct table values; /* each followed by its index */
	u32 *by_bits;	     /* for a field of few bits: the index plus one, or 0 */
};

struct listing {
	struct rows *rows;
	struct memo (*memos)[ROWS_MAX_FIELDS]; /* by worker and field */
};

static NOINLINE u64 *list_value(struct value_list *list, struct table *memo, const u64 *parts,
				u64 hash)
{
	u64 *entry;

	memo->key_words = list->values.key_words;
	memo->entry_words = memo->key_words + 1;
	entry = table__insert(memo, parts, hash);
	pthread_mutex_lock(&list->lock);
	entry[memo->key_words] = table__index_of(&list->values, table__get(&list->values, parts));
	pthread_mutex_unlock(&list->lock);
	return entry;
}

static ALWAYS_INLINE void list_field(struct packed_field *field, struct table *memo,
				     u64 *const *tallies, size_t count, size_t nr_parts)
{
	const struct bit_place first = field->places[0];

	for (size_t i = 0; i < count; i++) {
		u64 parts[FIELD_MAX_PARTS] = { 0 }, hash, *entry;

		for (size_t part = 0; part < nr_parts; part++)
			parts[part] = bit_place__get(&field->places[part], tallies[i]);
		hash = hash_words(parts, nr_parts);
		entry = table__probe(memo, parts, nr_parts, hash)
				?: list_value(&field->list, memo, parts, hash);
		tallies[i][first.word] ^= (parts[0] ^ entry[nr_parts]) << first.shift;
	}
}

static void list_small_field(struct packed_field *field, struct memo *memo, u64 *const *tallies,
			     size_t count)
{
	const struct bit_place place = field->places[0];
	u32 *by_bits = memo->by_bits = memo->by_bits ?: must_calloc(place.mask + 1, sizeof(u32));

	for (size_t i = 0; i < count; i++) {
		u64 bits = bit_place__get(&place, tallies[i]);

		if (unlikely(!by_bits[bits]))
			by_bits[bits] = 1 + list_value(&field->list, &memo->values, &bits,
						       hash_words(&bits, 1))[1];
		tallies[i][place.word] ^= (bits ^ (by_bits[bits] - 1)) << place.shift;
	}
}

/* The usual sizes get loops of their own, unrolled. */
static void list_tallies(struct packed_field *field, struct memo *memo, u64 *const *tallies,
			 size_t count)
{
	if (field->places[0].mask < BIT(LISTED_UP_TO_BITS))
		list_small_field(field, memo, tallies, count);
	else if (field->nr_parts == 1)
		list_field(field, &memo->values, tallies, count, 1);
	else if (field->nr_parts == 2)
		list_field(field, &memo->values, tallies, count, 2);
	else if (field->nr_parts == 3)
		list_field(field, &memo->values, tallies, count, 3);
	else
		list_field(field, &memo->values, tallies, count, field->nr_parts);
}

static void list_slice(void *context, size_t task, unsigned int worker)
{
	struct listing *listing = context;
	struct rows *rows = listing->rows;
	const struct slice *slice = &rows->slices.at[task];

	if (slice->events & BUCKET_HIDDEN)
		return;
	for (size_t at = 0; at < slice->count; at += TALLIES_AT_ONCE) {
		size_t count = min_u64(TALLIES_AT_ONCE, slice->count - at);

		for (size_t i = at + count; i < min_u64(at + 2 * count, slice->count); i++)
			tally__prefetch(slice->tallies[i]);
		for (unsigned int i = 0; i < rows->spec.nr_fields; i++)
			if (rows->fields[i].listed)
				list_tallies(&rows->fields[i], &listing->memos[worker][i],
					     slice->tallies + at, count);
	}
}

static int compare_as_numbers(const struct field_use *use, const struct field_value *a,
			      const struct field_value *b)
{
	const struct field *field = use->field;
	int order = 0;

	for (unsigned int i = 0; !order && i < field__nr_parts(field) - field->nr_labels; i++)
		order = compare_u64(field__order_of_part(field, a->part[i]),
				    field__order_of_part(field, b->part[i]));
	return order;
}

struct ranking {
	const struct field_use *use;
	field_compare_fn *compare;
	struct field_value *values;
};

static int compare_ids(const void *a, const void *b, void *context)
{
	const struct ranking *ranking = context;

	return ranking->compare(ranking->use, &ranking->values[*(const u32 *)a],
				&ranking->values[*(const u32 *)b]);
}

/* Equal values get equal ranks. */
static u32 *rank_values(const struct rows *rows, unsigned int field, field_compare_fn *compare)
{
	u32 count = rows__nr_listed(rows, field), rank = 0;
	u32 *ids = must_calloc(count, sizeof(u32)), *ranks = must_calloc(count, sizeof(u32));
	struct ranking ranking = { rows__field(rows, field), compare,
				   must_calloc(count, sizeof(struct field_value)) };

	for (u32 id = 0; id < count; id++) {
		ids[id] = id;
		ranking.values[id] = rows__listed_value(rows, field, id);
	}
	qsort_r(ids, count, sizeof(*ids), compare_ids, &ranking);
	for (u32 i = 1; i < count; i++) {
		rank += compare_ids(&ids[i - 1], &ids[i], &ranking) != 0;
		ranks[ids[i]] = rank;
	}
	free(ranking.values);
	free(ids);
	return ranks;
}

/* There are two tasks for each field. */
static void rank_field(void *context, size_t task, UNUSED unsigned int worker)
{
	struct rows *rows = context;
	unsigned int index = task / 2;
	const struct field *field = rows->spec.fields[index];
	struct value_list *list = &rows->fields[index].list;

	if (!rows->fields[index].listed)
		return;
	if (task % 2)
		list->identity = rank_values(rows, index, field->compare ?: compare_as_numbers);
	else if (field->order)
		list->order = rank_values(rows, index, field->order);
}

void rows__list_values(struct rows *rows)
{
	unsigned int nr_workers = pool__workers(rows->pool);
	struct listing listing = { rows, must_calloc(nr_workers, sizeof(*listing.memos)) };

	pool__run(rows->pool, rows->slices.count, list_slice, &listing);
	for (unsigned int worker = 0; worker < nr_workers; worker++) {
		for (unsigned int i = 0; i < rows->spec.nr_fields; i++) {
			table__free(&listing.memos[worker][i].values);
			free(listing.memos[worker][i].by_bits);
		}
	}
	free(listing.memos);
	pool__run(rows->pool, 2UL * rows->spec.nr_fields, rank_field, rows);
}

u32 rows__nr_listed(const struct rows *rows, unsigned int field)
{
	return rows->fields[field].list.values.count;
}

struct field_value rows__listed_value(const struct rows *rows, unsigned int field, u32 id)
{
	const struct table *values = &rows->fields[field].list.values;
	struct field_value value = { 0 };

	memcpy(value.part, table__at(values, id), values->key_words * sizeof(u64));
	return value;
}

struct field_value view__value(const struct view *view, size_t row, unsigned int field)
{
	const struct packed_field *packed = &view->rows->fields[field];
	struct field_value value = { 0 };

	if (packed->listed)
		return rows__listed_value(view->rows, field, view__value_id(view, row, field));
	for (unsigned int part = 0; part < packed->nr_parts; part++)
		value.part[part] = bit_place__get(&packed->places[part], view->at[row]->earliest);
	return value;
}
