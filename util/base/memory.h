/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation that does not return on failure. Running out of memory is the one error that does
 * not travel up: nothing can be done about it but say so and exit.
 */
#pragma once

#include "util/base/types.h"

#define RETURNS_MEMORY __attribute__((returns_nonnull, warn_unused_result))

__attribute__((noreturn)) void out_of_memory(void);

RETURNS_MEMORY void *must_malloc(size_t size);
RETURNS_MEMORY void *must_calloc(size_t count, size_t size);
RETURNS_MEMORY void *must_realloc(void *old, size_t count, size_t size);
RETURNS_MEMORY void *must_memdup(const void *bytes, size_t size);
RETURNS_MEMORY char *must_strdup(const char *string);
RETURNS_MEMORY char *must_strndup(const char *string, size_t most);
RETURNS_MEMORY PRINTF_LIKE(1) char *must_asprintf(const char *format, ...);

/* Zeroed allocations that keep their addresses and are freed together. Starts as { 0 }. */
struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

RETURNS_MEMORY void *arena__alloc(struct arena *arena, size_t size);
/* Copies `length` bytes and a terminating NUL. */
RETURNS_MEMORY char *arena__string(struct arena *arena, const char *string, size_t length);
void arena__free(struct arena *arena);
