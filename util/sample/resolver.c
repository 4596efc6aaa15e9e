// SPDX-License-Identifier: GPL-2.0
/*
 * Direct-mapped caches stand before the timeline. A cached answer
 * carries the steps, and for a mapping the addresses, for which it holds, so samples may come in
 * any order. Each column is a loop of its own, which lets the misses of neighbouring samples
 * overlap.
 */
#include "util/sample/resolver.h"

#include <sys/mman.h>

#define TASK_SLOTS 1024
#define REGION_SLOT_BITS 11

/* A region is cached under the part of the address above these bits. */
#define CODE_GRAIN 16
#define DATA_GRAIN 12
#define COARSE_GRAIN 26

#define LARGEST_GAP_BEFORE_BSS (2 * MIB)

struct cached_task {
	s32 pid;
	s32 tid;
	step_t since;
	step_t duration;
	const struct task *task;
};

struct cached_region {
	const struct address_space *space;
	u64 first;
	u64 extent;
	step_t since;
	step_t duration;
	const struct mapping *mapping;
	const struct mapping *bss_owner; /* the binary whose .bss the region may begin in */
};

struct resolver {
	struct timeline *timeline;
	const struct address_space *kernel;
	u32 nr_cpus;
	bool has_answers;
	struct {
		struct cached_task tasks[TASK_SLOTS];
		struct cached_region code[BIT(REGION_SLOT_BITS)];
		struct cached_region data[BIT(REGION_SLOT_BITS)];
	} answers;
};

struct resolver *resolver__new(struct timeline *timeline, u32 nr_cpus)
{
	struct resolver *resolver = must_calloc(1, sizeof(*resolver));

	resolver->timeline = timeline;
	resolver->nr_cpus = nr_cpus;
	resolver->kernel = timeline__kernel(timeline);
	return resolver;
}

void resolver__free(struct resolver *resolver)
{
	free(resolver);
}

const struct timeline *resolver__timeline(const struct resolver *resolver)
{
	return resolver->timeline;
}

void resolver__forget(struct resolver *resolver)
{
	if (resolver->has_answers)
		memset(&resolver->answers, 0, sizeof(resolver->answers));
	resolver->has_answers = false;
}

static inline const struct task *find_task(struct resolver *resolver, s32 pid, s32 tid, step_t step)
{
	struct cached_task *slot = &resolver->answers.tasks[(u32)tid % TASK_SLOTS];

	if (unlikely(slot->tid != tid || slot->pid != pid ||
		     step - slot->since >= slot->duration)) {
		const struct task *task = timeline__task(resolver->timeline, pid, tid, step);

		*slot = (struct cached_task){ pid, tid, task->since, task->until - task->since,
					      task };
		resolver->has_answers = true;
	}
	return slot->task;
}

/* The end of .bss is anonymous memory that follows the binary's data. */
static const struct mapping *find_bss_owner(const struct address_space *space,
					    const struct region *region, step_t step)
{
	u64 start = region->mapping ? region->mapping->start : region->first;
	struct region below;

	if (!start || (region->mapping && region->mapping->dso->kind != DSO_ANONYMOUS) ||
	    !address_space__has_file_near(space, start - 1, LARGEST_GAP_BEFORE_BSS))
		return NULL;
	below = address_space__find(space, start - 1, step);
	if (!below.mapping && below.first)
		below = address_space__find(space, below.first - 1, step);
	if (!below.mapping || below.mapping->dso->kind != DSO_FILE)
		return NULL;
	/* Code may lie at another distance from its file offset than data does. */
	if ((below.mapping->prot & (PROT_EXEC | PROT_WRITE)) == PROT_EXEC)
		return NULL;
	return dso__is_bss(below.mapping->dso, mapping__dso_address(below.mapping, start))
		       ? below.mapping
		       : NULL;
}

static inline struct cached_region *region_slot(struct cached_region *cache,
						const struct address_space *space, u64 grain)
{
	return &cache[((uintptr_t)space * 64 + grain) * 0x9e3779b97f4a7c15 >>
		      (64 - REGION_SLOT_BITS)];
}

