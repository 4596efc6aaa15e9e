/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded random numbers. */
#pragma once

#include "util/base/types.h"

/* xorshift64. The seed is not 0. */
static inline u64 next_random(u64 *seed)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed;
}
