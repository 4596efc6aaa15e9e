// SPDX-License-Identifier: GPL-2.0
/*
 * Merges tallies into the rows of a view. All tallies are hashed by their ranks; then each worker
 * merges those of one share of the hashes, so that no two workers touch the same row.
 */
#include "util/analysis/rows-internal.h"
#include "util/base/huge.h"

#define LEAST_TO_SHARE 4096
#define EVENTS_IN_SET 16
#define SHARE_BITS 10
#define TALLIES_AT_ONCE 256

/* A slice that has some of the view's events. */
struct input {
	const struct slice *slice;
	u32 lanes[EVENTS_IN_SET];
	u32 nr_lanes;
	size_t first_hash;
};

struct share {
	u64 *rows;
	size_t count;
	u64 *totals;
};

struct merge {
	const struct rows *rows;
	struct view *view;
	size_t row_words;
	bool keeps_maximum[ROWS_MAX_MEASURES * MEASURE_MAX_SLOTS];
	VEC(struct input) inputs;
	u32 *hashes;
	size_t nr_hashes;
	struct share *shares;
	size_t nr_shares;
};

static void hash_tallies(const struct rows *rows, u64 fields, u64 *const *tallies, size_t count,
			 u32 *result)
{
	u64 hashes[TALLIES_AT_ONCE];

	memset(hashes, 0, count * sizeof(*hashes));
	for (; fields; fields &= fields - 1) {
		const struct packed_field *field = &rows->fields[__builtin_ctzl(fields)];

		for (unsigned int part = 0; part < packed_field__identity_parts(field); part++)
			for (size_t i = 0; i < count; i++)
				hashes[i] = hash_word(
					hashes[i], packed_field__identity(field, part, tallies[i]));
	}
	for (size_t i = 0; i < count; i++)
		result[i] = hash_word(hashes[i], 0) >> 32;
}

static bool tallies_agree(const struct rows *rows, u64 fields, const u64 *a, const u64 *b)
{
	for (; fields; fields &= fields - 1) {
		const struct packed_field *field = &rows->fields[__builtin_ctzl(fields)];

		for (unsigned int part = 0; part < packed_field__identity_parts(field); part++)
			if (packed_field__identity(field, part, a) !=
			    packed_field__identity(field, part, b))
				return false;
	}
	return true;
}

static inline void add_sums(const struct merge *merge, u64 *sums, const u64 *more)
{
	for (u32 i = 0; i < merge->rows->nr_sums; i++)
		sums[i] = merge->keeps_maximum[i] ? max_u64(sums[i], more[i]) : sums[i] + more[i];
}

static inline void add_to_lanes(const struct merge *merge, const struct input *input, u64 *sums,
				const u64 *tally)
{
	for (u32 i = 0; i < input->nr_lanes; i++)
		add_sums(merge, sums + (size_t)input->lanes[i] * merge->rows->nr_sums,
			 tally + merge->rows->key_words + TALLY_SUMS);
}

static int compare_events(const void *a, const void *b)
{
	return compare_u64(*(const u32 *)a, *(const u32 *)b);
}

static struct input input_of(const struct slice *slice, const struct view_spec *spec)
{
	struct input input = { .slice = slice };

	for (u64 set = slice->events & ~BUCKET_HIDDEN; !event_set__is_empty(set);) {
		u32 event = event_set__pop(&set);
		const u32 *found = bsearch(&event, spec->events, spec->nr_events, sizeof(event),
					   compare_events);

		if (!found)
			continue;
		if (!spec->events_apart)
			return (struct input){ .slice = slice, .nr_lanes = 1 };
		input.lanes[input.nr_lanes++] = found - spec->events;
	}
	return input;
}

