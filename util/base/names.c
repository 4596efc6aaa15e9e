// SPDX-License-Identifier: GPL-2.0
#include "util/base/names.h"

struct name {
	u64 hash;
	const char *string;
};

static u64 hash_bytes(const char *bytes, size_t length)
{
	u64 hash = length;
	u64 tail = 0;

	for (; length >= sizeof(u64); bytes += sizeof(u64), length -= sizeof(u64))
		hash = hash_word(hash, load_u64(bytes));
	memcpy(&tail, bytes, length);
	return hash_word(hash, tail);
}

const char *names__intern(struct names *names, const char *string, size_t most)
{
	size_t length = strnlen(string, most);

	if (!names->by_hash.key_words)
		names->by_hash = TABLE_OF(struct name, 1);

	/* Strings whose hashes collide take the following keys. */
	for (u64 hash = hash_bytes(string, length);; hash++) {
		struct name *name = table__get(&names->by_hash, &hash);

		if (!name->string)
			name->string = arena__string(&names->arena, string, length);
		if (!strncmp(name->string, string, length) && !name->string[length])
			return name->string;
	}
}

void names__free(struct names *names)
{
	table__free(&names->by_hash);
	arena__free(&names->arena);
}
