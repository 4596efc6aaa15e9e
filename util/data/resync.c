// SPDX-License-Identifier: GPL-2.0
#include "util/data/resync.h"

#include <byteswap.h>

#include "util/data/byte-order.h"

/* One plausible header turns up in other data by chance. Three that lead to each other do not. */
#define CONVINCING_RUN 3

struct record record__peek(const u8 *data, bool swapped)
{
	struct record header;

	memcpy(&header, data, sizeof(header));
	if (!swapped)
		return header;
	return (struct record){ bswap_32(header.type), bswap_16(header.misc),
				bswap_16(header.size) };
}

u64 record__measure(const u8 *data, size_t size, bool swapped)
{
	struct {
		struct record header;
		u8 first_member[sizeof(u64)];
	} start = { 0 };

	if (size < sizeof(start.header))
		return sizeof(start.header);
	start.header = record__peek(data, swapped);
	if (!record__is_plausible(&start.header))
		return 0;
	if (start.header.size > size || start.header.type < PERF_RECORD_USER_TYPE_START)
		return start.header.size;
	memcpy(start.first_member, data + sizeof(start.header),
	       min_u64(start.header.size, sizeof(start)) - sizeof(start.header));
	if (swapped)
		swap_members(start.first_member, (const u8 *)(&start + 1),
			     start.header.type == PERF_RECORD_AUXTRACE ? "8" : "4");
	return record__extent(&start.header);
}

static bool starts_run(const u8 *data, size_t size, bool swapped)
{
	for (int count = 0; count < CONVINCING_RUN && size; count++) {
		u64 extent = record__measure(data, size, swapped);

		if (!extent || extent > size)
			return extent && count;
		data += extent;
		size -= extent;
	}
	return true;
}

/* Every type fits one byte. This rules out nearly every offset, and quickly. */
static bool may_be_type(const u8 *data, size_t size, bool swapped)
{
	u32 type = size >= sizeof(type) ? load_u32(data) : 0;

	return (u32)((swapped ? bswap_32(type) : type) - 1) < UINT8_MAX;
}

size_t records__resync(const u8 *data, size_t size, bool swapped)
{
	size_t offset = 0;

	while (offset < size && !(may_be_type(data + offset, size - offset, swapped) &&
				  starts_run(data + offset, size - offset, swapped)))
		offset++;
	return offset;
}
