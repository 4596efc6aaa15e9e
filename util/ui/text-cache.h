/* SPDX-License-Identifier: GPL-2.0 */
/* Text that is made once and appended many times. Not thread-safe. */
#pragma once

#include "util/base/table.h"
#include "util/base/text.h"

#define TEXT_CACHE_STRIDE 64

struct text_key {
	u64 word[2];
};

/* The top byte of an address tells nothing, which makes room for a `variant` below 256. */
static inline struct text_key text_key__of(const void *object, u64 variant, u64 number)
{
	return (struct text_key){ { (u64)object << 8 | variant, number } };
}

struct cached_text {
	struct text_key key;
	u32 start;
	u32 length;
};

/* Starts as { 0 }. When it has grown large it starts over. */
struct text_cache {
	struct table entries;
	struct text texts;
};

/* Both sides have TEXT_CACHE_STRIDE bytes of room past the end, so whole vectors are copied. */
static ALWAYS_INLINE void text__append_padded(struct text *out, const char *from, size_t length)
{
	char *to = text__room(out, length + TEXT_CACHE_STRIDE);

	out->length += length;
	memcpy(to, from, TEXT_CACHE_STRIDE);
	for (size_t done = TEXT_CACHE_STRIDE; done < length; done += TEXT_CACHE_STRIDE)
		memcpy(to + done, from + done, TEXT_CACHE_STRIDE);
}

/* Appends the text for the key, if that is known. */
static ALWAYS_INLINE bool text_cache__append(const struct text_cache *cache, struct text_key key,
					     struct text *out)
{
	const struct cached_text *entry =
		table__probe(&cache->entries, key.word, ARRAY_SIZE(key.word),
			     hash_words(key.word, ARRAY_SIZE(key.word)));

	if (likely(entry))
		text__append_padded(out, cache->texts.data + entry->start, entry->length);
	return entry;
}

/* Keeps, for a key that is not known, what was appended to `out` since `start`. */
void text_cache__keep(struct text_cache *cache, struct text_key key, const struct text *out,
		      size_t start);
void text_cache__free(struct text_cache *cache);
