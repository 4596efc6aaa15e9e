/* SPDX-License-Identifier: GPL-2.0 */
/* What a sample's data_src says: in perf's words, and as a class for analyses. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/text.h"

/* In the order that `script` shows them. */
enum data_src_part {
	DATA_SRC_OP,
	DATA_SRC_LEVEL,
	DATA_SRC_SNOOP,
	DATA_SRC_TLB,
	DATA_SRC_LOCK,
	DATA_SRC_BLOCKED,
	NR_DATA_SRC_PARTS
};

#define DATA_SRC_KEY_BITS 14

/* Two values have the same key for a part exactly if that part prints alike. */
u32 data_src__key(u64 data_src, enum data_src_part part);
void data_src__print_key(u32 key, enum data_src_part part, struct text *out);

static inline void data_src__print(u64 data_src, enum data_src_part part, struct text *out)
{
	data_src__print_key(data_src__key(data_src, part), part, out);
}

/* Every part: "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A". */
void data_src__describe(u64 data_src, struct text *out);

static inline union perf_mem_data_src data_src__bits(u64 data_src)
{
	return (union perf_mem_data_src){ .val = data_src };
}

/* The place that a sample names, whether by level number or by the older level bits. */
enum mem_level {
	MEM_LEVEL_UNKNOWN,
	MEM_LEVEL_L1,
	MEM_LEVEL_LFB,
	MEM_LEVEL_L2,
	MEM_LEVEL_L2_MHB,
	MEM_LEVEL_L3,
	MEM_LEVEL_L4,
	MEM_LEVEL_ANY_CACHE,
	MEM_LEVEL_MEMORY_SIDE_CACHE,
	MEM_LEVEL_RAM,
	MEM_LEVEL_PMEM,
	MEM_LEVEL_CXL,
	MEM_LEVEL_IO,
	MEM_LEVEL_UNCACHED,
	NR_MEM_LEVELS
};

struct mem_access {
	enum mem_level level;
	bool missed; /* the data was not at `level`, and came from somewhere beyond it */
	bool remote;
	bool load;
	bool store;
	bool hitm; /* another cache held the line modified */
	bool peer;
	bool locked;
	bool tlb_missed;
};

struct mem_access data_src__access(u64 data_src);
const char *mem_level__name(enum mem_level level);

/* Of an enum precision. */
const char *precision__name(u64 precision);
/* "4K", "2M", "1024M" as in perf, or "N/A" for 0. */
void page_size__print(u64 size, struct text *out);
