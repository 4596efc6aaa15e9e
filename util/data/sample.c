// SPDX-License-Identifier: GPL-2.0
#include "util/data/sample.h"

#define WORD sizeof(u64)

/* One walk serves both layouts: without a record, every count reads as zero. */
struct walk {
	struct sample_layout *layout;
	const struct perf_event_attr *attr;
	const u8 *record;
	u64 size;
	u64 at; /* past `size` once something did not fit */
};

static u64 peek(const struct walk *walk)
{
	return walk->record && walk->at + WORD <= walk->size ? load_u64(walk->record + walk->at)
							     : 0;
}

static void skip(struct walk *walk, u64 count, u64 each)
{
	walk->at += min_u64(count, UINT16_MAX + 1) * each;
}

static u64 take(struct walk *walk)
{
	u64 word = peek(walk);

	skip(walk, 1, WORD);
	return word;
}

static void place_field(struct walk *walk, enum sample_field field, u64 sample_type)
{
	if (!(walk->attr->sample_type & sample_type))
		return;
	walk->layout->field[field] = walk->at;
	skip(walk, 1, WORD);
}

static bool place_part(struct walk *walk, enum sample_part part, u64 sample_type)
{
	if (!(walk->attr->sample_type & sample_type))
		return false;
	walk->layout->part[part] = walk->at;
	walk->layout->varies = true;
	return true;
}

static void skip_counters(struct walk *walk)
{
	u64 format = walk->attr->read_format;
	u64 nr_times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		       !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	u64 words_each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	skip(walk, format & PERF_FORMAT_GROUP ? take(walk) : 1, words_each * WORD);
	skip(walk, nr_times, WORD);
}

static void skip_raw(struct walk *walk)
{
	u32 size = walk->record && walk->at + WORD <= walk->size ? load_u32(walk->record + walk->at)
								 : 0;

	skip(walk, align_up(sizeof(u32) + (u64)size, WORD), 1);
}

static void skip_branches(struct walk *walk)
{
	u64 type = walk->attr->branch_sample_type;
	u64 count = take(walk);

	skip(walk, !!(type & PERF_SAMPLE_BRANCH_HW_INDEX), WORD);
	skip(walk, count, sizeof(struct perf_branch_entry));
	if (type & PERF_SAMPLE_BRANCH_COUNTERS)
		skip(walk, count, WORD);
}

static void skip_registers(struct walk *walk, u64 mask)
{
	if (take(walk) != PERF_SAMPLE_REGS_ABI_NONE)
		skip(walk, __builtin_popcountl(mask), WORD);
}

static void skip_stack(struct walk *walk)
{
	u64 size = take(walk);

	skip(walk, size, 1);
	skip(walk, !!size, WORD);
}

