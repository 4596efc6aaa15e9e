// SPDX-License-Identifier: GPL-2.0
#include "util/data/features.h"

#include <elf.h>

#include "util/base/ranges.h"
#include "util/data/byte-order.h"
#include "util/data/tracing-data.h"

#define STRING_LEAST sizeof(u32)
#define AUXTRACE_TYPE_ARM_SPE 4
/* Each row of a report has columns for every member. */
#define MAX_GROUP_MEMBERS 256

static const struct architecture {
	const char *prefix; /* of uname -m */
	u32 elf_machine;
	enum arch arch;
	u32 cacheline_size;
} architectures[] = {
	{ "x86_64", EM_X86_64, ARCH_X86_64, 64 }, { "i386", EM_386, ARCH_I386, 64 },
	{ "i486", EM_386, ARCH_I386, 64 },	  { "i586", EM_386, ARCH_I386, 64 },
	{ "i686", EM_386, ARCH_I386, 64 },	  { "aarch64", EM_AARCH64, ARCH_ARM64, 64 },
	{ "arm64", EM_AARCH64, ARCH_ARM64, 64 },  { "ppc64", EM_PPC64, ARCH_PPC64, 128 },
	{ "s390", EM_S390, ARCH_OTHER, 256 },	  { "", EM_NONE, ARCH_OTHER, 64 },
};

struct event_desc event_desc__take(struct bytes *section, u32 attr_size)
{
	struct event_desc desc = { .attr = attr__read(bytes__split(section, attr_size)) };
	u64 nr_ids = bytes__u32(section);

	desc.name = bytes__string(section);
	desc.ids = bytes__split(section, nr_ids * sizeof(u64));
	return desc;
}

struct numa_node numa_node__take(struct bytes *section)
{
	struct numa_node node;

	node.number = bytes__u32(section);
	node.total_kb = bytes__u64(section);
	node.free_kb = bytes__u64(section);
	node.cpus = bytes__string(section);
	return node;
}

struct cache_level cache_level__take(struct bytes *section)
{
	struct cache_level cache;

	cache.level = bytes__u32(section);
	cache.line_size = bytes__u32(section);
	bytes__take(section, 2 * sizeof(u32)); /* sets and ways */
	cache.type = bytes__string(section);
	cache.size = bytes__string(section);
	cache.cpus = bytes__string(section);
	return cache;
}

static char *take_string(struct env *env, struct bytes *section)
{
	struct substring string = bytes__string(section);

	return env__keep(env, string.start, string.length);
}

static char *string_feature(struct env *env, enum feature feature)
{
	struct bytes section = env->features[feature];
	char *string = take_string(env, &section);

	return *string ? string : NULL;
}

static void read_cmdline(struct env *env, struct bytes section)
{
	for (u32 left = bytes__count(&section, STRING_LEAST); left && !section.failed; left--)
		vec__push(&env->cmdline, bytes__strdup(&section));
	if (section.failed)
		strings__free(&env->cmdline);
}

static void read_build_ids(struct env *env, struct bytes section)
{
	u8 *copy = must_malloc(UINT16_MAX);

	while (section.left) {
		struct bytes header = section;
		const u8 *entry;
		u16 size;

		bytes__take(&header, offsetof(struct record, size));
		size = bytes__u16(&header);
		entry = bytes__take(&section, size);
		if (!entry || size < sizeof(struct perf_record_header_build_id))
			break;
		memcpy(copy, entry, size);
		if (section.swapped)
			swap_members(copy, copy + size, "4224");
		env__add_build_id(env, (const struct record *)copy);
	}
	free(copy);
}

static struct cpu_place *place_of(struct env *env, u32 cpu)
{
	while (env->cpus.count <= cpu)
		vec__push(&env->cpus, (struct cpu_place){ -1, -1, -1 });
	env->nr_cpus = max_u64(env->nr_cpus, cpu + 1);
	return &env->cpus.at[cpu];
}

/*
 * Old sections end after the lists of each socket's and each core's CPUs. We tell as perf does, by
 * counting every string as padded in perf's way, which other writers do not follow.
 */
static void read_cpu_topology(struct env *env, struct bytes section)
{
	u64 size = section.left, lists_size = 2 * sizeof(u32);

	for (int list = 0; list < 2; list++)
		for (u32 left = bytes__count(&section, STRING_LEAST); left; left--)
			lists_size +=
				sizeof(u32) + align_up(bytes__string(&section).length + 1, 64);
	if (size <= lists_size || section.left / (2 * sizeof(u32)) < env->nr_cpus)
		return;
	env->has_cores = true;
	for (u32 cpu = 0; cpu < env->nr_cpus; cpu++) {
		place_of(env, cpu)->core = bytes__u32(&section);
		place_of(env, cpu)->socket = bytes__u32(&section);
	}
}

