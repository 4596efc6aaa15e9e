// SPDX-License-Identifier: GPL-2.0
/*
 * Drivers say the same thing in several ways: a level by number, by bit or by both, and "not
 * available" by a bit or by none. Text is made from a key that keeps only what shows, so equal
 * keys and equal texts go together.
 */
#include "util/sample/data-src.h"

#include "util/data/extension.h"

#define UNASSIGNED_LEVEL_NUMBER 7
#define FIRST_LEVEL_BIT 3 /* of mem_lvl, after N/A, hit and miss */

/* A level's key. Its place is a set of level bits, or else a number with `remote` and `hops`. */
union level_key {
	u32 key;
	struct {
		u32 place : 11;
		u32 numbered : 1;
		u32 outcome : 2;
	};
};

enum {
	PLACE_REMOTE = BIT(4),
	PLACE_HOPS_SHIFT = 5
};
enum {
	OUTCOME_UNSAID,
	OUTCOME_HIT,
	OUTCOME_MISS
};

static const char *const level_names[NR_MEM_LEVELS] = {
	[MEM_LEVEL_UNKNOWN] = "N/A",
	[MEM_LEVEL_L1] = "L1",
	[MEM_LEVEL_LFB] = "LFB/MAB",
	[MEM_LEVEL_L2] = "L2",
	[MEM_LEVEL_L2_MHB] = "L2 MHB",
	[MEM_LEVEL_L3] = "L3",
	[MEM_LEVEL_L4] = "L4",
	[MEM_LEVEL_ANY_CACHE] = "Any cache",
	[MEM_LEVEL_MEMORY_SIDE_CACHE] = "Memory-side Cache",
	[MEM_LEVEL_RAM] = "RAM",
	[MEM_LEVEL_PMEM] = "PMEM",
	[MEM_LEVEL_CXL] = "CXL",
	[MEM_LEVEL_IO] = "I/O",
	[MEM_LEVEL_UNCACHED] = "Uncached",
};

static const struct {
	enum mem_level level;
	u16 same_text; /* the level bit that prints alike */
} level_numbers[16] = {

	[PERF_MEM_LVLNUM_L1] = { MEM_LEVEL_L1, PERF_MEM_LVL_L1 },
	[PERF_MEM_LVLNUM_LFB] = { MEM_LEVEL_LFB, PERF_MEM_LVL_LFB },
	[PERF_MEM_LVLNUM_L2] = { MEM_LEVEL_L2, PERF_MEM_LVL_L2 },
	[PERF_MEM_LVLNUM_L2_MHB] = { MEM_LEVEL_L2_MHB, 0 },
	[PERF_MEM_LVLNUM_L3] = { MEM_LEVEL_L3, PERF_MEM_LVL_L3 },
	[PERF_MEM_LVLNUM_L4] = { MEM_LEVEL_L4, 0 },
	[PERF_MEM_LVLNUM_ANY_CACHE] = { MEM_LEVEL_ANY_CACHE, 0 },
	[PERF_MEM_LVLNUM_MSC] = { MEM_LEVEL_MEMORY_SIDE_CACHE, 0 },
	[PERF_MEM_LVLNUM_RAM] = { MEM_LEVEL_RAM, 0 },
	[PERF_MEM_LVLNUM_PMEM] = { MEM_LEVEL_PMEM, 0 },
	[PERF_MEM_LVLNUM_CXL] = { MEM_LEVEL_CXL, 0 },
	[PERF_MEM_LVLNUM_IO] = { MEM_LEVEL_IO, PERF_MEM_LVL_IO },
	[PERF_MEM_LVLNUM_UNC] = { MEM_LEVEL_UNCACHED, PERF_MEM_LVL_UNC },
};

/* These two go by level bit, from FIRST_LEVEL_BIT. */
static const char *const level_bit_names[] = {
	"L1",
	"LFB/MAB",
	"L2",
	"L3",
	"Local RAM",
	"Remote RAM (1 hop)",
	"Remote RAM (2 hops)",
	"Remote Cache (1 hop)",
	"Remote Cache (2 hops)",
	"I/O",
	"Uncached",
};

static const enum mem_level level_bit_levels[] = {
	MEM_LEVEL_L1,	     MEM_LEVEL_LFB, MEM_LEVEL_L2,	MEM_LEVEL_L3,
	MEM_LEVEL_RAM,	     MEM_LEVEL_RAM, MEM_LEVEL_RAM,	MEM_LEVEL_ANY_CACHE,
	MEM_LEVEL_ANY_CACHE, MEM_LEVEL_IO,  MEM_LEVEL_UNCACHED,
};

static u32 level_key(union perf_mem_data_src bits)
{
	union level_key level = { .key = 0 };
	u32 same_text = level_numbers[bits.mem_lvl_num].same_text;

	if (!bits.mem_lvl_num || bits.mem_lvl_num == PERF_MEM_LVLNUM_NA) {
		level.place = bits.mem_lvl >> FIRST_LEVEL_BIT;
	} else if (same_text && !bits.mem_remote && !bits.mem_hops) {
		level.place = same_text >> FIRST_LEVEL_BIT;
	} else {
		level.numbered = true;
		level.place = bits.mem_lvl_num | (bits.mem_remote ? PLACE_REMOTE : 0) |
			      bits.mem_hops << PLACE_HOPS_SHIFT;
	}
	if (!level.place)
		return 0;
	if (bits.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS))
		level.outcome = bits.mem_lvl & PERF_MEM_LVL_HIT ? OUTCOME_HIT : OUTCOME_MISS;
	return level.key;
}

