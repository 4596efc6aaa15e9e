// SPDX-License-Identifier: GPL-2.0
#include "util/base/table.h"

#include <stdlib.h>

#include "util/base/memory.h"

#define FIRST_CAPACITY 8
#define SLOTS_PER_ENTRY 2

static void table__link(struct table *table, u32 index, u64 hash)
{
	size_t slot = hash >> table->shift;

	while (table->slots[slot])
		slot = (slot + 1) & (UINT64_MAX >> table->shift);
	table->slots[slot] = index + 1;
}

static void table__grow(struct table *table)
{
	size_t capacity = table->capacity ? 2UL * table->capacity : FIRST_CAPACITY;
	size_t nr_slots = capacity * SLOTS_PER_ENTRY;

	if (capacity > UINT32_MAX)
		out_of_memory();
	table->capacity = capacity;
	table->entries = must_realloc(table->entries, capacity, table->entry_words * sizeof(u64));
	free(table->slots);
	table->slots = must_calloc(nr_slots, sizeof(*table->slots));
	table->shift = __builtin_clzl(nr_slots - 1);
	for (u32 i = 0; i < table->count; i++)
		table__link(table, i, hash_words(table__at(table, i), table->key_words));
}

void *table__insert(struct table *table, const u64 *key, u64 hash)
{
	u64 *entry;

	if (table->count == table->capacity)
		table__grow(table);
	table__link(table, table->count, hash);
	entry = table__at(table, table->count++);
	memset(entry, 0, table->entry_words * sizeof(u64));
	memcpy(entry, key, table->key_words * sizeof(u64));
	return entry;
}

void *table__find(const struct table *table, const void *key)
{
	return table__probe(table, key, table->key_words, hash_words(key, table->key_words));
}

void *table__get(struct table *table, const void *key)
{
	return table__get_inline(table, key, table->key_words);
}

void table__free(struct table *table)
{
	free(table->entries);
	free(table->slots);
	*table = (struct table){ .key_words = table->key_words, .entry_words = table->entry_words };
}
