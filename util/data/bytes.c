// SPDX-License-Identifier: GPL-2.0
#include "util/data/bytes.h"

#include <byteswap.h>

#include "util/base/memory.h"

const u8 *bytes__take(struct bytes *bytes, u64 size)
{
	const u8 *start = bytes->at;

	if (bytes->failed || !start || size > bytes->left) {
		bytes->failed = true;
		bytes->left = 0;
		return NULL;
	}
	bytes->at += size;
	bytes->left -= size;
	return start;
}

struct bytes bytes__split(struct bytes *bytes, u64 size)
{
	const u8 *start = bytes__take(bytes, size);

	return (struct bytes){ start, start ? size : 0, bytes->swapped, !start };
}

u16 bytes__u16(struct bytes *bytes)
{
	const u8 *at = bytes__take(bytes, sizeof(u16));
	u16 value = at ? load_u16(at) : 0;

	return bytes->swapped ? bswap_16(value) : value;
}

u32 bytes__u32(struct bytes *bytes)
{
	const u8 *at = bytes__take(bytes, sizeof(u32));
	u32 value = at ? load_u32(at) : 0;

	return bytes->swapped ? bswap_32(value) : value;
}

u64 bytes__u64(struct bytes *bytes)
{
	const u8 *at = bytes__take(bytes, sizeof(u64));
	u64 value = at ? load_u64(at) : 0;

	return bytes->swapped ? bswap_64(value) : value;
}

u32 bytes__count(struct bytes *bytes, size_t least_size)
{
	u32 count = bytes__u32(bytes);

	if (count <= bytes->left / least_size)
		return count;
	bytes__take(bytes, UINT64_MAX);
	return 0;
}

struct substring bytes__string(struct bytes *bytes)
{
	u32 size = bytes__u32(bytes);
	const char *start = (const char *)bytes__take(bytes, size);

	if (!start)
		return (struct substring){ "", 0 };
	return (struct substring){ start, strnlen(start, min_u64(size, MAX_STRING_LENGTH)) };
}

char *bytes__strdup(struct bytes *bytes)
{
	struct substring string = bytes__string(bytes);

	return must_strndup(string.start, string.length);
}
