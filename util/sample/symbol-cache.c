// SPDX-License-Identifier: GPL-2.0
#include "util/sample/symbol-cache.h"

#define FEWEST_SLOT_BITS 10
#define MOST_SLOT_BITS 18
/* A search does not wrap around, and ends after this many slots. */
#define LONGEST_SEARCH 8

static struct symbol_cache with_slot_bits(u32 bits)
{
	return (struct symbol_cache){
		.slots = must_calloc(BIT(bits) + LONGEST_SEARCH, sizeof(struct cached_symbol)),
		.shift = 64 - bits,
		.room = BIT(bits) * 3 / 8,
	};
}

struct symbol_cache symbol_cache__new(void)
{
	return with_slot_bits(FEWEST_SLOT_BITS);
}

void symbol_cache__free(struct symbol_cache *cache)
{
	free(cache->slots);
}

const struct symbol *symbol_cache__search(struct symbol_cache *cache, struct dso *dso, u64 address)
{
	struct cached_symbol *slot;

	/* Starting afresh puts the hot addresses, which come back first, in their home slots. */
	if (!cache->room) {
		symbol_cache__free(cache);
		*cache = with_slot_bits(min_u64(64 - cache->shift + 2, MOST_SLOT_BITS));
	}
	slot = (struct cached_symbol *)symbol_cache__home(cache, dso, address);
	for (int left = LONGEST_SEARCH; slot->dso && --left; slot++)
		if (slot->address == address && slot->dso == dso)
			return slot->symbol;
	cache->room--;
	*slot = (struct cached_symbol){ dso, address, dso__find_symbol(dso, address) };
	return slot->symbol;
}
