// SPDX-License-Identifier: GPL-2.0
/* The sections that only -I shows. */
#include "util/base/ranges.h"
#include "util/data/features.h"
#include "util/ui/header-sections.h"

#define FIRST_VERSION_WITH_DOMAIN_NAMES 17
/* Where perf cuts a node's list of memory blocks. */
#define BLOCK_LIST_LENGTH 99

/* Takes a list of strings, to be printed later. */
static struct bytes take_list(struct bytes *section)
{
	struct bytes list = *section;

	for (u32 left = bytes__count(section, sizeof(u32)); left; left--)
		bytes__string(section);
	return list;
}

static void print_siblings(struct section_view *view, const char *kind, struct bytes list)
{
	for (u32 left = bytes__count(&list, sizeof(u32)); left; left--) {
		struct substring cpus = bytes__string(&list);

		section_view__line(view, "sibling %-7s : %.*s", kind, SUBSTRING(cpus));
	}
}

/* The section has grown twice: by each CPU's core and socket, then by the dies. */
void print_cpu_topology(struct section_view *view)
{
	struct bytes sockets = take_list(&view->section), threads = take_list(&view->section);
	struct bytes rest = view->section, nr_cpus = view->env->features[FEATURE_NRCPUS];
	u64 count = bytes__u32(&nr_cpus);
	bool has_places = view->env->has_cores && bytes__take(&rest, count * 2 * sizeof(u32));
	struct bytes dies = take_list(&rest), peek = dies;
	bool has_dies = has_places && bytes__u32(&peek) && rest.left >= count * sizeof(u32);

	print_siblings(view, "sockets", sockets);
	if (has_dies)
		print_siblings(view, "dies", dies);
	print_siblings(view, "threads", threads);
	if (!has_places)
		section_view__line(view, "Core ID and Socket ID information is not available");
	for (u32 cpu = 0; has_places && cpu < count; cpu++) {
		struct cpu_place place = env__cpu(view->env, cpu);

		text__printf(view->out, "# CPU %u: Core ID %d, ", cpu, place.core);
		if (has_dies)
			text__printf(view->out, "Die ID %d, ", bytes__u32(&rest));
		text__printf(view->out, "Socket ID %d", place.socket);
		section_view__end_line(view);
	}
}

static void append_range(struct text *out, bool is_first, u64 first, u64 last)
{
	text__printf(out, "%s%lu", is_first ? "" : ",", first);
	if (last > first)
		text__printf(out, "-%lu", last);
}

/* In its shortest spelling: "0,1,2-2" is "0-2". */
static void append_cpu_list(struct text *out, struct substring cpus)
{
	char *list = must_strndup(cpus.start, cpus.length);
	ranges_t ranges = { 0 };
	struct error ignored;

	ranges__parse(&ranges, list, &ignored);
	for (size_t start = 0, end; start < ranges.count; start = end) {
		end = start + 1;
		while (end < ranges.count && ranges.at[end].first == ranges.at[end - 1].last + 1)
			end++;
		append_range(out, !start, ranges.at[start].first, ranges.at[end - 1].last);
	}
	vec__free(&ranges);
	free(list);
}

void print_numa_topology(struct section_view *view)
{
	for (u32 left = bytes__count(&view->section, sizeof(u64)); left; left--) {
		struct numa_node node = numa_node__take(&view->section);

		section_view__line(view, "node%u meminfo  : total = %lu kB, free = %lu kB",
				   node.number, node.total_kb, node.free_kb);
		text__printf(view->out, "# node%u cpu list : ", node.number);
		append_cpu_list(view->out, node.cpus);
		section_view__end_line(view);
	}
}

void print_caches(struct section_view *view)
{
	if (bytes__u32(&view->section) != 1)
		return;
	section_view__line(view, "CPU cache info:");
	for (u32 left = bytes__count(&view->section, sizeof(u64)); left; left--) {
		struct cache_level cache = cache_level__take(&view->section);

		section_view__line(view, " L%d %-15.*s %8.*s [%.*s]", cache.level,
				   SUBSTRING(cache.type), SUBSTRING(cache.size),
				   SUBSTRING(cache.cpus));
	}
}

static void print_memory_node(struct section_view *view, const struct memory_node *node)
{
	const char *unit = "BKMG";
	struct text list = { 0 };
	u64 size = 0;

	for (u64 block = 0; block < node->nr_blocks; block++) {
		u64 first = block;

		while (memory_node__has_block(node, block))
			block++;
		size += (block - first) * view->env->memory_block_size;
		if (block > first && list.length < BLOCK_LIST_LENGTH)
			append_range(&list, !list.length, first, block - 1);
	}
	for (; size >= 2 * KIB && unit[1]; unit++)
		size /= KIB;
	section_view__line(view, " %3lu [%lu%c]: %.*s", node->number, size, *unit,
			   BLOCK_LIST_LENGTH, text__cstring(&list));
	text__free(&list);
}

void print_memory_topology(struct section_view *view)
{
	const struct env *env = view->env;

	section_view__line(view,
			   "memory nodes (nr %zu, block size 0x%lx):", env->memory_nodes.count,
			   env->memory_block_size);
	vec__each(node, &env->memory_nodes)
		print_memory_node(view, node);
}

void print_hybrid_topology(struct section_view *view)
{
	section_view__line(view, "hybrid cpu system:");
	for (u32 left = bytes__count(&view->section, 2 * sizeof(u32)); left; left--) {
		struct substring pmu = bytes__string(&view->section);
		struct substring cpus = bytes__string(&view->section);

		section_view__line(view, "%.*s cpu list : %.*s", SUBSTRING(pmu), SUBSTRING(cpus));
	}
}

/* These labels have tabs, which are perf's and not to be escaped. */
static void print_tabbed(struct section_view *view, const char *label, u32 value)
{
	text__printf(view->out, "%s\t: %u\n", label, value);
	view->line_start = view->out->length;
}

static void print_domain_string(struct section_view *view, const char *label)
{
	struct substring string = bytes__string(&view->section);

	section_view__line(view, "Domain %-10s: %.*s", label, SUBSTRING(string));
}

void print_sched_domains(struct section_view *view)
{
	struct bytes *section = &view->section;
	u32 version = bytes__u32(section);

	print_tabbed(view, "# schedstat version", version);
	print_tabbed(view, "# Maximum sched domains", bytes__u32(section));
	while (section->left >= 2 * sizeof(u32)) {
		u32 count;

		print_tabbed(view, "# cpu\t", bytes__u32(section));
		count = bytes__count(section, 3 * sizeof(u32));
		print_tabbed(view, "# nr_domains", count);
		while (count--) {
			print_tabbed(view, "# Domain\t", bytes__u32(section));
			if (version >= FIRST_VERSION_WITH_DOMAIN_NAMES)
				print_domain_string(view, "name");
			print_domain_string(view, "cpu map");
			print_domain_string(view, "cpu list");
		}
	}
}
