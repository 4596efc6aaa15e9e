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