static void walk_sample(struct walk *walk)
{
	*walk->layout = (struct sample_layout){ 0 };
	place_field(walk, SAMPLE_ID, PERF_SAMPLE_IDENTIFIER);
	place_field(walk, SAMPLE_IP, PERF_SAMPLE_IP);
	place_field(walk, SAMPLE_PID_TID, PERF_SAMPLE_TID);
	place_field(walk, SAMPLE_TIME, PERF_SAMPLE_TIME);
	place_field(walk, SAMPLE_ADDR, PERF_SAMPLE_ADDR);
	if (walk->layout->field[SAMPLE_ID])
		skip(walk, !!(walk->attr->sample_type & PERF_SAMPLE_ID), WORD);
	else
		place_field(walk, SAMPLE_ID, PERF_SAMPLE_ID);
	place_field(walk, SAMPLE_STREAM_ID, PERF_SAMPLE_STREAM_ID);
	place_field(walk, SAMPLE_CPU, PERF_SAMPLE_CPU);
	place_field(walk, SAMPLE_PERIOD, PERF_SAMPLE_PERIOD);
	if (place_part(walk, SAMPLE_READ, PERF_SAMPLE_READ))
		skip_counters(walk);
	if (place_part(walk, SAMPLE_CALLCHAIN, PERF_SAMPLE_CALLCHAIN))
		skip(walk, take(walk), WORD);
	if (place_part(walk, SAMPLE_RAW, PERF_SAMPLE_RAW))
		skip_raw(walk);
	if (place_part(walk, SAMPLE_BRANCH_STACK, PERF_SAMPLE_BRANCH_STACK))
		skip_branches(walk);
	if (place_part(walk, SAMPLE_REGS_USER, PERF_SAMPLE_REGS_USER))
		skip_registers(walk, walk->attr->sample_regs_user);
	if (place_part(walk, SAMPLE_STACK_USER, PERF_SAMPLE_STACK_USER))
		skip_stack(walk);
	place_field(walk, SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_TYPE);
	place_field(walk, SAMPLE_DATA_SRC, PERF_SAMPLE_DATA_SRC);
	place_field(walk, SAMPLE_TRANSACTION, PERF_SAMPLE_TRANSACTION);
	if (place_part(walk, SAMPLE_REGS_INTR, PERF_SAMPLE_REGS_INTR))
		skip_registers(walk, walk->attr->sample_regs_intr);
	place_field(walk, SAMPLE_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR);
	place_field(walk, SAMPLE_CGROUP, PERF_SAMPLE_CGROUP);
	place_field(walk, SAMPLE_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE);
	place_field(walk, SAMPLE_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE);
	if (place_part(walk, SAMPLE_AUX, PERF_SAMPLE_AUX))
		skip(walk, take(walk), 1);
	walk->layout->size = walk->at;
}

void sample_layout__of_attr(struct sample_layout *layout, const struct perf_event_attr *attr)
{
	walk_sample(&(struct walk){ .layout = layout, .attr = attr, .at = sizeof(struct record) });
}

bool sample_layout__of_record(struct sample_layout *layout, const struct perf_event_attr *attr,
			      const struct record *record)
{
	struct walk walk = { layout, attr, (const u8 *)record, record->size, sizeof(*record) };

	walk_sample(&walk);
	return walk.at <= walk.size;
}

size_t sample_id__size(const struct perf_event_attr *attr)
{
	const u64 fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

	return attr->sample_id_all ? __builtin_popcountl(attr->sample_type & fields) * WORD : 0;
}

/* Returns the field if the trailer has it, and moves past it. */
static const u8 *next_in_trailer(const u8 **at, u64 present)
{
	if (!present)
		return NULL;
	*at += WORD;
	return *at - WORD;
}

struct sample_id sample_id__of_trailer(const struct perf_event_attr *attr,
				       const struct record *record)
{
	struct sample_id id = { .pid = -1, .tid = -1, .cpu = -1 };
	size_t size = sample_id__size(attr);
	const u8 *at, *field;

	if (!size || record->type >= PERF_RECORD_USER_TYPE_START ||
	    record->size < sizeof(*record) + size)
		return id;
	at = (const u8 *)record + record->size - size;
	if ((field = next_in_trailer(&at, attr->sample_type & PERF_SAMPLE_TID))) {
		id.pid = load_u32(field);
		id.tid = load_u32(field + sizeof(u32));
	}
	if ((field = next_in_trailer(&at, attr->sample_type & PERF_SAMPLE_TIME)))
		id.time = load_u64(field);
	if ((field = next_in_trailer(&at, attr->sample_type & PERF_SAMPLE_ID)))
		id.id = load_u64(field);
	next_in_trailer(&at, attr->sample_type & PERF_SAMPLE_STREAM_ID);
	if ((field = next_in_trailer(&at, attr->sample_type & PERF_SAMPLE_CPU)))
		id.cpu = load_u32(field);
	if ((field = next_in_trailer(&at, attr->sample_type & PERF_SAMPLE_IDENTIFIER)))
		id.id = load_u64(field);
	return id;
}
