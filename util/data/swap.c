// SPDX-License-Identifier: GPL-2.0
#include "util/data/swap.h"

#include "util/data/attr.h"
#include "util/data/byte-order.h"
#include "util/data/resync.h"

#define WORD sizeof(u64)
#define LONGEST_TRAILER (6 * WORD)

typedef void swap_rest_fn(u8 *at, const u8 *end);

static void swap_attr_and_ids(u8 *at, const u8 *end)
{
	struct bytes body = { .at = at, .left = end - at, .swapped = true };
	size_t size = min_u64(attr__read(body).size ?: PERF_ATTR_SIZE_VER0, body.left);

	attr__swap(at, size);
	swap_words(at + size, end);
}

static void swap_threads(u8 *at, const u8 *end)
{
	const ptrdiff_t size = sizeof(struct perf_record_thread_map_entry);

	for (; end - at >= size; at += size)
		swap_words(at, at + WORD);
}

static void swap_each(u8 *at, const u8 *end, const char *width)
{
	while (end - at >= *width - '0')
		at = swap_members(at, end, width);
}

static void swap_cpu_map(u8 *at, const u8 *end)
{
	struct bytes map = { .at = at, .left = end - at, .swapped = true };
	u16 type = bytes__u16(&map), long_size = (bytes__u16(&map), bytes__u16(&map));

	if (type == PERF_CPU_MAP__RANGE_CPUS)
		swap_members(at, end, "21122");
	else if (type != PERF_CPU_MAP__MASK)
		swap_each(at, end, "2");
	else if (long_size == sizeof(u32))
		swap_each(swap_members(at, end, "222"), end, "4");
	else
		swap_words(swap_members(at, end, "2224"), end);
}

static void swap_update(u8 *at, const u8 *end)
{
	u8 *value = swap_members(at, end, "88");
	u64 kind = value > at ? load_u64(at) : PERF_EVENT_UPDATE__NAME;

	if (kind == PERF_EVENT_UPDATE__SCALE)
		swap_members(value, end, "8");
	else if (kind == PERF_EVENT_UPDATE__CPUS)
		swap_cpu_map(value, end);
}

static const struct body {
	const char *widths;
	swap_rest_fn *swap_rest;
} bodies[] = {
	[PERF_RECORD_MMAP] = { "44888", NULL },
	[PERF_RECORD_LOST] = { "88", NULL },
	[PERF_RECORD_COMM] = { "44", NULL },
	[PERF_RECORD_EXIT] = { "44448", NULL },
	[PERF_RECORD_THROTTLE] = { "888", NULL },
	[PERF_RECORD_UNTHROTTLE] = { "888", NULL },
	[PERF_RECORD_FORK] = { "44448", NULL },
	[PERF_RECORD_READ] = { "44", swap_words },
	[PERF_RECORD_MMAP2] = { "44888448844", NULL },
	[PERF_RECORD_AUX] = { "888", NULL },
	[PERF_RECORD_ITRACE_START] = { "44", NULL },
	[PERF_RECORD_LOST_SAMPLES] = { "8", NULL },
	[PERF_RECORD_SWITCH_CPU_WIDE] = { "44", NULL },
	[PERF_RECORD_NAMESPACES] = { "44", swap_words },
	[PERF_RECORD_KSYMBOL] = { "8422", NULL },
	[PERF_RECORD_BPF_EVENT] = { "224", NULL },
	[PERF_RECORD_CGROUP] = { "8", NULL },
	[PERF_RECORD_TEXT_POKE] = { "822", NULL },
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = { "8", NULL },
	[RECORD_CALLCHAIN_DEFERRED] = { "", swap_words },
	[PERF_RECORD_HEADER_ATTR] = { "", swap_attr_and_ids },
	[PERF_RECORD_HEADER_TRACING_DATA] = { "4", NULL },
	[PERF_RECORD_HEADER_BUILD_ID] = { "4", NULL },
	[PERF_RECORD_ID_INDEX] = { "", swap_words },
	[PERF_RECORD_AUXTRACE_INFO] = { "44", swap_words },
	[PERF_RECORD_AUXTRACE] = { "888444", NULL },
	[PERF_RECORD_AUXTRACE_ERROR] = { "44444488", NULL },
	[PERF_RECORD_THREAD_MAP] = { "8", swap_threads },
	[PERF_RECORD_CPU_MAP] = { "", swap_cpu_map },
	[PERF_RECORD_STAT_CONFIG] = { "", swap_words },
	[PERF_RECORD_STAT] = { "844", swap_words },
	[PERF_RECORD_STAT_ROUND] = { "", swap_words },
	[PERF_RECORD_EVENT_UPDATE] = { "", swap_update },
	[PERF_RECORD_TIME_CONV] = { "88888", NULL },
	[PERF_RECORD_HEADER_FEATURE] = { "8", NULL },
};

