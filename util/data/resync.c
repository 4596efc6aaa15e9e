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

static bool is_known_type(u32 type)
{
	return type - 1 < RECORD_CALLCHAIN_DEFERRED ||
	       (type >= PERF_RECORD_USER_TYPE_START && type <= RECORD_COMPRESSED2);
}

static bool is_exact_sample(const struct event_list *events, const struct record *record)
{
	const struct event *event = event_list__of_record(events, record);
	struct sample_layout layout;

	return event && sample_layout__of_record(&layout, &event->attr, record) &&
	       layout.size == record->size;
}

/* Where the bytes end within the run, it takes fewer records. */
static bool starts_run(const struct haystack *haystack, size_t offset)
{
	for (int seen = 0; seen < CONVINCING_RUN; seen++) {
		const u8 *data = haystack->data + offset;
		size_t left = haystack->size - offset;
		struct record header;
		u64 extent;

		if (left < sizeof(header))
			return seen;
		header = record__peek(data, haystack->swapped);
		if (!is_known_type(header.type))
			return false;
		extent = record__measure(data, left, haystack->swapped);
		if (!extent || extent > left)
			return extent && seen > (header.size > left);
		if (header.type == PERF_RECORD_SAMPLE && haystack->events)
			return is_exact_sample(haystack->events, (const struct record *)data);
		if (header.type < PERF_RECORD_USER_TYPE_START && haystack->events &&
		    !event_list__of_record(haystack->events, (const struct record *)data))
			return false;
		offset += extent;
	}
	return true;
}

size_t haystack__find_record(const struct haystack *haystack, size_t from, size_t limit)
{
	for (size_t at = from; at < limit && at + sizeof(struct record) <= haystack->size; at++)
		if (is_known_type(record__peek(haystack->data + at, haystack->swapped).type) &&
		    starts_run(haystack, at))
			return at;
	return limit;
}

size_t records__resync(const u8 *data, size_t size, bool swapped)
{
	return haystack__find_record(&(struct haystack){ data, size, swapped, NULL }, 0, size);
}
