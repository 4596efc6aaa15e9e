/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where records end and start, in bytes that may be damaged or in the other byte order. */
#pragma once

#include "util/data/event.h"

/* The header at `data`, in host byte order. */
struct record record__peek(const u8 *data, bool swapped);

/*
 * The bytes that the record at `data` takes with its payload, or 0 if no record can start so. More
 * than `size` if it is not all there.
 */
u64 record__measure(const u8 *data, size_t size, bool swapped);

/* Bytes that hold records somewhere. */
struct haystack {
	const u8 *data;
	size_t size;
	bool swapped;
	const struct event_list *events; /* to check records against; NULL if swapped */
};

/* The first offset, from `from` and below `limit`, that begins believable records; else `limit`. */
size_t haystack__find_record(const struct haystack *haystack, size_t from, size_t limit);

/* The same in all of the bytes, and without events. */
size_t records__resync(const u8 *data, size_t size, bool swapped);
