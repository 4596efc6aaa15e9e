// SPDX-License-Identifier: GPL-2.0
#include "util/ui/text-cache.h"

#define MAX_CACHED_BYTES (4 * MIB)

void text_cache__keep(struct text_cache *cache, struct text_key key, const struct text *out,
		      size_t start)
{
	size_t length = out->length - start;
	struct cached_text *entry;

	if (cache->texts.length + cache->entries.count * sizeof(*entry) > MAX_CACHED_BYTES)
		text_cache__free(cache);
	if (!cache->entries.count)
		cache->entries = TABLE_OF(struct cached_text, ARRAY_SIZE(key.word));
	entry = table__get(&cache->entries, &key);
	entry->start = cache->texts.length;
	entry->length = length;
	text__append(&cache->texts, out->data + start, length);
	text__room(&cache->texts, TEXT_CACHE_STRIDE);
}

void text_cache__free(struct text_cache *cache)
{
	table__free(&cache->entries);
	text__free(&cache->texts);
}
