// SPDX-License-Identifier: GPL-2.0
/*
 * Adds a batch to a worker's tallies. Each step runs over the whole batch before the next, so that
 * the cache misses of one sample overlap with the work on the others.
 */
#include "util/analysis/rows-internal.h"
#include "util/base/huge.h"

/* A tally's id is its block's number and its offset in words. */
#define BLOCK_WORDS (HUGE_PAGE_SIZE / sizeof(u64))
#define LINE_WORDS 8
#define MAX_BLOCKS (BIT(32) / BLOCK_WORDS)

static struct collector *collector__new(const struct rows *rows)
{
	struct collector *collector =
		must_calloc(1, sizeof(*collector) + rows->key_words * sizeof(collector->keys[0]));

	collector->index = hash_index__new(4 * BATCH_CAPACITY);
	collector->buckets = TABLE_OF(struct bucket, 1);
	/* Most reports use only a little of this first block, so it is not a huge page. */
	vec__push(&collector->blocks, must_malloc(HUGE_PAGE_SIZE));
	/* No id is 0, and tallies start on a cache line. */
	collector->words_used =
		LINE_WORDS - (uintptr_t)collector->blocks.at[0] / sizeof(u64) % LINE_WORDS;
	return collector;
}

void collector__free(struct collector *collector)
{
	if (!collector)
		return;
	for (u32 i = 0; i < collector->buckets.count; i++)
		vec__free(&((struct bucket *)table__at(&collector->buckets, i))->tallies);
	table__free(&collector->buckets);
	vec__each(block, &collector->blocks)
		free(*block);
	vec__free(&collector->blocks);
	hash_index__free(&collector->index);
	free(collector);
}

/* A constant count lets the compiler use vectors; what lies past the batch's count is unused. */
static void merge_part(u64 *restrict word, const u64 *restrict part, struct bit_place place)
{
	if (place.shift)
		for (size_t i = 0; i < BATCH_CAPACITY; i++)
			word[i] |= (part[i] & place.mask) << place.shift;
	else
		for (size_t i = 0; i < BATCH_CAPACITY; i++)
			word[i] = part[i] & place.mask;
}

/* Hidden samples only count toward totals, so they keep nothing but their events. */
static void blank_hidden_keys(const struct rows *rows, struct collector *collector,
			      const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		if (!batch->column[COL_HIDDEN][i])
			continue;
		collector->keys[0][i] = batch->column[COL_EVENTS][i] | BUCKET_HIDDEN;
		for (u32 word = 1; word < rows->key_words; word++)
			collector->keys[word][i] = 0;
	}
}

static void pack_keys(const struct rows *rows, struct collector *collector, unsigned int worker,
		      const struct batch *batch)
{
	field__copy_column(collector->keys[0], batch, COL_EVENTS);
	for (unsigned int i = 0; i < rows->spec.nr_fields; i++) {
		const struct packed_field *field = &rows->fields[i];

		field->use.field->extract(&field->use, worker, batch, &collector->values);
		for (unsigned int part = 0; part < field->nr_parts; part++)
			merge_part(collector->keys[field->places[part].word],
				   collector->values.part[part], field->places[part]);
	}
	if (rows->spec.counts_hidden)
		blank_hidden_keys(rows, collector, batch);
}

static inline u64 *collector__tally(const struct collector *collector, u32 id)
{
	return collector->blocks.at[id / BLOCK_WORDS] + id % BLOCK_WORDS;
}

static ALWAYS_INLINE bool has_key(const struct collector *collector, const u64 *tally, size_t i,
				  size_t key_words)
{
	u64 difference = 0;

	for (size_t word = 0; word < key_words; word++)
		difference |= tally[word] ^ collector->keys[word][i];
	return !difference;
}

static u64 *add_tally(const struct rows *rows, struct collector *collector, size_t i)
{
	size_t nr_words = rows->key_words + TALLY_SUMS + rows->nr_sums;
	u64 events = collector->keys[0][i] & (2 * BUCKET_HIDDEN - 1);
	struct bucket *bucket = table__get(&collector->buckets, &events);
	u64 *tally;
	u32 id;

	/* A small tally gets a line to itself, so that it is one miss and not two. */
	nr_words = max_u64(nr_words, LINE_WORDS);
	if (collector->words_used + nr_words > BLOCK_WORDS) {
		if (collector->blocks.count == MAX_BLOCKS)
			out_of_memory();
		vec__push(&collector->blocks, must_malloc_huge(HUGE_PAGE_SIZE));
		collector->words_used = 0;
	}
	id = (collector->blocks.count - 1) * BLOCK_WORDS + collector->words_used;
	collector->words_used += nr_words;
	hash_index__add(&collector->index, collector->hashes[i], id);

	tally = collector__tally(collector, id);
	for (u32 word = 0; word < rows->key_words; word++)
		tally[word] = collector->keys[word][i];
	tally[rows->key_words + TALLY_TIME] = UINT64_MAX;
	tally[rows->key_words + TALLY_POSITION] = UINT64_MAX;
	memset(tally + rows->key_words + TALLY_SUMS, 0, rows->nr_sums * sizeof(u64));
	vec__push(&bucket->tallies, tally);
	return tally;
}

