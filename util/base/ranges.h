/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of numbers written as "0-3,8": CPU lists, pid lists, bit positions. */
#pragma once

#include "util/base/error.h"
#include "util/base/vec.h"

struct range {
	u64 first;
	u64 last; /* included */
};

typedef VEC(struct range) ranges_t;

/* Appends the ranges of `list`, in the order written. */
int ranges__parse(ranges_t *ranges, const char *list, struct error *err);

static inline bool ranges__contain(const ranges_t *ranges, u64 value)
{
	vec__each(range, ranges)
		if (value >= range->first && value <= range->last)
			return true;
	return false;
}