/* The first slice that could have this event or a later one. */
static size_t first_slice_for(const struct rows *rows, u32 event)
{
	size_t low = 0, high = rows->slices.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (slice__first_event(&rows->slices.at[middle]) + EVENTS_IN_SET <= event)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void choose_inputs(struct merge *merge, const struct view_spec *spec)
{
	const struct rows *rows = merge->rows;
	size_t end;

	if (!spec->nr_events)
		return;
	end = first_slice_for(rows, spec->events[spec->nr_events - 1] + EVENTS_IN_SET);
	for (size_t i = first_slice_for(rows, spec->events[0]); i < end; i++) {
		const struct slice *slice = &rows->slices.at[i];
		struct input input = input_of(slice, spec);

		if (slice->events & BUCKET_HIDDEN) {
			add_to_lanes(merge, &input, merge->view->hidden_totals, slice->tallies[0]);
		} else if (input.nr_lanes) {
			input.first_hash = merge->nr_hashes;
			merge->nr_hashes += slice->count;
			vec__push(&merge->inputs, input);
		}
	}
}

static void hash_input(void *context, size_t task, UNUSED unsigned int worker)
{
	struct merge *merge = context;
	const struct input *input = &merge->inputs.at[task];

	for (size_t at = 0; at < input->slice->count; at += TALLIES_AT_ONCE)
		hash_tallies(merge->rows, merge->view->fields, input->slice->tallies + at,
			     min_u64(TALLIES_AT_ONCE, input->slice->count - at),
			     merge->hashes + input->first_hash + at);
}

static inline size_t share_of(const struct merge *merge, u32 hash)
{
	return hash % BIT(SHARE_BITS) * merge->nr_shares >> SHARE_BITS;
}

static struct view_row *share__row(const struct merge *merge, const struct share *share,
				   size_t index)
{
	return (struct view_row *)(share->rows + index * merge->row_words);
}

static struct view_row *row_for(const struct merge *merge, struct share *share,
				struct hash_index *index, const u64 *tally, u32 hash)
{
	const u64 *tail = tally + merge->rows->key_words;
	u32 cursor = hash_index__start(index, hash);
	struct view_row *row;

	for (u32 id; (id = hash_index__next(index, hash, &cursor));) {
		row = share__row(merge, share, id - 1);
		if (!tallies_agree(merge->rows, merge->view->fields, row->earliest, tally))
			continue;
		if (tally__is_after(row->earliest + merge->rows->key_words, tail[TALLY_TIME],
				    tail[TALLY_POSITION]))
			row->earliest = tally;
		return row;
	}
	row = share__row(merge, share, share->count++);
	hash_index__add(index, hash, share->count);
	memset(row, 0, merge->row_words * sizeof(u64));
	row->earliest = tally;
	return row;
}

/* Starts to load the rows that these tallies may join, and then the tallies that those stand on. */
static void prefetch_matches(const struct merge *merge, const struct share *share,
			     const struct hash_index *index, const u32 *hashes, const u32 *chosen,
			     size_t count)
{
	const struct view_row *matches[TALLIES_AT_ONCE];
	size_t nr_matches = 0;

	for (size_t i = 0; i < count; i++) {
		u32 cursor = hash_index__start(index, hashes[chosen[i]]);
		u32 id = hash_index__next(index, hashes[chosen[i]], &cursor);

		if (id) {
			matches[nr_matches] = share__row(merge, share, id - 1);
			__builtin_prefetch(matches[nr_matches++]);
		}
	}
	for (size_t i = 0; i < nr_matches; i++) {
		__builtin_prefetch(matches[i]->earliest);
		__builtin_prefetch(matches[i]->earliest + merge->rows->key_words);
	}
}

static void merge_input(const struct merge *merge, size_t task, struct share *share,
			struct hash_index *index, const struct input *input)
{
	const u32 *hashes = merge->hashes + input->first_hash;
	u64 *const *tallies = input->slice->tallies;

	for (size_t at = 0; at < input->slice->count; at += TALLIES_AT_ONCE) {
		size_t end = min_u64(at + TALLIES_AT_ONCE, input->slice->count), count = 0;
		u32 mine[TALLIES_AT_ONCE];

		for (size_t i = at; i < end; i++) {
			mine[count] = i;
			count += share_of(merge, hashes[i]) == task;
		}
		for (size_t i = 0; i < count; i++) {
			hash_index__prefetch(index, hashes[mine[i]]);
			__builtin_prefetch(tallies[mine[i]]);
			__builtin_prefetch(tallies[mine[i]] + merge->rows->key_words + TALLY_SUMS);
		}
		prefetch_matches(merge, share, index, hashes, mine, count);
		for (size_t i = 0; i < count; i++) {
			const u64 *tally = tallies[mine[i]];
			struct view_row *row = row_for(merge, share, index, tally, hashes[mine[i]]);

			add_to_lanes(merge, input, row->sums, tally);
			add_to_lanes(merge, input, share->totals, tally);
		}
	}
}

static void merge_share(void *context, size_t task, UNUSED unsigned int worker)
{
	struct merge *merge = context;
	struct share share = { 0 };
	struct hash_index index;
	size_t most_rows = 0;

	for (size_t i = 0; i < merge->nr_hashes; i++)
		most_rows += share_of(merge, merge->hashes[i]) == task;
	index = hash_index__new(most_rows * 2 / 3);
	share.rows = must_malloc_huge((most_rows + 1) * merge->row_words * sizeof(u64));
	share.totals = must_calloc(merge->row_words, sizeof(u64));
	vec__each(input, &merge->inputs)
		merge_input(merge, task, &share, &index, input);
	hash_index__free(&index);
	merge->shares[task] = share;
}

/* Returns the rows as the values of items whose keys are 0. */
static struct keyed *gather_shares(struct merge *merge)
{
	struct view *view = merge->view;
	struct keyed *items, *item;

	for (size_t i = 0; i < merge->nr_shares; i++)
		view->count += merge->shares[i].count;
	item = items = must_malloc_huge((view->count + 1) * sizeof(*items));
	for (struct share *share = merge->shares; share < merge->shares + merge->nr_shares;
	     share++) {
		for (size_t i = 0; i < share->count; i++)
			*item++ = (struct keyed){ .value = (u64)share__row(merge, share, i) };
		for (size_t at = 0; at < view->nr_lanes * view->nr_sums; at += view->nr_sums)
			add_sums(merge, view->totals + at, share->totals + at);
		vec__push(&view->storage, share->rows);
		free(share->totals);
	}
	return items;
}

static struct keyed *merge_tallies(struct view *view, const struct view_spec *spec)
{
	const struct rows *rows = view->rows;
	struct merge merge = { rows, view, .row_words = 1 + view->nr_lanes * view->nr_sums };
	struct keyed *items;

	for (unsigned int i = 0; i < rows->spec.nr_measures; i++)
		merge.keeps_maximum[rows->first_sum[i]] = rows->spec.measures[i].keeps_maximum;
	choose_inputs(&merge, spec);
	merge.hashes = must_malloc_huge((merge.nr_hashes + 1) * sizeof(u32));
	pool__run(rows->pool, merge.inputs.count, hash_input, &merge);

	merge.nr_shares = min_u64(pool__workers(rows->pool), 1 + merge.nr_hashes / LEAST_TO_SHARE);
	merge.shares = must_calloc(merge.nr_shares, sizeof(*merge.shares));
	pool__run(rows->pool, merge.nr_shares, merge_share, &merge);
	free(merge.hashes);

	items = gather_shares(&merge);
	free(merge.shares);
	vec__free(&merge.inputs);
	return items;
}

static u32 hash_for(const struct view *view, const u64 *tally)
{
	u32 hash;

	hash_tallies(view->rows, view->fields, (u64 *const *)&tally, 1, &hash);
	return hash;
}

/* Sorts the items by the places of their parent rows, which become their keys. */
static void arrange_under(struct view *view, const struct view *parent, struct keyed *items)
{
	struct hash_index index = hash_index__new(parent->count);

	for (size_t i = 0; i < parent->count; i++)
		hash_index__add(&index, hash_for(parent, parent->at[i]->earliest), i + 1);
	view->first_child = must_calloc(parent->count + 1, sizeof(u32));
	for (size_t i = 0; i < view->count; i++) {
		const u64 *tally = ((const struct view_row *)items[i].value)->earliest;
		u32 hash = hash_for(parent, tally), cursor = hash_index__start(&index, hash), id;

		do
			id = hash_index__next(&index, hash, &cursor);
		while (!tallies_agree(view->rows, parent->fields, parent->at[id - 1]->earliest,
				      tally));
		items[i].key = id;
		view->first_child[id]++;
	}
	for (size_t i = 0; i < parent->count; i++)
		view->first_child[i + 1] += view->first_child[i];
	hash_index__free(&index);
	sort_keyed(items, view->count);
}

struct view *view__new(const struct rows *rows, const struct view_spec *spec)
{
	struct view *view = must_calloc(1, sizeof(*view));
	struct keyed *items;

	*view = (struct view){
		.rows = rows,
		.nr_lanes = spec->events_apart ? spec->nr_events : 1,
		.fields = spec->fields,
		.parent = spec->parent,
		.nr_sums = rows->nr_sums,
		.first_sum = rows->first_sum,
		.first_place = rows->first_place,
	};
	view->totals = must_calloc(view->nr_lanes * view->nr_sums, sizeof(u64));
	view->hidden_totals = must_calloc(view->nr_lanes * view->nr_sums, sizeof(u64));
	items = merge_tallies(view, spec);
	if (spec->parent)
		arrange_under(view, spec->parent, items);
	view__sort_ties(view, spec, items);

	/* The pointers take the place of the items, which are twice their size. */
	view->at = (const struct view_row **)items;
	for (size_t i = 0; i < view->count; i++)
		view->at[i] = (const struct view_row *)items[i].value;
	return view;
}

void view__free(struct view *view)
{
	if (!view)
		return;
	vec__each(memory, &view->storage)
		free(*memory);
	vec__free(&view->storage);
	free(view->at);
	free(view->totals);
	free(view->hidden_totals);
	free(view->first_child);
	free(view);
}