u32 data_src__key(u64 data_src, enum data_src_part part)
{
	union perf_mem_data_src bits = data_src__bits(data_src);

	switch (part) {
	case DATA_SRC_OP:
		return __builtin_ffs(bits.mem_op);
	case DATA_SRC_LEVEL:
		return level_key(bits);
	case DATA_SRC_SNOOP:
		return (bits.mem_snoop | bits.mem_snoopx << 5) ?: PERF_MEM_SNOOP_NA;
	case DATA_SRC_TLB:
		if (bits.mem_dtlb & ~(PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS))
			return bits.mem_dtlb;
		return bits.mem_dtlb | PERF_MEM_TLB_NA;
	case DATA_SRC_LOCK:
		return __builtin_ffs(bits.mem_lock);
	default:
		return bits.mem_blk & PERF_MEM_BLK_NA ? 0 : bits.mem_blk >> 1;
	}
}

static void print_alternatives(u32 set, const char *const *names, struct text *out)
{
	for (; set; set &= set - 1) {
		text__string(out, names[__builtin_ctz(set)]);
		if (set & (set - 1))
			text__string(out, " or ");
	}
}

static void print_numbered_place(u32 place, struct text *out)
{
	static const char *const hops[] = {
		"",
		"core, same node ",
		"node, same socket ",
		"socket, same board ",
		"board ",
		"5 hops ",
		"6 hops ",
		"7 hops ",
	};

	if (place & PLACE_REMOTE)
		text__string(out, "Remote ");
	text__string(out, hops[place >> PLACE_HOPS_SHIFT]);
	if (place % PLACE_REMOTE == UNASSIGNED_LEVEL_NUMBER)
		text__printf(out, "Unknown level %d", UNASSIGNED_LEVEL_NUMBER);
	else
		text__string(out, level_names[level_numbers[place % PLACE_REMOTE].level]);
}

static void print_level(union level_key level, struct text *out)
{
	static const char *const outcomes[] = { " ", " hit", " miss" };

	if (!level.key) {
		text__string(out, "N/A");
		return;
	}
	if (level.numbered)
		print_numbered_place(level.place, out);
	else
		print_alternatives(level.place, level_bit_names, out);
	text__string(out, outcomes[level.outcome]);
}

static void print_tlb(u32 key, struct text *out)
{
	static const char *const places[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };

	print_alternatives(key & ~(PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS), places, out);
	if (key & PERF_MEM_TLB_HIT)
		text__string(out, " hit");
	if (key & PERF_MEM_TLB_MISS)
		text__string(out, " miss");
}

void data_src__print_key(u32 key, enum data_src_part part, struct text *out)
{
	static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
	static const char *const plain[NR_DATA_SRC_PARTS][6] = {
		[DATA_SRC_OP] = { "No", "N/A", "LOAD", "STORE", "PFETCH", "EXEC" },
		[DATA_SRC_LOCK] = { "No", "N/A", "Yes" },
		[DATA_SRC_BLOCKED] = { " N/A", " Data", " Addr", " Data Addr" },
	};

	if (part == DATA_SRC_LEVEL)
		print_level((union level_key){ .key = key }, out);
	else if (part == DATA_SRC_SNOOP)
		print_alternatives(key, snoops, out);
	else if (part == DATA_SRC_TLB)
		print_tlb(key, out);
	else
		text__string(out, plain[part][key]);
}

void data_src__describe(u64 data_src, struct text *out)
{
	static const char *const labels[] = { "|OP ", "|LVL ", "|SNP ", "|TLB ", "|LCK ", "|BLK " };

	for (enum data_src_part part = 0; part < NR_DATA_SRC_PARTS; part++) {
		text__string(out, labels[part]);
		data_src__print(data_src, part, out);
	}
}

struct mem_access data_src__access(u64 data_src)
{
	const u32 remote_bits = PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 |
				PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2;
	union perf_mem_data_src bits = data_src__bits(data_src);
	u32 places = bits.mem_lvl >> FIRST_LEVEL_BIT;
	struct mem_access access = {
		.level = level_numbers[bits.mem_lvl_num].level,
		.missed = (bits.mem_lvl & PERF_MEM_LVL_MISS) && !(bits.mem_lvl & PERF_MEM_LVL_HIT),
		.remote = bits.mem_remote || (bits.mem_lvl & remote_bits),
		.load = bits.mem_op & PERF_MEM_OP_LOAD,
		.store = bits.mem_op & PERF_MEM_OP_STORE,
		.hitm = bits.mem_snoop & PERF_MEM_SNOOP_HITM,
		.peer = bits.mem_snoopx & PERF_MEM_SNOOPX_PEER,
		.locked = bits.mem_lock & PERF_MEM_LOCK_LOCKED,
		.tlb_missed = bits.mem_dtlb & PERF_MEM_TLB_MISS,
	};

	if (access.level == MEM_LEVEL_UNKNOWN && places)
		access.level = level_bit_levels[__builtin_ctz(places)];
	return access;
}

const char *mem_level__name(enum mem_level level)
{
	return level_names[level];
}

const char *precision__name(u64 precision)
{
	static const char *const names[NR_PRECISIONS] = { "N/A", "exact", "next", "unknown",
							  "none" };

	return names[precision < NR_PRECISIONS ? precision : PRECISION_HARDWARE];
}

void page_size__print(u64 size, struct text *out)
{
	const char *unit = "BKMG";

	if (!size) {
		text__string(out, "N/A");
		return;
	}
	for (; size >= 2 * KIB && unit[1]; unit++)
		size /= KIB;
	text__unsigned(out, size, 0);
	text__char(out, *unit);
}
