/* SPDX-License-Identifier: GPL-2.0 */
/* Sorting by an integer key in linear time, for the arrays where qsort would show in a profile. */
#pragma once

#include "util/base/types.h"

struct keyed {
	u64 key;
	u64 value;
};

/* Ascending and stable. */
void sort_keyed(struct keyed *items, size_t count);

/*
 * How many of `count` items, each `size` bytes and in ascending order of the u64 that it begins
 * with, have that at most `key`.
 */
static inline size_t count_up_to(const void *items, size_t count, size_t size, u64 key)
{
	size_t low = 0;

	while (count) {
		size_t half = count / 2;
		bool is_before = load_u64((const u8 *)items + (low + half) * size) <= key;

		low += is_before ? count - half : 0;
		count = half;
	}
	return low;
}

#define vec__count_up_to(vec, key) count_up_to((vec)->at, (vec)->count, sizeof(*(vec)->at), key)
