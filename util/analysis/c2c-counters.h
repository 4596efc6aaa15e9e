/* SPDX-License-Identifier: GPL-2.0 */
/* What c2c counts, and which of those counts a sample adds to. */
#pragma once

#include "util/base/types.h"

enum c2c_counter {
	/* Kept for each line and row. */
	C2C_LOCAL_HITM,
	C2C_REMOTE_HITM,
	C2C_LOCAL_PEER,
	C2C_REMOTE_PEER,
	C2C_FILL_BUFFER,
	C2C_L1,
	C2C_L2,
	C2C_LLC, /* without HITM */
	C2C_REMOTE_CACHE,
	C2C_LOCAL_DRAM,
	C2C_REMOTE_DRAM,
	C2C_STORES,
	C2C_STORE_HITS,
	C2C_STORE_MISSES,
	C2C_STORE_UNKNOWN,

	/* Only in totals. */
	C2C_RECORDS,
	C2C_LOADS,
	C2C_LOCKED,
	C2C_BLOCKED_BY_DATA,
	C2C_BLOCKED_BY_ADDRESS,
	C2C_LOAD_UNCACHED,
	C2C_LOAD_IO,
	C2C_LOAD_MISSES,
	C2C_LOAD_NO_ADDRESS,
	C2C_DRAM_EXCLUSIVE,
	C2C_DRAM_SHARED,
	C2C_STORE_UNCACHED,
	C2C_STORE_NO_ADDRESS,
	C2C_UNMAPPED,
	C2C_NO_OPERATION,
	NR_C2C_COUNTERS
};

#define NR_C2C_ROW_COUNTERS C2C_RECORDS

/* A set of counters: BIT(C2C_L1) | BIT(C2C_L2). */
typedef u32 counters_t;

#define C2C_HITMS (BIT(C2C_LOCAL_HITM) | BIT(C2C_REMOTE_HITM))
#define C2C_PEERS (BIT(C2C_LOCAL_PEER) | BIT(C2C_REMOTE_PEER))
#define C2C_LLC_HITS (BIT(C2C_LLC) | BIT(C2C_LOCAL_HITM))
#define C2C_LLC_MISSES \
	(BIT(C2C_LOCAL_DRAM) | BIT(C2C_REMOTE_DRAM) | BIT(C2C_REMOTE_CACHE) | BIT(C2C_REMOTE_HITM))
/* The tables' "Total Loads" and "Total records" leave out samples with no known source. */
#define C2C_PLACED_LOADS \
	(BIT(C2C_FILL_BUFFER) | BIT(C2C_L1) | BIT(C2C_L2) | C2C_LLC_HITS | C2C_LLC_MISSES)
#define C2C_PLACED_RECORDS \
	(C2C_PLACED_LOADS | BIT(C2C_STORE_HITS) | BIT(C2C_STORE_MISSES) | BIT(C2C_STORE_UNKNOWN))

struct c2c_totals {
	u64 count[NR_C2C_COUNTERS];
};

/* The small form, of which there may be millions. */
struct c2c_tally {
	u32 count[NR_C2C_ROW_COUNTERS];
};

/* `mapped` is whether both the code and the data lie in known mappings. */
counters_t c2c_counters__of(u64 data_src, bool has_address, bool mapped);

static inline void c2c_totals__add(struct c2c_totals *totals, counters_t counters, u64 samples)
{
	for (; counters; counters &= counters - 1)
		totals->count[__builtin_ctz(counters)] += samples;
}

static inline u64 c2c_totals__sum(const struct c2c_totals *totals, counters_t counters)
{
	u64 sum = 0;

	for (; counters; counters &= counters - 1)
		sum += totals->count[__builtin_ctz(counters)];
	return sum;
}

static inline void c2c_tally__add(struct c2c_tally *tally, counters_t counters)
{
	for (counters &= BIT(NR_C2C_ROW_COUNTERS) - 1; counters; counters &= counters - 1)
		tally->count[__builtin_ctz(counters)]++;
}

static inline u64 c2c_tally__sum(const struct c2c_tally *tally, counters_t counters)
{
	u64 sum = 0;

	for (; counters; counters &= counters - 1)
		sum += tally->count[__builtin_ctz(counters)];
	return sum;
}
