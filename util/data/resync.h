/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where records end and start, in bytes that may be damaged or in the other byte order. */
#pragma once

#include "util/data/record.h"

/* The header at `data`, in host byte order. */
struct record record__peek(const u8 *data, bool swapped);

/*
 * The bytes that the record at `data` takes with its payload, or 0 if no record can start so. More
 * than `size` if it is not all there.
 */
u64 record__measure(const u8 *data, size_t size, bool swapped);

/* After damage: the offset of the first run of believable records, or `size` if there is none. */
size_t records__resync(const u8 *data, size_t size, bool swapped);
