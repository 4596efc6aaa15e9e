// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/data-source.h"

#define DIALECT_REPORTS_SNOOPS 0x80

#define LEVEL(bits, number) (PERF_MEM_S(LVL, bits) | PERF_MEM_S(LVLNUM, number))
#define HIT(bits, number) (LEVEL(bits, number) | PERF_MEM_S(LVL, HIT))
#define MISS(bits, number) (LEVEL(bits, number) | PERF_MEM_S(LVL, MISS))
#define SNOOP(result) PERF_MEM_S(SNOOP, result)
#define PEER PERF_MEM_S(SNOOPX, PEER)
#define FAR PERF_MEM_S(REMOTE, REMOTE)

enum source_table {
	UNLISTED,
	COMMON,
	AMPERE_ONE,
	HIP12,
	NR_SOURCE_TABLES
};

static const u64 sources[NR_SOURCE_TABLES][SPE_NO_SOURCE + 1] = {
	[COMMON] = {
		[0] = HIT(L1, L1) | SNOOP(NONE),
		[8] = HIT(L2, L2) | SNOOP(NONE),
		[9] = HIT(L2, L2) | PEER,
		[10] = HIT(L3, L3) | PEER,
		[11] = HIT(L3, L3) | SNOOP(HIT),
		[12] = HIT(L3, L3) | PEER,
		[13] = LEVEL(NA, NA) | FAR | PEER,
		[14] = HIT(LOC_RAM, RAM) | SNOOP(NONE),
	},
	[AMPERE_ONE] = {
		[0] = HIT(L2, L2) | PEER,
		[3] = HIT(L3, L3) | SNOOP(HIT),
		[5] = LEVEL(NA, NA) | FAR | PEER,
		[7] = HIT(LOC_RAM, RAM) | SNOOP(NONE),
		[8] = HIT(L1, L1) | SNOOP(NONE),
		[9] = HIT(L2, L2) | SNOOP(NONE),
	},
	[HIP12] = {
		[0] = HIT(L2, L2) | PEER,
		[1] = HIT(L2, L2) | PEER | SNOOP(HITM),
		[2] = HIT(L3, L3) | SNOOP(HIT),
		[3] = HIT(L3, L3) | SNOOP(HITM),
		[4] = HIT(REM_CCE1, L3) | PEER,
		[5] = HIT(REM_CCE1, L3) | PEER | SNOOP(HITM),
		[6] = LEVEL(REM_CCE2, ANY_CACHE) | FAR | PEER,
		[7] = LEVEL(REM_CCE2, ANY_CACHE) | FAR | PEER | SNOOP(HITM),
		[8] = HIT(LOC_RAM, RAM) | SNOOP(NONE),
		[9] = HIT(REM_RAM1, RAM) | FAR,
		[13] = HIT(IO, IO) | SNOOP(NONE),
		[16] = HIT(L2, L2) | SNOOP(NONE),
		[17] = HIT(L2, L2) | SNOOP(HITM),
		[18] = HIT(L1, L1) | SNOOP(NONE),
	},
};

static const struct {
	u32 model;
	enum source_table table;
} cpus[] = {
	{ SPE_CPU_MODEL(0x41, 0xd0c), COMMON }, /* Neoverse N1 */
	{ SPE_CPU_MODEL(0x41, 0xd49), COMMON }, /* Neoverse N2 */
	{ SPE_CPU_MODEL(0x41, 0xd40), COMMON }, /* Neoverse V1 */
	{ SPE_CPU_MODEL(0x41, 0xd4f), COMMON }, /* Neoverse V2 */
	{ SPE_CPU_MODEL(0x41, 0xd84), COMMON }, /* Neoverse V3 */
	{ SPE_CPU_MODEL(0x41, 0xd4b), COMMON }, /* Cortex-A78C */
	{ SPE_CPU_MODEL(0x41, 0xd4d), COMMON }, /* Cortex-A715 */
	{ SPE_CPU_MODEL(0x41, 0xd81), COMMON }, /* Cortex-A720 */
	{ SPE_CPU_MODEL(0x41, 0xd89), COMMON }, /* Cortex-A720AE */
	{ SPE_CPU_MODEL(0x41, 0xd87), COMMON }, /* Cortex-A725 */
	{ SPE_CPU_MODEL(0x41, 0xd44), COMMON }, /* Cortex-X1 */
	{ SPE_CPU_MODEL(0x41, 0xd4c), COMMON }, /* Cortex-X1C */
	{ SPE_CPU_MODEL(0x41, 0xd4e), COMMON }, /* Cortex-X3 */
	{ SPE_CPU_MODEL(0x41, 0xd82), COMMON }, /* Cortex-X4 */
	{ SPE_CPU_MODEL(0x41, 0xd85), COMMON }, /* Cortex-X925 */
	{ SPE_CPU_MODEL(0x4e, 0x010), COMMON }, /* NVIDIA Olympus */
	{ SPE_CPU_MODEL(0xc0, 0xac4), AMPERE_ONE }, { SPE_CPU_MODEL(0x48, 0xd06), HIP12 },
};