static void swap_body(struct record *record, const u8 *end)
{
	static const struct body mmap2_with_build_id = { "44888"
							 "111111111111111111111111"
							 "44",
							 NULL };
	const struct body *body;
	u8 *rest;

	if (record->type >= ARRAY_SIZE(bodies) || !bodies[record->type].widths)
		return;
	body = &bodies[record->type];
	if (record->type == PERF_RECORD_MMAP2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		body = &mmap2_with_build_id;
	rest = swap_members((u8 *)(record + 1), end, body->widths);
	if (body->swap_rest)
		body->swap_rest(rest, end);
}

/* For two u32 that were swapped as one word. */
static void exchange_halves(u8 *at)
{
	u64 word = load_u64(at);

	word = word << 32 | word >> 32;
	memcpy(at, &word, sizeof(word));
}

/* Returns where the trailer starts. */
static u8 *swap_trailer(struct record *record, const struct event_list *events)
{
	size_t room = record->size - sizeof(*record), size;
	u8 *end = (u8 *)record + record->size, *longest = end - min_u64(room, LONGEST_TRAILER);
	const struct event *event;
	u64 fields;

	/* Only the event knows the trailer's size, and only the trailer names the event. */
	swap_words(longest, end);
	event = event_list__of_record(events, record);
	if (!event && events->all.count)
		event = events->all.at[0];
	size = event ? sample_id__size(&event->attr) : 0;
	size = size <= room ? size : 0;
	swap_words(longest, end - size);

	fields = size ? event->attr.sample_type : 0;
	if (fields & PERF_SAMPLE_TID)
		exchange_halves(end - size);
	if (fields & PERF_SAMPLE_CPU)
		exchange_halves(end - (fields & PERF_SAMPLE_IDENTIFIER ? 2 * WORD : WORD));
	return end - size;
}

static void restore_raw(struct record *record, size_t offset)
{
	u8 *raw = (u8 *)record + offset;
	size_t room = record->size - offset;

	swap_words(raw, raw + WORD);
	swap_members(raw, raw + WORD, "4");
	swap_words(raw + WORD, raw + min_u64(room, align_up(sizeof(u32) + load_u32(raw), WORD)));
}

/* For a part that is a size and that many bytes. */
static void restore_bytes(u8 *part)
{
	swap_words(part + WORD, part + WORD + load_u64(part));
}

static void swap_branch_flags(u8 *stack, const struct perf_event_attr *attr)
{
	static const u8 widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 0 };
	u8 *entry = stack + (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX ? 2 : 1) * WORD;

	for (u64 left = load_u64(stack); left; left--, entry += sizeof(struct perf_branch_entry))
		swap_bit_fields(entry + 2 * WORD, widths);
}

/* Nearly all of a sample is words, so swap it as such and then mend what is not. */
static void swap_sample(struct record *record, const struct event_list *events)
{
	u8 *start = (u8 *)record;
	const struct event *event;
	struct sample_layout layout;

	swap_words(start + sizeof(*record), start + record->size);
	event = event_list__of_record(events, record);
	if (!event || record->size < event->layout.size)
		return;
	layout = event->layout;
	if (layout.field[SAMPLE_PID_TID])
		exchange_halves(start + layout.field[SAMPLE_PID_TID]);
	if (layout.field[SAMPLE_CPU])
		exchange_halves(start + layout.field[SAMPLE_CPU]);
	if (layout.part[SAMPLE_RAW]) {
		struct perf_event_attr before_raw = event->attr;

		before_raw.sample_type &= (PERF_SAMPLE_RAW - 1) | PERF_SAMPLE_IDENTIFIER;
		if (!sample_layout__of_record(&layout, &before_raw, record) ||
		    layout.size == record->size)
			return;
		restore_raw(record, layout.size);
	}
	if (!event->layout.varies || !sample_layout__of_record(&layout, &event->attr, record))
		return;
	if (layout.part[SAMPLE_BRANCH_STACK])
		swap_branch_flags(start + layout.part[SAMPLE_BRANCH_STACK], &event->attr);
	if (layout.part[SAMPLE_STACK_USER])
		restore_bytes(start + layout.part[SAMPLE_STACK_USER]);
	if (layout.part[SAMPLE_AUX])
		restore_bytes(start + layout.part[SAMPLE_AUX]);
}

void record__swap(struct record *record, const struct event_list *events)
{
	*record = record__peek((const u8 *)record, true);
	if (record->type == PERF_RECORD_SAMPLE)
		swap_sample(record, events);
	else if (record->type < PERF_RECORD_USER_TYPE_START)
		swap_body(record, swap_trailer(record, events));
	else
		swap_body(record, (const u8 *)record + record->size);
}
