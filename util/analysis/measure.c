// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/measure.h"

#include "util/sample/data-src.h"

static void extract_period(const struct batch *batch, u64 *amounts)
{
	memcpy(amounts, batch->column[COL_PERIOD], batch->count * sizeof(u64));
}

static void extract_cost(const struct batch *batch, u64 *amounts)
{
	size_t count = batch->count;

	for (size_t i = 0; i < count; i++)
		amounts[i] = batch->column[COL_WEIGHT][i] + !batch->column[COL_WEIGHT][i];
}

static void extract_weight1(const struct batch *batch, u64 *amounts)
{
	memcpy(amounts, batch->column[COL_WEIGHT], batch->count * sizeof(u64));
}

static void extract_weight2(const struct batch *batch, u64 *amounts)
{
	memcpy(amounts, batch->column[COL_WEIGHT2], batch->count * sizeof(u64));
}

static void extract_weight3(const struct batch *batch, u64 *amounts)
{
	memcpy(amounts, batch->column[COL_WEIGHT3], batch->count * sizeof(u64));
}

const struct measure measure_samples = { 0 };
const struct measure measure_period = { .needs = BIT(COL_PERIOD), .extract = extract_period };
const struct measure measure_cost = { .needs = BIT(COL_WEIGHT), .extract = extract_cost };
const struct measure measure_weights[3] = {
	{ .needs = BIT(COL_WEIGHT), .extract = extract_weight1 },
	{ .needs = BIT(COL_WEIGHT2), .extract = extract_weight2 },
	{ .needs = BIT(COL_WEIGHT3), .extract = extract_weight3 },
};

/* The place of `value` among `values`; past them all is the slot for "Other". */
static u8 slot_among(u32 value, const u8 *values, size_t count)
{
	u8 slot = 0;

	while (slot < count && values[slot] != value)
		slot++;
	return slot;
}

static u8 op_slot(u64 data_src)
{
	static const u8 exact[] = { PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE,
				    PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE };
	u32 op = data_src__bits(data_src).mem_op;
	u8 slot = slot_among(op, exact, sizeof(exact));

	if (slot < sizeof(exact) || op & PERF_MEM_OP_PFETCH)
		return slot;
	return slot + (op & PERF_MEM_OP_EXEC ? 1 : 2);
}

static u8 cache_slot(u64 data_src)
{
	static const u8 levels[] = {
		PERF_MEM_LVLNUM_L1, PERF_MEM_LVLNUM_L2,	 PERF_MEM_LVLNUM_L3,
		PERF_MEM_LVLNUM_L4, PERF_MEM_LVLNUM_LFB, PERF_MEM_LVLNUM_L2_MHB
	};

	return slot_among(data_src__bits(data_src).mem_lvl_num, levels, sizeof(levels));
}

static u8 memory_slot(u64 data_src)
{
	static const u8 levels[] = {
		PERF_MEM_LVLNUM_RAM, PERF_MEM_LVLNUM_MSC, PERF_MEM_LVLNUM_UNC,
		PERF_MEM_LVLNUM_CXL, PERF_MEM_LVLNUM_IO,  PERF_MEM_LVLNUM_PMEM
	};

	return slot_among(data_src__bits(data_src).mem_lvl_num, levels, sizeof(levels));
}

static u8 snoop_slot(u64 data_src)
{
	static const u8 snoops[] = { PERF_MEM_SNOOP_HIT, PERF_MEM_SNOOP_HITM, PERF_MEM_SNOOP_MISS };

	return slot_among(data_src__bits(data_src).mem_snoop, snoops, sizeof(snoops));
}

static u8 dtlb_slot(u64 data_src)
{
	static const u8 hits[] = { PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT,
				   PERF_MEM_TLB_L2 | PERF_MEM_TLB_HIT,
				   PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2 | PERF_MEM_TLB_HIT };
	u32 dtlb = data_src__bits(data_src).mem_dtlb;
	u8 slot = slot_among(dtlb, hits, sizeof(hits));

	return slot < sizeof(hits) || dtlb & PERF_MEM_TLB_MISS ? slot : slot + 1;
}

static u8 cpumode_slot(u64 cpumode)
{
	return cpumode <= PERF_RECORD_MISC_GUEST_USER ? cpumode : 0;
}

const struct breakdown by_op = {
	"Mem Op", COL_DATA_SRC, op_slot, { "Load", "Store", "Ld+St", "Pfetch", "Exec", "Other" }
};
const struct breakdown by_cache = {
	"Cache", COL_DATA_SRC, cache_slot, { "L1", "L2", "L3", "L4", "L1-buf", "L2-buf", "Other" }
};
const struct breakdown by_memory = { "Memory",
				     COL_DATA_SRC,
				     memory_slot,
				     { "RAM", "MSC", "Uncach", "CXL", "IO", "PMEM", "Other" } };
const struct breakdown by_snoop = {
	"Snoop", COL_DATA_SRC, snoop_slot, { "Hit", "HitM", "Miss", "Other" }
};
const struct breakdown by_dtlb = {
	"D-TLB", COL_DATA_SRC, dtlb_slot, { "L1-Hit", "L2-Hit", "L?-Hit", "Miss", "Other" }
};
const struct breakdown by_cpumode = { "Mode",
				      COL_CPUMODE,
				      cpumode_slot,
				      { "unknown", "sys", "usr", "hv", "guest sys", "guest usr" } };

columns_t measure__needs(const struct measure *measure)
{
	return measure->needs | (measure->by ? BIT(measure->by->column) : 0);
}

unsigned int measure__nr_slots(const struct measure *measure)
{
	unsigned int count = 1;

	while (measure->by && measure->by->names[count])
		count++;
	return count;
}

bool measure__equal(const struct measure *a, const struct measure *b)
{
	return a->extract == b->extract && a->keeps_maximum == b->keeps_maximum &&
	       a->originals_only == b->originals_only && a->by == b->by;
}

void measure__extract(const struct measure *measure, const struct batch *batch,
		      struct amounts *amounts)
{
	if (measure->extract)
		measure->extract(batch, amounts->amount);
	else
		for (size_t i = 0; i < BATCH_CAPACITY; i++)
			amounts->amount[i] = 1;

	if (measure->originals_only)
		for (size_t i = 0; i < batch->count; i++)
			amounts->amount[i] *= !batch->column[COL_IS_CALLER][i];
	if (measure->by)
		for (size_t i = 0; i < batch->count; i++)
			amounts->slot[i] =
				measure->by->slot_of(batch->column[measure->by->column][i]);
}
