// SPDX-License-Identifier: GPL-2.0
/*
 * Taking every Nth access would blur just what matters: who followed whom, and how soon. So time
 * is cut into slices, the slices are ranked by a hash, and the accesses that rank first are kept.
 */
#include "util/analysis/line-history.h"

#include "util/base/sort.h"

#define SLICE_BITS 23 /* 8 ms */

/* Never 0. */
static u64 access__rank(const struct access *access)
{
	u64 slice = hash_word(0, hash_word(1, access->time >> SLICE_BITS));

	return (slice & -BIT(SLICE_BITS)) | (access->time & (BIT(SLICE_BITS) - 1)) | BIT(63);
}

static struct keyed *line_history__order(const struct line_history *history, bool by_rank)
{
	size_t count = history->accesses.count;
	struct keyed *order = must_realloc(NULL, count, sizeof(*order));

	for (size_t i = 0; i < count; i++) {
		const struct access *access = &history->accesses.at[i];

		order[i] = (struct keyed){ by_rank ? access__rank(access) : access->time, i };
	}
	sort_keyed(order, count);
	return order;
}

static void line_history__thin(struct line_history *history)
{
	struct keyed *order = line_history__order(history, true);
	size_t kept = 0;

	history->cutoff = order[LINE_HISTORY_MOST].key;
	free(order);
	vec__each(access, &history->accesses)
		if (access__rank(access) < history->cutoff)
			history->accesses.at[kept++] = *access;
	history->accesses.count = kept;
}

void line_history__thin_and_add(struct line_history *history, const struct access *access)
{
	if (history->accesses.count == 2 * LINE_HISTORY_MOST)
		line_history__thin(history);
	if (access__rank(access) < history->cutoff)
		vec__push(&history->accesses, *access);
}

static int compare_accesses(const void *a, const void *b)
{
	return access__compare(a, b);
}

static void break_ties(struct access *accesses, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && accesses[end].time == accesses[first].time;)
			end++;
		if (end - first > 1)
			qsort(accesses + first, end - first, sizeof(*accesses), compare_accesses);
	}
}

void line_history__finish(struct line_history *history)
{
	struct access *sorted;
	struct keyed *order;
	size_t count;

	if (history->accesses.count > LINE_HISTORY_MOST)
		line_history__thin(history);
	count = history->accesses.count;
	order = line_history__order(history, false);
	sorted = must_realloc(NULL, count, sizeof(*sorted));
	for (size_t i = 0; i < count; i++)
		sorted[i] = history->accesses.at[order[i].value];
	break_ties(sorted, count);
	free(order);
	free(history->accesses.at);
	history->accesses.at = sorted;
	history->accesses.capacity = count;
}

void line_history__free(struct line_history *history)
{
	vec__free(&history->accesses);
}
