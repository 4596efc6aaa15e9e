// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/inlined.h"

struct known_holder {
	u64 key;
	bool has_inlines;
};

struct known_address {
	u64 key[2]; /* the holder, and the address */
	struct inlined_calls calls;
};

struct known_symbol {
	const struct symbol *holder;
	const char *name;
	struct symbol *symbol;
};

struct inlined_cache inlined_cache__new(void)
{
	return (struct inlined_cache){ .holders = TABLE_OF(struct known_holder, 1),
				       .addresses = TABLE_OF(struct known_address, 2),
				       .symbols = TABLE_OF(struct known_symbol, 2) };
}

void inlined_cache__free(struct inlined_cache *cache)
{
	table__free(&cache->holders);
	table__free(&cache->addresses);
	table__free(&cache->symbols);
	arena__free(&cache->arena);
}

static const struct symbol *symbol_for(struct inlined_cache *cache, const struct symbol *holder,
				       const char *name)
{
	struct known_symbol *known =
		table__get(&cache->symbols, &(struct known_symbol){ holder, name, NULL });

	if (!known->symbol) {
		known->symbol = arena__alloc(&cache->arena, sizeof(*known->symbol));
		*known->symbol = (struct symbol){ holder->start, holder->size, name, false, true };
	}
	return known->symbol;
}

static struct inlined_calls read_calls(struct inlined_cache *cache, struct dso *dso,
				       const struct symbol *holder, u64 address)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = dso__find_inlines(dso, address, frames, MAX_INLINE_DEPTH);
	struct inlined_call *calls =
		count ? arena__alloc(&cache->arena, count * sizeof(*calls)) : NULL;

	for (size_t i = 0; i < count; i++) {
		bool is_holder = i + 1 == count || inline_frame__is_of(&frames[i], dso, holder);

		calls[i].symbol = is_holder ? holder : symbol_for(cache, holder, frames[i].name);
		calls[i].line = frames[i].line;
	}
	return (struct inlined_calls){ calls, count };
}

/* Functions are far fewer than addresses, so this spares most of the cache misses. */
static bool has_inlines(struct inlined_cache *cache, struct dso *dso, const struct symbol *holder)
{
	u64 key = (u64)holder, hash = hash_words(&key, 1);
	struct known_holder *known = table__probe(&cache->holders, &key, 1, hash);

	if (unlikely(!known)) {
		known = table__insert(&cache->holders, &key, hash);
		known->has_inlines = dso__has_inlines(dso, holder);
	}
	return known->has_inlines;
}

struct inlined_calls inlined_cache__find(struct inlined_cache *cache, struct dso *dso,
					 const struct symbol *holder, u64 address)
{
	u64 key[2] = { (u64)holder, address }, hash = hash_words(key, ARRAY_SIZE(key));
	struct known_address *known;

	if (!has_inlines(cache, dso, holder))
		return (struct inlined_calls){ 0 };
	known = table__probe(&cache->addresses, key, ARRAY_SIZE(key), hash);
	if (unlikely(!known)) {
		known = table__insert(&cache->addresses, key, hash);
		known->calls = read_calls(cache, dso, holder, address);
	}
	return known->calls;
}
