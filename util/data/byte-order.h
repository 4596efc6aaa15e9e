/* SPDX-License-Identifier: GPL-2.0 */
/* Turns values of the other byte order into the host's, in place. */
#pragma once

#include "util/base/types.h"

/*
 * Reverses consecutive members, as far as they fit before `end`. `widths` has one digit for each,
 * its size in bytes. Returns the end of the last one.
 */
u8 *swap_members(u8 *at, const u8 *end, const char *widths);
/* Reverses 64-bit words up to `end`. */
void swap_words(u8 *at, const u8 *end);

/*
 * Compilers lay out bit fields from the high end of a word on big-endian machines, and from the low
 * end on others. Moves the fields of a word whose bytes are swapped already. `widths` ends with 0,
 * and the bits after its last field are fields of one bit.
 */
void swap_bit_fields(u8 *word, const u8 *widths);
