// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/summary-fields.h"

#include "util/analysis/summary.h"
#include "util/arm-spe/operation.h"
#include "util/sample/data-src.h"
#include "util/sample/field-place.h"

#define LATENCY_BITS 22

/* The order of the keys is the order of distance. */
enum {
	LEVEL_PEER = BIT(0),
	LEVEL_HITM = BIT(1),
	LEVEL_MISSED = BIT(2),
	LEVEL_PLACE_SHIFT = 3,
	LEVEL_PLACE_MASK = 0xf,
	LEVEL_REMOTE = BIT(7),
	LEVEL_STORE = BIT(8),
	LEVEL_KEY_BITS = 9,
};

static void extract_accesses(const struct batch *batch, u64 *amounts)
{
	for (size_t i = 0; i < batch->count; i++)
		amounts[i] = batch->column[COL_PERIOD][i] ?: 1;
}

const struct measure measure_accesses = { .needs = BIT(COL_PERIOD), .extract = extract_accesses };

/* A recording has few distinct data sources, and decoding one is slower than remembering it. */
#define MEMO_BITS 10

struct decoded_source {
	u64 data_src;
	u16 level;
	u8 traits;
	bool is_filled;
};

typedef struct decoded_source source_memo_t[BIT(MEMO_BITS)];

static void *open_memos(UNUSED struct recording *recording, unsigned int nr_workers)
{
	return must_calloc(nr_workers, sizeof(source_memo_t));
}

/* Drivers also call "remote" another core of the same node, and then say so by the hops. */
static bool is_other_node(u64 data_src, struct mem_access access)
{
	return access.remote && data_src__bits(data_src).mem_hops != PERF_MEM_HOPS_0;
}

static bool is_beyond_caches(struct mem_access access)
{
	if (access.missed)
		return access.level == MEM_LEVEL_L3 && !access.hitm && !access.peer;
	return access.level == MEM_LEVEL_RAM || access.level == MEM_LEVEL_PMEM ||
	       access.level == MEM_LEVEL_CXL;
}

static NOINLINE struct decoded_source decode_source(u64 data_src)
{
	struct mem_access access = data_src__access(data_src);
	bool remote = is_other_node(data_src, access);
	bool missed = access.missed && access.level != MEM_LEVEL_UNKNOWN;

	return (struct decoded_source){
		.data_src = data_src,
		.level = access.level << LEVEL_PLACE_SHIFT | (access.peer ? LEVEL_PEER : 0) |
			 (access.hitm ? LEVEL_HITM : 0) | (missed ? LEVEL_MISSED : 0) |
			 (remote ? LEVEL_REMOTE : 0) |
			 (access.store && !access.load ? LEVEL_STORE : 0),
		.traits = is_beyond_caches(access) << TRAIT_DRAM | remote << TRAIT_REMOTE |
			  access.tlb_missed << TRAIT_TLB_MISS | access.locked << TRAIT_ATOMIC,
		.is_filled = true,
	};
}

static inline const struct decoded_source *recall_source(const struct field_use *use,
							 unsigned int worker, u64 data_src)
{
	struct decoded_source *memo = ((source_memo_t *)use->state)[worker];
	struct decoded_source *known = &memo[hash_word(0, data_src) >> (64 - MEMO_BITS)];

	if (unlikely(known->data_src != data_src || !known->is_filled))
		*known = decode_source(data_src);
	return known;
}

static void extract_level(const struct field_use *use, unsigned int worker,
			  const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		values->part[LEVEL_KEY][i] =
			recall_source(use, worker, batch->column[COL_DATA_SRC][i])->level;
		values->part[LEVEL_LATENCY][i] = latency__round(
			min_u64(batch->column[COL_WEIGHT][i], BIT(LATENCY_BITS) - 1));
	}
}

const struct field level_field = {
	.needs = BIT(COL_DATA_SRC) | BIT(COL_WEIGHT),
	.bits = { LEVEL_KEY_BITS, LATENCY_BITS },
	.open = open_memos,
	.close = free,
	.extract = extract_level,
};

static enum mem_level level__place(u64 key)
{
	return key >> LEVEL_PLACE_SHIFT & LEVEL_PLACE_MASK;
}

bool level__is_known(u64 key)
{
	return level__place(key) != MEM_LEVEL_UNKNOWN;
}

void level__print(u64 key, struct text *out)
{
	text__string(out, key & LEVEL_STORE ? "store, " : "");
	text__string(out, key & LEVEL_MISSED ? "beyond " : "");
	if (level__is_known(key))
		text__printf(out, "%s%s", key & LEVEL_REMOTE ? "remote " : "",
			     mem_level__name(level__place(key)));
	else
		text__string(out, key & LEVEL_REMOTE ? "remote" : "level not reported");
	text__string(out, key & LEVEL_HITM ? ", HITM" : "");
	text__string(out, key & LEVEL_PEER ? ", peer" : "");
}

static u64 traits_of(const struct field_use *use, unsigned int worker, const struct batch *batch,
		     size_t i)
{
	u64 traits = recall_source(use, worker, batch->column[COL_DATA_SRC][i])->traits;
	u64 spe_op = batch->column[COL_SPE_OP][i];

	if (spe_op && spe_op__is_atomic(spe_op__decode(spe_op)))
		traits |= BIT(TRAIT_ATOMIC);
	if (use->timer_sampled && batch->column[COL_ADDR][i])
		traits |= BIT(TRAIT_TIMED);
	return traits;
}

static void extract_culprit(const struct field_use *use, unsigned int worker,
			    const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *code = batch__mapping(batch, COL_CODE_MAP, i);
		u64 traits = traits_of(use, worker, batch, i), ip = batch->column[COL_IP][i];
		u64 kept = traits ? UINT64_MAX : 0;

		values->part[CULPRIT_DSO][i] = (code ? (u64)code->dso : 0) & kept;
		values->part[CULPRIT_ADDRESS][i] = place__dso_address(code, ip) & kept;
		values->part[CULPRIT_TRAITS][i] = traits;
	}
}

const struct field culprit_field = {
	.needs = BIT(COL_DATA_SRC) | BIT(COL_SPE_OP) | BIT(COL_ADDR) | BIT(COL_IP) |
		 BIT(COL_CODE_MAP),
	.bits = { 64, 64, NR_TRAITS },
	.open = open_memos,
	.close = free,
	.extract = extract_culprit,
};

static void extract_nodes(const struct field_use *use, UNUSED unsigned int worker,
			  const struct batch *batch, struct field_values *values)
{
	const struct env *env = use->recording->env;

	for (size_t i = 0; i < batch->count; i++) {
		u64 physical = batch->column[COL_PHYS_ADDR][i];

		values->part[NODE_OF_CPU][i] = env__cpu(env, batch->column[COL_CPU][i]).node + 1;
		values->part[NODE_OF_MEMORY][i] =
			physical ? env__memory_node(env, physical) + 1 : 0;
	}
}

const struct field nodes_field = {
	.needs = BIT(COL_CPU) | BIT(COL_PHYS_ADDR),
	.bits = { 15, 15 },
	.extract = extract_nodes,
};
