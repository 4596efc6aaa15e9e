// SPDX-License-Identifier: GPL-2.0
#include "util/record/describe.h"

#define CPU_FOLDER "devices/system/cpu"
#define NODE_FOLDER "devices/system/node"
#define CACHE_VERSION 1
#define MEMORY_TOPOLOGY_VERSION 1

typedef VEC(u64) numbers_t;

/* The numbers in the names such as "node3" of a folder, ascending. Frees the names. */
static numbers_t numbers_after(strings_t names, const char *prefix)
{
	numbers_t numbers = { 0 };
	u64 number;

	vec__each(name, &names)
		if (starts_with(*name, prefix) && parse_u64(*name + strlen(prefix), &number))
			vec__push(&numbers, number);
	strings__free(&names);
	return numbers;
}

static u32 count_cpus(const struct host *host)
{
	numbers_t present = numbers_after(host__list(host, CPU_FOLDER), "cpu");
	u32 count = max_u64(vec__last(&host->online), present.count ? vec__last(&present) : 0) + 1;

	vec__free(&present);
	return count;
}

/* A list of CPUs is described once, at its first. */
static bool starts_at(const char *list, int cpu)
{
	return list && *list && strtol(list, NULL, 10) == cpu;
}

static void put_siblings(struct text *section, const struct host *host, const char *file)
{
	strings_t lists = { 0 };

	vec__each(cpu, &host->online) {
		char *list = host__read(host, CPU_FOLDER "/cpu%d/topology/%s", *cpu, file);

		if (starts_at(list, *cpu))
			vec__push(&lists, list);
		else
			free(list);
	}
	put_u32(section, lists.count);
	vec__each(list, &lists)
		put_string(section, *list);
	strings__free(&lists);
}

static void describe_cpus(struct writer *writer, const struct host *host)
{
	struct text *section = writer__feature(writer, FEATURE_CPU_TOPOLOGY);
	u32 count = count_cpus(host);

	put_u32(writer__feature(writer, FEATURE_NRCPUS), count);
	put_u32(writer__feature(writer, FEATURE_NRCPUS), host->online.count);
	put_siblings(section, host, "core_siblings_list");
	put_siblings(section, host, "thread_siblings_list");
	for (u32 cpu = 0; cpu < count; cpu++) {
		put_u32(section, host__number(host, -1, CPU_FOLDER "/cpu%u/topology/core_id", cpu));
		put_u32(section,
			host__number(host, -1, CPU_FOLDER "/cpu%u/topology/physical_package_id",
				     cpu));
	}
	/* Not optional in a stream, where perf would take the record's padding for their start. */
	put_siblings(section, host, "die_cpus_list");
	for (u32 cpu = 0; cpu < count; cpu++)
		put_u32(section, host__number(host, -1, CPU_FOLDER "/cpu%u/topology/die_id", cpu));
}

/* False past the CPU's last cache. */
static bool put_cache(struct text *entries, u32 *count, const struct host *host, int cpu, int index)
{
	static const char *const numbers[] = { "level", "coherency_line_size", "number_of_sets",
					       "ways_of_associativity" };
	static const char *const strings[] = { "type", "size", "shared_cpu_list" };
	char *folder = must_asprintf(CPU_FOLDER "/cpu%d/cache/index%d", cpu, index);
	char *sharers = host__read(host, "%s/shared_cpu_list", folder);
	bool exists = sharers, is_new = starts_at(sharers, cpu);

	for (size_t i = 0; is_new && i < ARRAY_SIZE(numbers); i++)
		put_u32(entries, host__number(host, 0, "%s/%s", folder, numbers[i]));
	for (size_t i = 0; is_new && i < ARRAY_SIZE(strings); i++) {
		char *value = host__read(host, "%s/%s", folder, strings[i]);

		put_string(entries, value ?: "");
		free(value);
	}
	*count += is_new;
	free(sharers);
	free(folder);
	return exists;
}