/* A rule holds if, of its `tested` events, exactly the `wanted` ones happened. The first wins. */
struct rule {
	u32 tested;
	u32 wanted;
	u64 result;
};

#define ON(event) SPE_EVENT_##event, SPE_EVENT_##event
#define ON_UNLESS(event, other) SPE_EVENT_##event | SPE_EVENT_##other, SPE_EVENT_##event
#define OTHERWISE 0, 0

/* The nearest hit, else the farthest miss. */
static const struct rule load_levels[] = {
	{ ON_UNLESS(L1D_ACCESS, L1D_REFILL), HIT(L1, L1) },
	{ ON(RECENTLY_FETCHED), HIT(LFB, LFB) },
	{ ON_UNLESS(L2D_ACCESS, L2D_MISS), HIT(L2, L2) },
	{ ON_UNLESS(LLC_ACCESS, LLC_MISS), HIT(L3, L3) },
	{ ON(LLC_MISS), MISS(L3, L3) },
	{ ON(L2D_MISS), MISS(L2, L2) },
	{ ON(L1D_REFILL), MISS(L1, L1) },
	{ OTHERWISE, LEVEL(NA, NA) },
};

/* The farthest cache that was reached. */
static const struct rule store_levels[] = {
	{ ON(LLC_MISS), MISS(L3, L3) },	  { ON(LLC_ACCESS), HIT(L3, L3) },
	{ ON(L2D_MISS), MISS(L2, L2) },	  { ON(L2D_ACCESS), HIT(L2, L2) },
	{ ON(L1D_REFILL), MISS(L1, L1) }, { ON(L1D_ACCESS), HIT(L1, L1) },
	{ OTHERWISE, LEVEL(NA, NA) },
};

static const struct rule no_levels[] = {
	{ OTHERWISE, LEVEL(NA, NA) },
};

static const struct rule snoops[] = {
	{ ON_UNLESS(DATA_SNOOPED, DATA_MODIFIED), SNOOP(HIT) },
	{ ON(DATA_SNOOPED), SNOOP(HITM) },
	{ OTHERWISE, 0 },
};

static const struct rule translations[] = {
	{ ON(TLB_WALK), PERF_MEM_S(TLB, WK) | PERF_MEM_S(TLB, MISS) },
	{ ON(TLB_ACCESS), PERF_MEM_S(TLB, WK) | PERF_MEM_S(TLB, HIT) },
	{ OTHERWISE, 0 },
};

static const struct {
	u64 op;
	const struct rule *levels;
} accesses[] = {
	[SPE_ACCESS_LOAD] = { PERF_MEM_S(OP, LOAD), load_levels },
	[SPE_ACCESS_STORE] = { PERF_MEM_S(OP, STORE), store_levels },
	[SPE_ACCESS_ARITHMETIC] = { PERF_MEM_S(OP, NA), no_levels },
};

static u64 apply_rules(const struct rule *rule, u32 events)
{
	while ((events & rule->tested) != rule->wanted)
		rule++;
	return rule->result;
}

enum spe_access spe_op__access(struct spe_op op)
{
	if (op.flags & SPE_OP_LOAD)
		return SPE_ACCESS_LOAD;
	if (op.flags & SPE_OP_STORE)
		return SPE_ACCESS_STORE;
	return op.simd ? SPE_ACCESS_ARITHMETIC : SPE_ACCESS_NONE;
}

u8 spe_cpu__dialect(const struct spe_cpu *cpu)
{
	u8 dialect = cpu->filterable_events & SPE_EVENT_DATA_SNOOPED ? DIALECT_REPORTS_SNOOPS : 0;

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++)
		if (cpus[i].model == spe_cpu__model(cpu))
			dialect |= cpus[i].table;
	return dialect;
}

/* The listed CPUs do not say where a store went. perf makes the one exception. */
static bool hides_store_level(enum source_table table, u8 source)
{
	if (table == AMPERE_ONE && source != SPE_NO_SOURCE)
		return sources[table][source];
	return table != UNLISTED;
}

u64 spe_evidence__data_src(u64 evidence)
{
	u32 events = evidence & SPE_EVIDENCE_EVENTS;
	u8 source = evidence >> 24, access = evidence >> 32, dialect = evidence >> 40;
	enum source_table table = dialect & ~DIALECT_REPORTS_SNOOPS;
	union perf_mem_data_src result = { .val = sources[table][source] };

	if (access == SPE_ACCESS_NONE)
		return 0;
	if (access == SPE_ACCESS_STORE && hides_store_level(table, source))
		result.val = LEVEL(NA, NA) | SNOOP(NA);
	if (!result.mem_lvl)
		result.val |= apply_rules(accesses[access].levels, events);
	if (!result.mem_snoop)
		result.val |= apply_rules(snoops, events);
	if (!result.mem_snoop)
		result.val |= dialect & DIALECT_REPORTS_SNOOPS ? SNOOP(NONE) : SNOOP(NA);
	if (events & SPE_EVENT_REMOTE_ACCESS)
		result.val |= FAR;
	return result.val | accesses[access].op | apply_rules(translations, events);
}