static inline bool region_holds(const struct cached_region *slot, const struct address_space *space,
				u64 address, step_t step)
{
	return (slot->space == space) & (address - slot->first <= slot->extent) &
	       (step - slot->since < slot->duration);
}

/* A heap of gigabytes would flood the fine slots, so a second, coarse one is tried first. */
static NOINLINE const struct cached_region *find_region_slowly(struct resolver *resolver,
							       struct cached_region *cache,
							       struct cached_region *slot,
							       const struct address_space *space,
							       u64 address, step_t step)
{
	struct cached_region *coarse = region_slot(cache, space, ~(address >> COARSE_GRAIN));
	bool is_data = cache == resolver->answers.data;
	struct region region;

	if (region_holds(coarse, space, address, step)) {
		if (!is_data)
			*slot = *coarse;
		return coarse;
	}

	region = address_space__find(space, address, step);
	*coarse = *slot = (struct cached_region){
		.space = space,
		.first = region.first,
		.extent = region.last - region.first,
		.since = region.since,
		.duration = region.until - region.since,
		.mapping = region.mapping,
		.bss_owner = is_data ? find_bss_owner(space, &region, step) : NULL,
	};
	resolver->has_answers = true;
	return slot;
}

static inline const struct cached_region *find_region(struct resolver *resolver,
						      struct cached_region *cache, int grain,
						      const struct address_space *space,
						      u64 address, step_t step)
{
	struct cached_region *slot = region_slot(cache, space, address >> grain);

	if (likely(region_holds(slot, space, address, step)))
		return slot;
	return find_region_slowly(resolver, cache, slot, space, address, step);
}

static inline const struct mapping *find_code_mapping(struct resolver *resolver,
						      const struct task *task, step_t step,
						      u8 cpumode, u64 address)
{
	const struct address_space *spaces[] = { resolver->kernel, task->space };
	u8 is_user = cpumode - PERF_RECORD_MISC_KERNEL;

	if (unlikely(is_user > 1))
		return NULL;
	return find_region(resolver, resolver->answers.code, CODE_GRAIN, spaces[is_user], address,
			   step)
		->mapping;
}

static inline const struct mapping *find_data_mapping(struct resolver *resolver,
						      const struct task *task, step_t step,
						      u8 cpumode, u64 address)
{
	struct cached_region *cache = resolver->answers.data;
	const struct cached_region *region;

	if (unlikely(cpumode != PERF_RECORD_MISC_KERNEL && cpumode != PERF_RECORD_MISC_USER))
		return NULL;
	region = find_region(resolver, cache, DATA_GRAIN, task->space, address, step);
	if (region->bss_owner &&
	    dso__is_bss(region->bss_owner->dso, mapping__dso_address(region->bss_owner, address)))
		return region->bss_owner;
	if (region->mapping || cpumode == PERF_RECORD_MISC_USER)
		return region->mapping;
	return find_region(resolver, cache, DATA_GRAIN, resolver->kernel, address, step)->mapping;
}

static inline const struct symbol *find_symbol(const struct mapping *mapping, u64 address)
{
	if (!mapping || mapping->dso->kind == DSO_ANONYMOUS)
		return NULL;
	return dso__find_symbol(mapping->dso, mapping__dso_address(mapping, address));
}

struct location resolver__code(struct resolver *resolver, const struct task *task, step_t step,
			       u8 cpumode, u64 address)
{
	const struct mapping *mapping = find_code_mapping(resolver, task, step, cpumode, address);

	return (struct location){ mapping, find_symbol(mapping, address) };
}

struct location resolver__data(struct resolver *resolver, const struct task *task, step_t step,
			       u64 address)
{
	u8 cpumode = (s64)address < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	const struct mapping *mapping = find_data_mapping(resolver, task, step, cpumode, address);

	return (struct location){ mapping, find_symbol(mapping, address) };
}

