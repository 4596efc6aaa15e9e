// SPDX-License-Identifier: GPL-2.0
#include "util/record/filter-terms.h"

#define SNOOP_BITS 5

#define SOURCE(member, field, offset, size, types, option)                                   \
	.source = (&(const struct term_source){ member, SAMPLE_##field, offset, size, types, \
						option })
#define WORD(member, field, option) SOURCE(member, field, 0, 8, PERF_SAMPLE_##field, option)
#define WEIGHT(types) SOURCE("weight", WEIGHT, 0, 8, PERF_SAMPLE_WEIGHT_##types, "-W")
#define DATA_SRC(part, count) \
	WORD("data_src", DATA_SRC, "-d"), .bits = { PERF_MEM_##part##_SHIFT, count }

static const struct term_constant operations[] = {
	{ "na", PERF_MEM_OP_NA },	{ "load", PERF_MEM_OP_LOAD },
	{ "store", PERF_MEM_OP_STORE }, { "pfetch", PERF_MEM_OP_PFETCH },
	{ "exec", PERF_MEM_OP_EXEC },	{ 0 },
};

static const struct term_constant levels[] = {
	{ "na", PERF_MEM_LVLNUM_NA },	  { "l1", PERF_MEM_LVLNUM_L1 },
	{ "l2", PERF_MEM_LVLNUM_L2 },	  { "l3", PERF_MEM_LVLNUM_L3 },
	{ "l4", PERF_MEM_LVLNUM_L4 },	  { "cxl", PERF_MEM_LVLNUM_CXL },
	{ "io", PERF_MEM_LVLNUM_IO },	  { "any_cache", PERF_MEM_LVLNUM_ANY_CACHE },
	{ "lfb", PERF_MEM_LVLNUM_LFB },	  { "ram", PERF_MEM_LVLNUM_RAM },
	{ "pmem", PERF_MEM_LVLNUM_PMEM }, { 0 },
};

static const struct term_constant snoops[] = {
	{ "na", PERF_MEM_SNOOP_NA },
	{ "none", PERF_MEM_SNOOP_NONE },
	{ "hit", PERF_MEM_SNOOP_HIT },
	{ "miss", PERF_MEM_SNOOP_MISS },
	{ "hitm", PERF_MEM_SNOOP_HITM },
	{ "fwd", PERF_MEM_SNOOPX_FWD << SNOOP_BITS },
	{ "peer", PERF_MEM_SNOOPX_PEER << SNOOP_BITS },
	{ 0 },
};

static const struct term_constant remotes[] = { { "remote", PERF_MEM_REMOTE_REMOTE }, { 0 } };

static const struct term_constant locks[] = {
	{ "na", PERF_MEM_LOCK_NA },
	{ "locked", PERF_MEM_LOCK_LOCKED },
	{ 0 },
};

static const struct term_constant translations[] = {
	{ "na", PERF_MEM_TLB_NA },
	{ "l1_hit", PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT },
	{ "l1_miss", PERF_MEM_TLB_L1 | PERF_MEM_TLB_MISS },
	{ "l2_hit", PERF_MEM_TLB_L2 | PERF_MEM_TLB_HIT },
	{ "l2_miss", PERF_MEM_TLB_L2 | PERF_MEM_TLB_MISS },
	{ "any_hit", PERF_MEM_TLB_HIT },
	{ "any_miss", PERF_MEM_TLB_MISS },
	{ "walk", PERF_MEM_TLB_WK },
	{ "fault", PERF_MEM_TLB_OS },
	{ "os", PERF_MEM_TLB_OS },
	{ 0 },
};

static const struct term_constant blocks[] = {
	{ "na", PERF_MEM_BLK_NA },
	{ "by_data", PERF_MEM_BLK_DATA },
	{ "by_addr", PERF_MEM_BLK_ADDR },
	{ 0 },
};

static const struct term_constant hops[] = {
	{ "hops0", PERF_MEM_HOPS_0 },
	{ "hops1", PERF_MEM_HOPS_1 },
	{ "hops2", PERF_MEM_HOPS_2 },
	{ "hops3", PERF_MEM_HOPS_3 },
	{ 0 },
};

/* clang-format off */
const struct filter_term filter_terms[NR_TERMS] = {
	[TERM_IP] = { { "ip" }, WORD("ip", IP, NULL) },
	[TERM_ID] = { { "id" }, SOURCE("id", ID, 0, 8, PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER, NULL) },
	[TERM_PID] = { { "pid" }, SOURCE("tid_entry", PID_TID, 0, 4, PERF_SAMPLE_TID, NULL) },
	[TERM_TID] = { { "tid" }, SOURCE("tid_entry", PID_TID, 4, 4, PERF_SAMPLE_TID, NULL) },
	[TERM_CPU] = { { "cpu" }, SOURCE("cpu_entry", CPU, 0, 4, PERF_SAMPLE_CPU, NULL) },
	[TERM_TIME] = { { "time" }, WORD("time", TIME, "rings for each CPU, not --per-thread") },
	[TERM_ADDR] = { { "addr" }, WORD("addr", ADDR, "-d") },
	[TERM_PERIOD] = { { "period" }, WORD("period", PERIOD, "-P") },
	[TERM_TRANSACTION] = { { "txn" },
		WORD("txn", TRANSACTION, "--transaction"), .needs_pmu = true },
	[TERM_PHYS_ADDR] = { { "phys_addr" },
		WORD("phys_addr", PHYS_ADDR, "--phys-data"), .needs_pmu = true },
	[TERM_CODE_PAGE_SIZE] = { { "code_pgsz" },
		WORD("code_page_size", CODE_PAGE_SIZE, "--code-page-size") },
	[TERM_DATA_PAGE_SIZE] = { { "data_pgsz" },
		WORD("data_page_size", DATA_PAGE_SIZE, "--data-page-size"), .needs_pmu = true },

	[TERM_WEIGHT] = { { "weight" }, WEIGHT(TYPE), .needs_pmu = true },
	[TERM_WEIGHT1] = { { "weight1" }, WEIGHT(TYPE), .bits = { 0, 32 }, .needs_pmu = true },
	[TERM_WEIGHT2] = { { "weight2", "ins_lat" },
		WEIGHT(STRUCT), .bits = { 32, 16 }, .needs_pmu = true },
	[TERM_WEIGHT3] = { { "weight3", "retire_lat", "p_stage_cyc" },
		WEIGHT(STRUCT), .bits = { 48, 16 }, .needs_pmu = true },

	[TERM_MEM_OP] = { { "mem_op" }, operations, DATA_SRC(OP, 5) },
	[TERM_MEM_LVL] = { { "mem_lvl", "mem_lvlnum" }, levels, DATA_SRC(LVLNUM, 4), .needs_pmu = true },
	[TERM_MEM_SNOOP] = { { "mem_snoop" }, snoops, DATA_SRC(SNOOP, SNOOP_BITS),
		.high_bits = { PERF_MEM_SNOOPX_SHIFT, 2 }, .needs_pmu = true },
	[TERM_MEM_REMOTE] = { { "mem_remote" }, remotes, DATA_SRC(REMOTE, 1), .needs_pmu = true },
	[TERM_MEM_LOCK] = { { "mem_lock" }, locks, DATA_SRC(LOCK, 2) },
	[TERM_MEM_DTLB] = { { "mem_dtlb" }, translations, DATA_SRC(TLB, 7), .needs_pmu = true },
	[TERM_MEM_BLK] = { { "mem_blk" }, blocks, DATA_SRC(BLK, 3), .needs_pmu = true },
	[TERM_MEM_HOPS] = { { "mem_hops" }, hops, DATA_SRC(HOPS, 3), .needs_pmu = true },

	/* The kernel gives both in one word. */
	[TERM_UID] = { { "uid" }, .bits = { 0, 32 } },
	[TERM_GID] = { { "gid" }, .bits = { 32, 32 } },
};
/* clang-format on */
