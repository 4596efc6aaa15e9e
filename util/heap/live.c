// SPDX-License-Identifier: GPL-2.0
#include "util/heap/live.h"

#include <unistd.h>

#include "util/base/sort.h"

#define NONE SIZE_MAX

struct live_set {
	const u64 *addresses;
	size_t count;
	struct live_allocation *by_rank;
	u64 *used;	 /* a bit for each rank */
	u64 *used_words; /* a bit for each word of `used` that is not 0 */
	heap_objects_t *kept;
};

struct live_set *live_set__new(const u64 *addresses, size_t count, heap_objects_t *kept)
{
	struct live_set *set = must_calloc(1, sizeof(*set));

	set->addresses = addresses;
	set->count = count;
	set->by_rank = must_calloc(count, sizeof(*set->by_rank));
	set->used = must_calloc(count / 64 + 1, sizeof(u64));
	set->used_words = must_calloc(count / 64 / 64 + 1, sizeof(u64));
	set->kept = kept;
	return set;
}

void live_set__free(struct live_set *set)
{
	free(set->by_rank);
	free(set->used);
	free(set->used_words);
	free(set);
}

static size_t count_below(const struct live_set *set, u64 address)
{
	return address ? count_up_to(set->addresses, set->count, sizeof(u64), address - 1) : 0;
}

static size_t highest_bit(size_t word, u64 bits)
{
	return word * 64 + 63 - __builtin_clzl(bits);
}

static size_t last_used_below(const struct live_set *set, size_t rank)
{
	size_t word = rank / 64, group = word / 64;
	u64 bits = set->used[word] & (BIT(rank % 64) - 1);

	if (bits)
		return highest_bit(word, bits);
	for (bits = set->used_words[group] & (BIT(word % 64) - 1); !bits;
	     bits = set->used_words[--group])
		if (!group)
			return NONE;
	word = highest_bit(group, bits);
	return highest_bit(word, set->used[word]);
}

static void end_life(struct live_set *set, size_t rank, u64 time)
{
	if (set->by_rank[rank].kept)
		set->kept->at[set->by_rank[rank].kept - 1].died = time;
	set->used[rank / 64] &= ~BIT(rank % 64);
	if (!set->used[rank / 64])
		set->used_words[rank / 64 / 64] &= ~BIT(rank / 64 % 64);
}

/* The rank of the first sampled address in a range, or NONE. */
static size_t first_rank(const struct live_set *set, u64 start, u64 end)
{
	size_t rank = count_below(set, start);

	return rank < set->count && set->addresses[rank] < end ? rank : NONE;
}

static void begin_life(struct live_set *set, size_t rank, struct live_allocation allocation)
{
	if (rank == NONE)
		return;
	set->by_rank[rank] = allocation;
	set->used[rank / 64] |= BIT(rank % 64);
	set->used_words[rank / 64 / 64] |= BIT(rank / 64 % 64);
}

static void keep_part(struct live_set *set, const struct live_allocation *whole, u64 start, u64 end,
		      u64 time)
{
	if (whole->is_mapping && start < end)
		begin_life(set, first_rank(set, start, end),
			   (struct live_allocation){ start, end, time, whole->caller, 0, true });
}

/* Ends what overlaps a range. What remains of a mapping lives on. */
static void release(struct live_set *set, u64 start, u64 end, u64 time)
{
	for (size_t rank = count_below(set, end); (rank = last_used_below(set, rank)) != NONE;) {
		struct live_allocation whole = set->by_rank[rank];

		if (whole.end <= start)
			break;
		end_life(set, rank, time);
		keep_part(set, &whole, whole.start, start, time);
		keep_part(set, &whole, end, whole.end, time);
	}
}

static void free_at(struct live_set *set, u64 address, u64 time)
{
	size_t rank = count_below(set, address);

	if (set->used[rank / 64] & BIT(rank % 64) && set->by_rank[rank].start == address)
		end_life(set, rank, time);
}

void live_set__apply(struct live_set *set, const struct log_event *event, u64 time)
{
	bool is_mapping = event->kind != LOG_ALLOCATE;
	u64 start = event->address, end = start + event->size;
	size_t rank;

	if (event->kind == LOG_FREE) {
		free_at(set, start, time);
		return;
	}
	if (event->kind == LOG_UNMAP)
		end = align_up(end, getpagesize());
	rank = first_rank(set, start, end);
	if (rank == NONE)
		return;
	/* Also before a birth: a free may have gone unseen. */
	release(set, start, end, time);
	if (event->kind != LOG_UNMAP)
		begin_life(
			set, rank,
			(struct live_allocation){ start, end, time, event->caller, 0, is_mapping });
}

struct live_allocation *live_set__find(struct live_set *set, u64 address)
{
	size_t rank = last_used_below(set, count_below(set, address) + 1);

	return rank != NONE && address < set->by_rank[rank].end ? &set->by_rank[rank] : NULL;
}