static void fill_tasks(struct resolver *resolver, struct batch *batch)
{
	for (size_t i = 0, count = batch->count; i < count; i++)
		batch->column[COL_TASK][i] =
			(uintptr_t)find_task(resolver, batch->column[COL_PID][i],
					     batch->column[COL_TID][i], batch->column[COL_STEP][i]);
}

static void fill_code_mappings(struct resolver *resolver, struct batch *batch)
{
	for (size_t i = 0, count = batch->count; i < count; i++)
		batch->column[COL_CODE_MAP][i] = (uintptr_t)find_code_mapping(
			resolver, batch__task(batch, i), batch->column[COL_STEP][i],
			batch->column[COL_CPUMODE][i], batch->column[COL_IP][i]);
}

static inline void fill_symbols(struct batch *batch, enum column symbols, enum column mappings,
				enum column addresses)
{
	for (size_t i = 0, count = batch->count; i < count; i++)
		batch->column[symbols][i] = (uintptr_t)find_symbol(
			batch__mapping(batch, mappings, i), batch->column[addresses][i]);
}

static void fill_code_symbols(UNUSED struct resolver *resolver, struct batch *batch)
{
	fill_symbols(batch, COL_CODE_SYMBOL, COL_CODE_MAP, COL_IP);
}

static void fill_data_mappings(struct resolver *resolver, struct batch *batch)
{
	for (size_t i = 0, count = batch->count; i < count; i++)
		batch->column[COL_DATA_MAP][i] = (uintptr_t)find_data_mapping(
			resolver, batch__task(batch, i), batch->column[COL_STEP][i],
			batch->column[COL_CPUMODE][i], batch->column[COL_ADDR][i]);
}

static void fill_data_symbols(UNUSED struct resolver *resolver, struct batch *batch)
{
	fill_symbols(batch, COL_DATA_SYMBOL, COL_DATA_MAP, COL_ADDR);
}

static void fill_parallelism(struct resolver *resolver, struct batch *batch)
{
	struct parallelism_level level = { .first_time = 1, .last_time = 0 };
	u64 threads = 1;

	for (size_t i = 0, count = batch->count; i < count; i++) {
		u64 time = batch->column[COL_TIME][i];

		if (unlikely(time < level.first_time || time > level.last_time)) {
			level = timeline__parallelism(resolver->timeline, time);
			threads = level.threads > 1 ? min_u64(level.threads, resolver->nr_cpus ?: 1)
						    : 1;
		}
		batch->column[COL_PARALLELISM][i] = threads;
	}
}

/* Each after its inputs. */
static const struct derivation {
	columns_t outputs;
	columns_t inputs;
	void (*fill)(struct resolver *resolver, struct batch *batch);
} derivations[] = {
	{ BIT(COL_TASK), BIT(COL_PID) | BIT(COL_TID) | BIT(COL_STEP), fill_tasks },
	{ BIT(COL_CODE_MAP), BIT(COL_TASK) | BIT(COL_CPUMODE) | BIT(COL_IP), fill_code_mappings },
	{ BIT(COL_CODE_SYMBOL), BIT(COL_CODE_MAP), fill_code_symbols },
	{ BIT(COL_DATA_MAP), BIT(COL_TASK) | BIT(COL_CPUMODE) | BIT(COL_ADDR), fill_data_mappings },
	{ BIT(COL_DATA_SYMBOL), BIT(COL_DATA_MAP), fill_data_symbols },
	{ BIT(COL_PARALLELISM), BIT(COL_TIME), fill_parallelism },
};

columns_t resolver__with_inputs(columns_t needs)
{
	for (size_t i = ARRAY_SIZE(derivations); i--;)
		if (needs & derivations[i].outputs)
			needs |= derivations[i].inputs;
	return needs;
}

void resolver__fill(struct resolver *resolver, struct batch *batch, columns_t needs)
{
	needs = resolver__with_inputs(needs);
	for (size_t i = 0; i < ARRAY_SIZE(derivations); i++) {
		if (needs & ~batch->filled & derivations[i].outputs) {
			derivations[i].fill(resolver, batch);
			batch->filled |= derivations[i].outputs;
		}
	}
}
