/* SPDX-License-Identifier: GPL-2.0 */
/* A growing array of any type. It starts as { 0 }, and growth moves the elements. */
#pragma once

#include <stdlib.h>

#include "util/base/memory.h"

#define VEC(type)                 \
	struct {                  \
		typeof(type) *at; \
		size_t count;     \
		size_t capacity;  \
	}

static inline RETURNS_MEMORY void *vec__grown(void *at, size_t *capacity, size_t wanted,
					      size_t size)
{
	if (likely(at && wanted <= *capacity))
		return at;
	*capacity = max_u64(wanted, max_u64(4, 2 * *capacity));
	return must_realloc(at, *capacity, size);
}

/* Makes room for `extra` more elements. */
#define vec__reserve(vec, extra)                                                     \
	((vec)->at = vec__grown((vec)->at, &(vec)->capacity, (vec)->count + (extra), \
				sizeof(*(vec)->at)))

/* Appends a value, which may be a compound literal. */
#define vec__push(vec, ...)                                 \
	do {                                                \
		typeof(*(vec)->at) pushed_ = (__VA_ARGS__); \
                                                            \
		vec__reserve(vec, 1);                       \
		(vec)->at[(vec)->count++] = pushed_;        \
	} while (0)

#define vec__last(vec) ((vec)->at[(vec)->count - 1])

/* Declares `item` as a pointer to each element in turn. */
#define vec__each(item, vec) \
	for (__auto_type(item) = (vec)->at; (item) && (item) < (vec)->at + (vec)->count; (item)++)

#define vec__sort(vec, compare) \
	((vec)->count ? qsort((vec)->at, (vec)->count, sizeof(*(vec)->at), compare) : (void)0)

#define vec__free(vec) (free((vec)->at), (vec)->at = NULL, (vec)->count = (vec)->capacity = 0)