/* `budget` keeps overlapping lists from taking long. */
static void place_node(struct env *env, const struct numa_node *node, u32 *budget)
{
	char *list = must_strndup(node->cpus.start, node->cpus.length);
	ranges_t ranges = { 0 };
	struct error ignored;

	env->nr_nodes = max_u64(env->nr_nodes, node->number + 1);
	if (!ranges__parse(&ranges, list, &ignored))
		vec__each(range, &ranges)
			for (u64 cpu = range->first;
			     cpu <= range->last && range->last < MAX_CPUS && *budget; --*budget)
				place_of(env, cpu++)->node = node->number;
	vec__free(&ranges);
	free(list);
}

static void read_numa_topology(struct env *env, struct bytes section)
{
	u32 budget = MAX_CPUS;

	for (u32 left = bytes__count(&section, STRING_LEAST); left; left--) {
		struct numa_node node = numa_node__take(&section);

		if (!section.failed && node.number < MAX_NODES)
			place_node(env, &node, &budget);
	}
}

static void read_memory_topology(struct env *env, struct bytes section)
{
	u64 version = bytes__u64(&section), count;

	env->memory_block_size = bytes__u64(&section);
	count = bytes__u64(&section);
	if (version != 1 || !env->memory_block_size || count > MAX_NODES)
		return;
	while (count--) {
		struct memory_node node = { .number = bytes__u64(&section) };

		bytes__u64(&section); /* the bitmap's size, which follows again */
		node.nr_blocks = bytes__u64(&section);
		node.blocks = bytes__split(
			&section, (node.nr_blocks / 64 + !!(node.nr_blocks % 64)) * sizeof(u64));
		if (!section.failed && node.number < MAX_NODES)
			vec__push(&env->memory_nodes, node);
	}
}

static void read_pmu_mappings(struct env *env, struct bytes section)
{
	for (u32 left = min_u64(bytes__count(&section, STRING_LEAST), MAX_PMUS); left; left--) {
		struct pmu_mapping pmu = { .type = bytes__u32(&section) };

		pmu.name = take_string(env, &section);
		if (section.failed)
			return;
		vec__push(&env->pmus, pmu);
	}
}

/* The PMU's name follows its capabilities, unless it is given. */
static void read_caps(struct env *env, struct bytes *section, const char *pmu)
{
	size_t first = env->pmu_caps.count;

	for (u32 left = bytes__count(section, 2 * STRING_LEAST); left; left--) {
		struct pmu_cap cap = { .name = take_string(env, section) };

		cap.value = take_string(env, section);
		vec__push(&env->pmu_caps, cap);
	}
	pmu = pmu ?: take_string(env, section);
	if (section->failed)
		env->pmu_caps.count = first;
	for (size_t i = first; i < env->pmu_caps.count; i++)
		env->pmu_caps.at[i].pmu = pmu;
}

static void read_cpu_pmu_caps(struct env *env, struct bytes section)
{
	read_caps(env, &section, "cpu");
}

static void read_pmu_caps(struct env *env, struct bytes section)
{
	for (u32 left = bytes__count(&section, 2 * STRING_LEAST); left; left--)
		read_caps(env, &section, NULL);
}

static void read_sample_time(struct env *env, struct bytes section)
{
	if (section.left < 2 * sizeof(u64))
		return;
	env->first_sample_time = bytes__u64(&section);
	env->last_sample_time = bytes__u64(&section);
}

static void read_clock_data(struct env *env, struct bytes section)
{
	u32 version = bytes__u32(&section);
	struct clock_reference clock = { .known = true, .clockid = bytes__u32(&section) };

	clock.wall_ns = bytes__u64(&section);
	clock.clock_ns = bytes__u64(&section);
	if (version == 1 && !section.failed)
		env->clock = clock;
}

static void read_tracing_data(struct env *env, struct bytes section)
{
	env->tracing_data = section.at;
	env->tracing_data_size = section.left;
	tracing_data__read_names(env);
}

static void consider_line_size(struct env *env, u32 size)
{
	if (size >= 16 && size <= 512 && !(size & (size - 1)))
		env->cacheline_size = size;
}

static void read_caches(struct env *env, struct bytes section)
{
	if (bytes__u32(&section) != 1)
		return;
	for (u32 left = bytes__count(&section, STRING_LEAST); left; left--) {
		struct cache_level cache = cache_level__take(&section);

		if (!section.failed && cache.level == 1) {
			consider_line_size(env, cache.line_size);
			return;
		}
	}
}

