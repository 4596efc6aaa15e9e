/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a sample record, and of the trailer that other kernel records carry. */
#pragma once

#include "util/data/record.h"

/* A field of fixed size. Its value is 0 where the event does not sample it. */
enum sample_field {
	SAMPLE_ID,
	SAMPLE_IP,
	SAMPLE_PID_TID, /* two u32 */
	SAMPLE_TIME,
	SAMPLE_ADDR,
	SAMPLE_STREAM_ID,
	SAMPLE_CPU, /* a u32, and padding */
	SAMPLE_PERIOD,
	/* The parts of varying size lie here. */
	SAMPLE_WEIGHT, /* union perf_sample_weight */
	SAMPLE_DATA_SRC,
	SAMPLE_TRANSACTION,
	/* The interrupted registers lie here. */
	SAMPLE_PHYS_ADDR,
	SAMPLE_CGROUP,
	SAMPLE_DATA_PAGE_SIZE,
	SAMPLE_CODE_PAGE_SIZE,
	NR_SAMPLE_FIELDS
};

/* A part of varying size. Each starts with its count, size or ABI word, as in perf_event.h. */
enum sample_part {
	SAMPLE_READ,
	SAMPLE_CALLCHAIN,
	SAMPLE_RAW,
	SAMPLE_BRANCH_STACK,
	SAMPLE_REGS_USER,
	SAMPLE_STACK_USER,
	SAMPLE_REGS_INTR,
	SAMPLE_AUX,
	NR_SAMPLE_PARTS
};

/* Offsets from the start of a record; 0 for what it lacks. */
struct sample_layout {
	u16 field[NR_SAMPLE_FIELDS];
	u16 part[NR_SAMPLE_PARTS];
	u16 size;
	bool varies; /* from one sample to the next, after SAMPLE_PERIOD */
};

/* The layout of the event's samples. If it varies, this is that of the shortest possible one. */
void sample_layout__of_attr(struct sample_layout *layout, const struct perf_event_attr *attr);

/* The layout of one sample. False if a part runs past the end of the record. */
bool sample_layout__of_record(struct sample_layout *layout, const struct perf_event_attr *attr,
			      const struct record *record);

static inline u64 sample__field(const struct record *record, const struct sample_layout *layout,
				enum sample_field field)
{
	return layout->field[field] ? load_u64((const u8 *)record + layout->field[field]) : 0;
}

/* NULL if the sample lacks the part. */
static inline const void *sample__part(const struct record *record,
				       const struct sample_layout *layout, enum sample_part part)
{
	return layout->part[part] ? (const u8 *)record + layout->part[part] : NULL;
}

/* Who and when, for any kernel record. What the event does not sample is -1, or 0 for time and id.
 */
struct sample_id {
	s32 pid;
	s32 tid;
	s32 cpu;
	u64 time;
	u64 id;
};

/* The size of the trailer on the event's records other than samples. */
size_t sample_id__size(const struct perf_event_attr *attr);
struct sample_id sample_id__of_trailer(const struct perf_event_attr *attr,
				       const struct record *record);
