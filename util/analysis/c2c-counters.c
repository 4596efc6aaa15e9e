// SPDX-License-Identifier: GPL-2.0
/*
 * A load has one source. Drivers often describe it in several ways at once: Intel sets the remote
 * bit for caches and DRAM alike, and AMD names both L3 and a cache one hop away. perf counts such
 * a load once for each; here the first source that fits wins.
 */
#include "util/analysis/c2c-counters.h"

#include "util/sample/data-src.h"

#define REMOTE_DRAM_BITS (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define REMOTE_CACHE_BITS (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

static counters_t counter_if(bool condition, enum c2c_counter counter)
{
	return (counters_t)condition << counter;
}

static counters_t dram(union perf_mem_data_src bits, enum c2c_counter where)
{
	return BIT(where) |
	       BIT(bits.mem_snoop & PERF_MEM_SNOOP_HIT ? C2C_DRAM_SHARED : C2C_DRAM_EXCLUSIVE);
}

/* With a hop count, POWER sets the bit for another core of the same node too. */
static bool is_remote(union perf_mem_data_src bits)
{
	return bits.mem_remote && !bits.mem_hops;
}

static bool is_cache(enum mem_level level)
{
	return level != MEM_LEVEL_UNKNOWN && level <= MEM_LEVEL_ANY_CACHE;
}

static counters_t remote_source(union perf_mem_data_src bits, const struct mem_access *access)
{
	bool hit = bits.mem_lvl & PERF_MEM_LVL_HIT;

	if (access->hitm)
		return BIT(C2C_REMOTE_HITM);
	if (access->peer)
		return BIT(C2C_REMOTE_CACHE) | BIT(C2C_REMOTE_PEER);
	if (hit && ((bits.mem_lvl & REMOTE_DRAM_BITS) || !is_cache(access->level)))
		return dram(bits, C2C_REMOTE_DRAM);
	return counter_if((hit && is_remote(bits)) || (bits.mem_snoop & PERF_MEM_SNOOP_HIT),
			  C2C_REMOTE_CACHE);
}

static counters_t load_source(union perf_mem_data_src bits)
{
	struct mem_access access = data_src__access(bits.val);
	u32 hit_in = bits.mem_lvl & PERF_MEM_LVL_HIT ? bits.mem_lvl : 0;
	counters_t peer = counter_if(access.peer, C2C_LOCAL_PEER);
	bool remote = is_remote(bits);

	if (hit_in & PERF_MEM_LVL_LFB)
		return BIT(C2C_FILL_BUFFER);
	if (hit_in & PERF_MEM_LVL_L1)
		return BIT(C2C_L1);
	if (!remote && (hit_in & PERF_MEM_LVL_L2))
		return BIT(access.hitm ? C2C_LOCAL_HITM : C2C_L2) | peer;
	if (!remote && (hit_in & PERF_MEM_LVL_L3))
		return BIT(access.hitm ? C2C_LOCAL_HITM : C2C_LLC) | peer;
	if (!remote && (hit_in & PERF_MEM_LVL_LOC_RAM))
		return dram(bits, C2C_LOCAL_DRAM);
	if (remote || (hit_in & REMOTE_DRAM_BITS) || (bits.mem_lvl & REMOTE_CACHE_BITS))
		return remote_source(bits, &access);
	return 0;
}

static bool level_has(union perf_mem_data_src bits, u32 all_of)
{
	return (bits.mem_lvl & all_of) == all_of;
}

static counters_t load_counters(union perf_mem_data_src bits)
{
	return load_source(bits) | counter_if(level_has(bits, PERF_MEM_LVL_MISS), C2C_LOAD_MISSES) |
	       counter_if(level_has(bits, PERF_MEM_LVL_HIT | PERF_MEM_LVL_UNC), C2C_LOAD_UNCACHED) |
	       counter_if(level_has(bits, PERF_MEM_LVL_HIT | PERF_MEM_LVL_IO), C2C_LOAD_IO);
}

static counters_t store_counters(union perf_mem_data_src bits)
{
	return counter_if(level_has(bits, PERF_MEM_LVL_HIT | PERF_MEM_LVL_L1), C2C_STORE_HITS) |
	       counter_if(level_has(bits, PERF_MEM_LVL_MISS | PERF_MEM_LVL_L1), C2C_STORE_MISSES) |
	       counter_if(level_has(bits, PERF_MEM_LVL_NA), C2C_STORE_UNKNOWN) |
	       counter_if(level_has(bits, PERF_MEM_LVL_HIT | PERF_MEM_LVL_UNC), C2C_STORE_UNCACHED);
}

counters_t c2c_counters__of(u64 data_src, bool has_address, bool mapped)
{
	union perf_mem_data_src bits = data_src__bits(data_src);
	bool load = bits.mem_op & PERF_MEM_OP_LOAD;
	counters_t counters = BIT(C2C_RECORDS) |
			      counter_if(bits.mem_lock & PERF_MEM_LOCK_LOCKED, C2C_LOCKED) |
			      counter_if(bits.mem_blk & PERF_MEM_BLK_DATA, C2C_BLOCKED_BY_DATA) |
			      counter_if(bits.mem_blk & PERF_MEM_BLK_ADDR, C2C_BLOCKED_BY_ADDRESS);

	if (!load && !(bits.mem_op & PERF_MEM_OP_STORE))
		return counters | BIT(C2C_NO_OPERATION);
	counters |= BIT(load ? C2C_LOADS : C2C_STORES);
	if (!has_address)
		return counters | BIT(load ? C2C_LOAD_NO_ADDRESS : C2C_STORE_NO_ADDRESS);
	return counters | (load ? load_counters(bits) : store_counters(bits)) |
	       counter_if(!mapped, C2C_UNMAPPED);
}
