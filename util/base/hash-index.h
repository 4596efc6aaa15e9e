/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds entries that the caller keeps and compares, by 32-bit hashes. It is for sets that outgrow
 * the caches: unlike a struct table, it touches no entry to grow or to pass over a collision.
 */
#pragma once

#include "util/base/types.h"

struct hash_index {
	u64 *slots; /* a hash above an id; 0 if free */
	u32 count;
	u32 mask;
	u32 shift;
};

struct hash_index hash_index__new(size_t expected);
void hash_index__free(struct hash_index *index);

/* `id` is not 0. */
void hash_index__add(struct hash_index *index, u32 hash, u32 id);

static inline u32 hash_index__start(const struct hash_index *index, u32 hash)
{
	return hash >> index->shift;
}

static inline void hash_index__prefetch(const struct hash_index *index, u32 hash)
{
	__builtin_prefetch(&index->slots[hash_index__start(index, hash)]);
}

/* The next id that was added with this hash, or 0. `cursor` is from hash_index__start(). */
static inline u32 hash_index__next(const struct hash_index *index, u32 hash, u32 *cursor)
{
	u64 slot;

	do {
		slot = index->slots[*cursor];
		*cursor = (*cursor + 1) & index->mask;
	} while (unlikely(slot >> 32 != hash) && slot);
	return slot;
}
