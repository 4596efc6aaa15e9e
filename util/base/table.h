/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table of fixed-size entries. An entry is a struct that begins with its key, a whole
 * number of 64-bit words. Entries lie densely in the order they were added, so they can be walked
 * and named by index; adding one may move them all.
 */
#pragma once

#include "util/base/types.h"

struct table {
	u64 *entries;
	u32 *slots; /* an entry's index plus one, or 0 */
	u32 count;
	u32 capacity;
	u32 key_words;
	u32 entry_words;
	u32 shift; /* from a hash to its first slot */
};

#define TABLE_OF(type, nr_key_words) \
	((struct table){ .key_words = (nr_key_words), .entry_words = (sizeof(type) + 7) / 8 })

/* The high bits of the result are the well-mixed ones. */
static inline u64 hash_word(u64 hash, u64 word)
{
	hash ^= word;
	return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

static ALWAYS_INLINE u64 hash_words(const u64 *words, size_t count)
{
	u64 hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = hash_word(hash, words[i]);
	return hash;
}

static inline void *table__at(const struct table *table, size_t index)
{
	return table->entries + index * table->entry_words;
}

static inline u32 table__index_of(const struct table *table, const void *entry)
{
	return ((const u64 *)entry - table->entries) / table->entry_words;
}

/* For hot loops: a constant `key_words` unrolls the comparison. */
static ALWAYS_INLINE void *table__probe(const struct table *table, const u64 *key, size_t key_words,
					u64 hash)
{
	if (unlikely(!table->count))
		return NULL;
	for (size_t slot = hash >> table->shift; table->slots[slot];
	     slot = (slot + 1) & (UINT64_MAX >> table->shift)) {
		u64 *entry = table__at(table, table->slots[slot] - 1);
		u64 difference = 0;

		for (size_t i = 0; i < key_words; i++)
			difference |= entry[i] ^ key[i];
		if (likely(!difference))
			return entry;
	}
	return NULL;
}

/* Adds an entry, zero but for its key, which must not be there yet. */
__attribute__((returns_nonnull)) void *table__insert(struct table *table, const u64 *key, u64 hash);

/* table__get() for hot loops. */
static ALWAYS_INLINE void *table__get_inline(struct table *table, const u64 *key, size_t key_words)
{
	u64 hash = hash_words(key, key_words);

	return table__probe(table, key, key_words, hash) ?: table__insert(table, key, hash);
}

/* Returns the entry, or NULL. */
void *table__find(const struct table *table, const void *key);
/* Returns the entry, adding it if need be. */
__attribute__((returns_nonnull)) void *table__get(struct table *table, const void *key);
/* Leaves the table empty and usable. */
void table__free(struct table *table);
