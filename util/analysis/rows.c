// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "util/analysis/rows-internal.h"

#define ID_BITS 32
#define SLICE_TALLIES 4096

unsigned int rows_spec__add_field(struct rows_spec *spec, const struct field *field)
{
	for (unsigned int i = 0; i < spec->nr_fields; i++)
		if (spec->fields[i] == field)
			return i;
	assert(spec->nr_fields < ROWS_MAX_FIELDS);
	spec->fields[spec->nr_fields] = field;
	return spec->nr_fields++;
}

unsigned int rows_spec__add_measure(struct rows_spec *spec, const struct measure *measure)
{
	for (unsigned int i = 0; i < spec->nr_measures; i++)
		if (measure__equal(&spec->measures[i], measure))
			return i;
	assert(spec->nr_measures < ROWS_MAX_MEASURES);
	spec->measures[spec->nr_measures] = *measure;
	return spec->nr_measures++;
}

/* Puts a part in the first word that has room for it. */
static struct bit_place place_part(struct rows *rows, u8 *bits_used, unsigned int bits)
{
	struct bit_place place = { .mask = bits < 64 ? BIT(bits) - 1 : UINT64_MAX };

	while (bits_used[place.word] + bits > 64)
		place.word++;
	place.shift = bits_used[place.word];
	bits_used[place.word] += bits;
	rows->key_words = max_u64(rows->key_words, place.word + 1);
	return place;
}

static void pack_field(struct rows *rows, struct packed_field *packed, u8 *bits_used)
{
	const struct field *field = packed->use.field;

	packed->nr_parts = field__nr_parts(field);
	packed->nr_key_parts = packed->nr_parts - field->nr_labels;
	packed->listed = field->compare || field->order ||
			 (packed->nr_parts == 1 && field->bits[0] <= LISTED_UP_TO_BITS);
	packed->list.values =
		(struct table){ .key_words = packed->nr_parts, .entry_words = packed->nr_parts };
	pthread_mutex_init(&packed->list.lock, NULL);

	for (unsigned int part = 0; part < packed->nr_parts; part++) {
		/* An only part has room for an index, there being no more values than that. */
		bool takes_id = packed->listed && part == 0 && packed->nr_parts > 1;

		packed->places[part] = place_part(
			rows, bits_used, max_u64(field->bits[part], takes_id ? ID_BITS : 0));
	}
}

struct rows *rows__new(const struct rows_spec *spec, struct recording *recording, struct pool *pool)
{
	u8 bits_used[1 + ROWS_MAX_FIELDS * FIELD_MAX_PARTS] = { 0 };
	struct rows *rows = must_calloc(1, sizeof(*rows));
	unsigned int nr_workers = pool__workers(pool);

	rows->spec = *spec;
	rows->pool = pool;
	place_part(rows, bits_used, EVENT_SET_BITS + 1);
	for (unsigned int i = 0; i < spec->nr_fields; i++) {
		rows->fields[i].use =
			field__open(spec->fields[i], recording, &spec->options, nr_workers);
		pack_field(rows, &rows->fields[i], bits_used);
		rows->first_place[i] = rows->fields[i].places[0];
	}
	for (unsigned int i = 0; i < spec->nr_measures; i++) {
		rows->first_sum[i] = rows->nr_sums;
		rows->nr_sums += measure__nr_slots(&spec->measures[i]);
	}
	rows->collectors = must_calloc(nr_workers, sizeof(struct collector *));
	return rows;
}

void rows__free(struct rows *rows)
{
	if (!rows)
		return;
	for (unsigned int i = 0; i < rows->spec.nr_fields; i++) {
		struct packed_field *field = &rows->fields[i];

		field_use__close(&field->use);
		pthread_mutex_destroy(&field->list.lock);
		table__free(&field->list.values);
		free(field->list.identity);
		free(field->list.order);
	}
	for (unsigned int i = 0; i < pool__workers(rows->pool); i++)
		collector__free(rows->collectors[i]);
	free(rows->collectors);
	vec__free(&rows->slices);
	vec__free(&rows->event_seen);
	free(rows);
}

struct consumer rows__consumer(struct rows *rows)
{
	columns_t needs = BIT(COL_EVENTS) | BIT(COL_TIME) | BIT(COL_POSITION);

	if (rows->spec.counts_hidden)
		needs |= BIT(COL_HIDDEN);
	for (unsigned int i = 0; i < rows->spec.nr_fields; i++)
		needs |= rows->spec.fields[i]->needs;
	for (unsigned int i = 0; i < rows->spec.nr_measures; i++)
		needs |= measure__needs(&rows->spec.measures[i]);
	return (struct consumer){ .needs = needs, .consume = rows__collect, .context = rows };
}

static void take_bucket(struct rows *rows, const struct bucket *bucket)
{
	for (size_t at = 0; at < bucket->tallies.count; at += SLICE_TALLIES)
		vec__push(&rows->slices,
			  (struct slice){ bucket->events, bucket->tallies.at + at,
					  min_u64(SLICE_TALLIES, bucket->tallies.count - at) });

	for (u64 set = bucket->events & ~BUCKET_HIDDEN; !event_set__is_empty(set);) {
		u32 event = event_set__pop(&set);

		while (rows->event_seen.count <= event)
			vec__push(&rows->event_seen, false);
		rows->event_seen.at[event] = true;
	}
}

static int compare_slices(const void *a, const void *b)
{
	return compare_u64(slice__first_event(a), slice__first_event(b));
}

void rows__finish(struct rows *rows)
{
	for (unsigned int worker = 0; worker < pool__workers(rows->pool); worker++) {
		struct collector *collector = rows->collectors[worker];

		if (!collector)
			continue;
		hash_index__free(&collector->index);
		for (u32 i = 0; i < collector->buckets.count; i++)
			take_bucket(rows, table__at(&collector->buckets, i));
	}
	vec__sort(&rows->slices, compare_slices);
	rows__list_values(rows);
}

bool rows__has_event(const struct rows *rows, u32 event)
{
	return event < rows->event_seen.count && rows->event_seen.at[event];
}

const struct field_use *rows__field(const struct rows *rows, unsigned int field)
{
	return &rows->fields[field].use;
}

unsigned int rows__nr_fields(const struct rows *rows)
{
	return rows->spec.nr_fields;
}