static void read_line_size(struct env *env, struct bytes section)
{
	consider_line_size(env, bytes__u32(&section));
}

static const struct architecture *find_architecture(const char *name, u32 elf_machine)
{
	const struct architecture *found = architectures;

	while (*found->prefix &&
	       !(name ? starts_with(name, found->prefix) : found->elf_machine == elf_machine))
		found++;
	return found;
}

enum arch arch__from_name(const char *name)
{
	return find_architecture(name, EM_NONE)->arch;
}

static void read_architecture(struct env *env)
{
	struct bytes section = env->features[FEATURE_E_MACHINE];
	const struct architecture *found;
	u32 machine = bytes__u32(&section);

	/* A killed recorder leaves no features, but this trace has only one source. */
	if (env->auxtrace_info && load_u32(env->auxtrace_info + 1) == AUXTRACE_TYPE_ARM_SPE)
		machine = EM_AARCH64;
	env->arch_name = string_feature(env, FEATURE_ARCH);
	found = find_architecture(env->arch_name, machine);
	env->arch = found->arch;
	env->cacheline_size = found->cacheline_size;
}

void features__name_events(struct event_list *events, struct bytes section)
{
	u32 count = bytes__count(&section, PERF_ATTR_SIZE_VER0), attr_size = bytes__u32(&section);

	for (u32 i = 0; i < count && i < events->all.count; i++) {
		struct event_desc desc = event_desc__take(&section, attr_size);
		struct event *event = events->all.at[i];

		if (!section.failed && !event->name && desc.name.length)
			event->name = must_strndup(desc.name.start, desc.name.length);
	}
}

static void read_groups(struct event_list *events, struct bytes section)
{
	u64 next = 0;

	for (u32 left = bytes__count(&section, STRING_LEAST); left; left--) {
		struct substring name = bytes__string(&section);
		u64 first = bytes__u32(&section), count = bytes__u32(&section);
		struct event *leader;

		if (!count || first < next || first + count > events->all.count)
			return;
		next = first + count;
		if (count > MAX_GROUP_MEMBERS)
			continue;
		leader = events->all.at[first];
		leader->nr_members = count;
		if (strncmp(name.start, "{anon_group}", name.length) != 0)
			leader->group_name = must_strndup(name.start, name.length);
		for (u64 i = first; i < next; i++)
			events->all.at[i]->leader = leader;
	}
}

int features__apply(struct env *env, struct event_list *events, struct error *err)
{
	/* A later feature overrides an earlier one. */
	static void (*const readers[NR_FEATURES])(struct env *, struct bytes) = {
		[FEATURE_TRACING_DATA] = read_tracing_data,
		[FEATURE_BUILD_ID] = read_build_ids,
		[FEATURE_CMDLINE] = read_cmdline,
		[FEATURE_CPU_TOPOLOGY] = read_cpu_topology,
		[FEATURE_NUMA_TOPOLOGY] = read_numa_topology,
		[FEATURE_PMU_MAPPINGS] = read_pmu_mappings,
		[FEATURE_CACHE] = read_caches,
		[FEATURE_SAMPLE_TIME] = read_sample_time,
		[FEATURE_MEM_TOPOLOGY] = read_memory_topology,
		[FEATURE_CPU_PMU_CAPS] = read_cpu_pmu_caps,
		[FEATURE_CLOCK_DATA] = read_clock_data,
		[FEATURE_PMU_CAPS] = read_pmu_caps,
		[FEATURE_CLN_SIZE] = read_line_size,
	};
	struct bytes nr_cpus = env->features[FEATURE_NRCPUS];

	env->nr_cpus = bytes__u32(&nr_cpus);
	if (env->nr_cpus > MAX_CPUS)
		return error__set(err, "it has %u CPUs, more than the limit of %d", env->nr_cpus,
				  MAX_CPUS);
	env->hostname = string_feature(env, FEATURE_HOSTNAME);
	env->os_release = string_feature(env, FEATURE_OSRELEASE);
	env->cpuid = string_feature(env, FEATURE_CPUID);
	read_architecture(env);
	for (size_t feature = 0; feature < NR_FEATURES; feature++)
		if (readers[feature] && env->features[feature].left)
			readers[feature](env, env->features[feature]);
	if (!env->pipe_mode)
		features__name_events(events, env->features[FEATURE_EVENT_DESC]);
	read_groups(events, env->features[FEATURE_GROUP_DESC]);
	return 0;
}