static NOINLINE u64 *find_or_add_tally(const struct rows *rows, struct collector *collector,
				       size_t i)
{
	u32 hash = collector->hashes[i], cursor = hash_index__start(&collector->index, hash);

	for (u32 id; (id = hash_index__next(&collector->index, hash, &cursor));)
		if (has_key(collector, collector__tally(collector, id), i, rows->key_words))
			return collector__tally(collector, id);
	return add_tally(rows, collector, i);
}

static ALWAYS_INLINE void find_tallies(const struct rows *rows, struct collector *collector,
				       const struct batch *batch, size_t key_words)
{
	const struct hash_index index = collector->index;
	size_t count = batch->count;

	for (size_t i = 0; i < count; i++) {
		u64 hash = 0;

		for (size_t word = 0; word < key_words; word++)
			hash = hash_word(hash, collector->keys[word][i]);
		collector->hashes[i] = hash >> 32;
		hash_index__prefetch(&index, hash >> 32);
	}
	for (size_t i = 0; i < count; i++) {
		u32 hash = collector->hashes[i], cursor = hash_index__start(&index, hash);
		u32 id = hash_index__next(&index, hash, &cursor);
		u64 *tally = id ? collector__tally(collector, id) : NULL;

		collector->tallies[i] = tally;
		__builtin_prefetch(tally);
		if (key_words + TALLY_SUMS >= LINE_WORDS)
			__builtin_prefetch(
				(void *)((u64)tally + (key_words + TALLY_SUMS) * sizeof(u64)));
	}
	for (size_t i = 0; i < count; i++) {
		u64 *tally = collector->tallies[i];

		if (unlikely(!tally || !has_key(collector, tally, i, key_words)))
			tally = collector->tallies[i] = find_or_add_tally(rows, collector, i);
		tally += key_words;
		if (unlikely(tally__is_after(tally, batch->column[COL_TIME][i],
					     batch->column[COL_POSITION][i]))) {
			tally[TALLY_TIME] = batch->column[COL_TIME][i];
			tally[TALLY_POSITION] = batch->column[COL_POSITION][i];
		}
	}
}

static void add_measure(const struct measure *measure, size_t word, struct collector *collector,
			const struct batch *batch)
{
	const struct amounts *amounts = &collector->amounts;
	u64 *const *tallies = collector->tallies;
	size_t count = batch->count;

	if (measure__equal(measure, &measure_samples)) {
		for (size_t i = 0; i < count; i++)
			tallies[i][word]++;
		return;
	}
	measure__extract(measure, batch, &collector->amounts);
	if (measure->keeps_maximum)
		for (size_t i = 0; i < count; i++)
			tallies[i][word] = max_u64(tallies[i][word], amounts->amount[i]);
	else if (measure->by)
		for (size_t i = 0; i < count; i++)
			tallies[i][word + amounts->slot[i]] += amounts->amount[i];
	else
		for (size_t i = 0; i < count; i++)
			tallies[i][word] += amounts->amount[i];
}

void rows__collect(void *context, unsigned int worker, const struct batch *batch)
{
	struct rows *rows = context;
	struct collector *collector = rows->collectors[worker];

	if (!collector)
		collector = rows->collectors[worker] = collector__new(rows);
	pack_keys(rows, collector, worker, batch);

	/* The usual sizes get loops of their own, unrolled. */
	if (rows->key_words == 1)
		find_tallies(rows, collector, batch, 1);
	else if (rows->key_words == 2)
		find_tallies(rows, collector, batch, 2);
	else if (rows->key_words == 3)
		find_tallies(rows, collector, batch, 3);
	else
		find_tallies(rows, collector, batch, rows->key_words);

	for (unsigned int i = 0; i < rows->spec.nr_measures; i++)
		add_measure(&rows->spec.measures[i],
			    rows->key_words + TALLY_SUMS + rows->first_sum[i], collector, batch);
}

void rows__add(struct rows *rows, u32 event, const struct field_value *values, const u64 *sums)
{
	struct collector *collector = rows->collectors[0] ?: collector__new(rows);
	u64 key[1 + ROWS_MAX_FIELDS * FIELD_MAX_PARTS], *tail;

	rows->collectors[0] = collector;
	memset(key, 0, rows->key_words * sizeof(*key));
	key[0] = event_set__of(event, 1) | (values ? 0 : BUCKET_HIDDEN);
	for (unsigned int i = 0; values && i < rows->spec.nr_fields; i++) {
		for (unsigned int part = 0; part < rows->fields[i].nr_parts; part++) {
			struct bit_place place = rows->fields[i].places[part];

			key[place.word] |= (values[i].part[part] & place.mask) << place.shift;
		}
	}
	for (u32 word = 0; word < rows->key_words; word++)
		collector->keys[word][0] = key[word];
	collector->hashes[0] = hash_words(key, rows->key_words) >> 32;

	/* The first to be added counts as the earliest. */
	tail = find_or_add_tally(rows, collector, 0) + rows->key_words;
	tail[TALLY_TIME] = min_u64(tail[TALLY_TIME], collector->index.count);
	for (unsigned int i = 0; i < rows->spec.nr_measures; i++) {
		const struct measure *measure = &rows->spec.measures[i];
		u64 *own = tail + TALLY_SUMS + rows->first_sum[i];

		for (unsigned int slot = measure__nr_slots(measure); slot--; own++, sums++)
			*own = measure->keeps_maximum ? max_u64(*own, *sums) : *own + *sums;
	}
}
