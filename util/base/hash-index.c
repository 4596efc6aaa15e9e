// SPDX-License-Identifier: GPL-2.0
#include "util/base/hash-index.h"

#include <stdlib.h>

#include "util/base/huge.h"

#define LEAST_SLOTS 16
#define SLOTS_PER_ENTRY 2

struct hash_index hash_index__new(size_t expected)
{
	int bits = 64 - __builtin_clzl(max_u64(LEAST_SLOTS, expected * SLOTS_PER_ENTRY) - 1);
	struct hash_index index = { .mask = BIT(bits) - 1, .shift = 32 - bits };

	if (bits > 32)
		out_of_memory();
	index.slots = must_malloc_huge(BIT(bits) * sizeof(u64));
	memset(index.slots, 0, BIT(bits) * sizeof(u64));
	return index;
}

void hash_index__free(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){ 0 };
}

static void hash_index__link(struct hash_index *index, u64 slot)
{
	u32 at = hash_index__start(index, slot >> 32);

	while (index->slots[at])
		at = (at + 1) & index->mask;
	index->slots[at] = slot;
	index->count++;
}

void hash_index__add(struct hash_index *index, u32 hash, u32 id)
{
	if (unlikely(index->count > index->mask / SLOTS_PER_ENTRY)) {
		struct hash_index grown = hash_index__new(2UL * index->count);

		for (size_t i = 0; i <= index->mask; i++)
			if (index->slots[i])
				hash_index__link(&grown, index->slots[i]);
		hash_index__free(index);
		*index = grown;
	}
	hash_index__link(index, (u64)hash << 32 | id);
}
