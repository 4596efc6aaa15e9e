/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of the code addresses that a worker has met. A program has few hot ones. */
#pragma once

#include "util/machine/mapping.h"

struct cached_symbol {
	const struct dso *dso; /* NULL in a free slot */
	u64 address;
	const struct symbol *symbol;
};

struct symbol_cache {
	struct cached_symbol *slots;
	u32 shift; /* from a hash to its first slot */
	u32 room;  /* for how many more */
};

struct symbol_cache symbol_cache__new(void);
void symbol_cache__free(struct symbol_cache *cache);

static inline const struct cached_symbol *symbol_cache__home(const struct symbol_cache *cache,
							     const struct dso *dso, u64 address)
{
	return &cache->slots[((uintptr_t)dso * 64 + address) * 0x9e3779b97f4a7c15 >> cache->shift];
}

const struct symbol *symbol_cache__search(struct symbol_cache *cache, struct dso *dso, u64 address);

static inline void symbol_cache__prefetch(const struct symbol_cache *cache,
					  const struct mapping *mapping, u64 ip)
{
	if (mapping)
		__builtin_prefetch(
			symbol_cache__home(cache, mapping->dso, mapping__dso_address(mapping, ip)));
}

/* `mapping` holds `ip`, or is NULL. */
static inline const struct symbol *symbol_cache__find(struct symbol_cache *cache,
						      const struct mapping *mapping, u64 ip)
{
	const struct cached_symbol *home;
	u64 address;

	if (unlikely(!mapping))
		return NULL;
	address = mapping__dso_address(mapping, ip);
	home = symbol_cache__home(cache, mapping->dso, address);
	if (likely(home->address == address && home->dso == mapping->dso))
		return home->symbol;
	return symbol_cache__search(cache, mapping->dso, address);
}
