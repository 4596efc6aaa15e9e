// SPDX-License-Identifier: GPL-2.0
#include "util/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base/error.h"

#define ARENA_FIRST_BLOCK KIB
#define ARENA_LARGEST_BLOCK (256 * KIB)

struct arena_block {
	struct arena_block *next;
	size_t size;
	char bytes[];
};

void out_of_memory(void)
{
	fputs("memperf: out of memory\n"
	      "  Raise the limit, or try fewer --jobs, fewer sort keys or a filter.\n",
	      stderr);
	_exit(EXIT_FAILED);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *must_malloc(size_t size)
{
	return checked(malloc(size ?: 1));
}

void *must_calloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *must_realloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ?: 1, size ?: 1));
}

void *must_memdup(const void *bytes, size_t size)
{
	void *copy = must_malloc(size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *must_strdup(const char *string)
{
	return checked(strdup(string));
}

char *must_strndup(const char *string, size_t most)
{
	return checked(strndup(string, most));
}

char *must_asprintf(const char *format, ...)
{
	va_list args;
	char *string;
	int length;

	va_start(args, format);
	length = vasprintf(&string, format, args);
	va_end(args);
	return checked(length < 0 ? NULL : string);
}

static void arena__add_block(struct arena *arena, size_t at_least)
{
	size_t size = arena->blocks ? 2 * arena->blocks->size : ARENA_FIRST_BLOCK;
	struct arena_block *block;

	size = max_u64(min_u64(size, ARENA_LARGEST_BLOCK), at_least);
	block = must_calloc(1, sizeof(*block) + size);
	block->next = arena->blocks;
	block->size = size;
	*arena = (struct arena){ .blocks = block, .next = block->bytes, .left = size };
}

void *arena__alloc(struct arena *arena, size_t size)
{
	void *memory;

	size = align_up(size ?: 1, sizeof(u64));
	if (size > arena->left)
		arena__add_block(arena, size);
	memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

char *arena__string(struct arena *arena, const char *string, size_t length)
{
	return memcpy(arena__alloc(arena, length + 1), string, length);
}

void arena__free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
