// SPDX-License-Identifier: GPL-2.0
#include "util/data/byte-order.h"

#include <byteswap.h>

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

u8 *swap_members(u8 *at, const u8 *end, const char *widths)
{
	for (; *widths && *widths - '0' <= end - at; at += *widths++ - '0') {
		for (u8 *low = at, *high = at + (*widths - '1'); low < high; low++, high--) {
			u8 byte = *low;

			*low = *high;
			*high = byte;
		}
	}
	return at;
}

void swap_words(u8 *at, const u8 *end)
{
	for (; end - at >= (ptrdiff_t)sizeof(u64); at += sizeof(u64)) {
		u64 word = bswap_64(load_u64(at));

		memcpy(at, &word, sizeof(word));
	}
}

void swap_bit_fields(u8 *word, const u8 *widths)
{
	u64 theirs = load_u64(word), ours = 0;

	for (unsigned int low = 0; low < 64;) {
		unsigned int width = *widths ? *widths++ : 1, high = 64 - low - width;
		unsigned int from = HOST_IS_LITTLE_ENDIAN ? high : low;

		ours |= (theirs >> from & (BIT(width) - 1)) << (low + high - from);
		low += width;
	}
	memcpy(word, &ours, sizeof(ours));
}
