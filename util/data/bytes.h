/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes values in turn from bytes that may be too few or in the other byte order. Once something
 * does not fit, `failed` stays set and every value is 0 or empty, so one check at the end will do.
 */
#pragma once

#include "util/base/types.h"

/* A longer string, such as a huge argument of the recorded command, is cut. */
#define MAX_STRING_LENGTH (128 * KIB)

struct bytes {
	const u8 *at;
	size_t left;
	bool swapped;
	bool failed;
};

/* Not NUL-terminated. */
struct substring {
	const char *start;
	int length;
};

/* NULL if fewer are left. */
const u8 *bytes__take(struct bytes *bytes, u64 size);
/* The next `size` bytes, to be read on their own. */
struct bytes bytes__split(struct bytes *bytes, u64 size);
u16 bytes__u16(struct bytes *bytes);
u32 bytes__u32(struct bytes *bytes);
u64 bytes__u64(struct bytes *bytes);
/* A u32 that counts items of at least `least_size` bytes each, which must fit. */
u32 bytes__count(struct bytes *bytes, size_t least_size);
/* A u32 size, then that many bytes of text and padding. */
struct substring bytes__string(struct bytes *bytes);
/* The same as a C string, to be freed. */
char *bytes__strdup(struct bytes *bytes);
