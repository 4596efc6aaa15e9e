// SPDX-License-Identifier: GPL-2.0
#include "util/data/attr.h"

#include "util/data/byte-order.h"

void attr__swap(void *attr, size_t size)
{
	/* Only precise_ip is wider than a bit. */
	static const u8 flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };
	u8 *start = attr;

	swap_members(start, start + size, "448888844888844842244888");
	if (size >= ATTR_FLAGS_OFFSET + sizeof(u64))
		swap_bit_fields(start + ATTR_FLAGS_OFFSET, flag_widths);
}

struct perf_event_attr attr__read(struct bytes bytes)
{
	struct perf_event_attr stored = { 0 };
	size_t size = min_u64(bytes.left, sizeof(stored));

	if (size)
		memcpy(&stored, bytes.at, size);
	if (bytes.swapped)
		attr__swap(&stored, size);
	size = max_u64(PERF_ATTR_SIZE_VER0, min_u64(stored.size, size));
	memset((u8 *)&stored + size, 0, sizeof(stored) - size);
	return stored;
}

int event_list__add_stored(struct event_list *events, struct bytes attr, struct bytes ids,
			   struct error *err)
{
	struct perf_event_attr stored = attr__read(attr);
	struct event *event;

	if (events->all.count >= MAX_EVENTS)
		return error__set(err, "it has more events than the limit of %d", MAX_EVENTS);
	event = event_list__add(events, &stored);
	while (ids.left >= sizeof(u64))
		event_list__add_id(events, event, bytes__u64(&ids));
	return 0;
}
