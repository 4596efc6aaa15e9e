// SPDX-License-Identifier: GPL-2.0
/* These headers bring the kernel's own types and macros, so this file includes none of ours. */
#include "util/record/libperf-internal.h"

#include <internal/evsel.h>
#include <internal/mmap.h>
#include <internal/xyarray.h>
#include <stdlib.h>
#include <sys/mman.h>

void evsel__set_leader(struct perf_evsel *member, struct perf_evsel *leader)
{
	member->leader = leader;
}

int evsel__fd(const struct perf_evsel *evsel, int cpu_index)
{
	return *(int *)__xyarray__entry(evsel->fd, cpu_index, 0);
}

struct perf_mmap *perf_mmap__new(int fd, size_t size)
{
	struct perf_mmap_param how = { .prot = PROT_READ | PROT_WRITE, .mask = size - 1 };
	struct perf_mmap *map = calloc(1, sizeof(*map));

	if (!map)
		return NULL;
	perf_mmap__init(map, NULL, false, NULL);
	if (perf_mmap__mmap(map, &how, fd, (struct perf_cpu){ -1 })) {
		free(map);
		return NULL;
	}
	/* With one reference, libperf unmaps a ring as soon as it is empty. */
	refcount_set(&map->refcnt, 2);
	return map;
}

void perf_mmap__delete(struct perf_mmap *map)
{
	perf_mmap__munmap(map);
	free(map);
}

struct perf_event_mmap_page *perf_mmap__page(const struct perf_mmap *map)
{
	return map->base;
}