static void describe_caches(struct writer *writer, const struct host *host)
{
	struct text *section = writer__feature(writer, FEATURE_CACHE);
	u32 line_size = host__number(host, 0, CPU_FOLDER "/cpu%d/cache/index0/coherency_line_size",
				     host->online.at[0]);
	struct text entries = { 0 };
	u32 count = 0;

	vec__each(cpu, &host->online)
		for (int index = 0; put_cache(&entries, &count, host, *cpu, index);)
			index++;
	if (count) {
		put_u32(section, CACHE_VERSION);
		put_u32(section, count);
		text__append(section, entries.data, entries.length);
	}
	if (line_size)
		put_u32(writer__feature(writer, FEATURE_CLN_SIZE), line_size);
	text__free(&entries);
}

static void put_node(struct text *section, u32 node, const char *meminfo, const char *cpus)
{
	static const char *const keys[] = { "MemTotal:", "MemFree:" };

	put_u32(section, node);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *key = strstr(meminfo, keys[i]);

		put_u64(section, key ? strtoull(key + strlen(keys[i]), NULL, 10) : 0);
	}
	put_string(section, cpus);
}

/* c2c needs a node, so a kernel without NUMA gets one that holds every CPU. */
static void describe_nodes(struct text *section, const struct host *host, const numbers_t *nodes)
{
	put_u32(section, nodes->count ?: 1);
	vec__each(node, nodes) {
		char *meminfo = host__read(host, NODE_FOLDER "/node%lu/meminfo", *node);
		char *cpus = host__read(host, NODE_FOLDER "/node%lu/cpulist", *node);

		put_node(section, *node, meminfo ?: "", cpus ?: "");
		free(meminfo);
		free(cpus);
	}
	if (!nodes->count) {
		struct text cpus = { 0 };

		cpus__print(&host->online, &cpus);
		put_node(section, 0, "", text__cstring(&cpus));
		text__free(&cpus);
	}
}

static void put_memory_blocks(struct text *section, const struct host *host, u64 node)
{
	numbers_t blocks = numbers_after(host__list(host, NODE_FOLDER "/node%lu", node), "memory");
	u64 nr_bits = blocks.count ? vec__last(&blocks) + 1 : 0;
	u64 nr_words = align_up(nr_bits, 64) / 64;
	u64 *bitmap = must_calloc(nr_words + 1, sizeof(u64));

	vec__each(block, &blocks)
		bitmap[*block / 64] |= BIT(*block % 64);
	text__append(section, (u64[]){ node, nr_bits, nr_bits }, 3 * sizeof(u64));
	text__append(section, bitmap, nr_words * sizeof(u64));
	free(bitmap);
	vec__free(&blocks);
}

static void describe_memory(struct text *section, const struct host *host, const numbers_t *nodes)
{
	char *block_size = host__read(host, "devices/system/memory/block_size_bytes");

	if (!block_size)
		return;
	put_u64(section, MEMORY_TOPOLOGY_VERSION);
	put_u64(section, strtoull(block_size, NULL, 16));
	put_u64(section, nodes->count);
	vec__each(node, nodes)
		put_memory_blocks(section, host, *node);
	free(block_size);
}

void describe_topology(struct writer *writer, const struct plan *plan)
{
	const struct host *host = plan->host;
	numbers_t nodes = numbers_after(host__list(host, NODE_FOLDER), "node");
	u64 sample_types = 0;

	describe_cpus(writer, host);
	describe_caches(writer, host);
	describe_nodes(writer__feature(writer, FEATURE_NUMA_TOPOLOGY), host, &nodes);
	/* A large machine has thousands of blocks, and they only serve to place physical addresses.
	 */
	vec__each(event, &plan->events)
		sample_types |= event->in_file.sample_type;
	if (sample_types & PERF_SAMPLE_PHYS_ADDR)
		describe_memory(writer__feature(writer, FEATURE_MEM_TOPOLOGY), host, &nodes);
	vec__free(&nodes);
}
