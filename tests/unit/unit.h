/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka, with the headers that it expects before it, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>

#include "util/base/types.h"

#include <cmocka.h>

/* xorshift64. The seed is not 0. */
static inline u64 next_random(u64 *seed)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed;
}
