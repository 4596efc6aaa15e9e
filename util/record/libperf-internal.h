/* SPDX-License-Identifier: GPL-2.0 */
/* What groups, shared rings and AUX need of libperf, and its public headers do not give. */
#pragma once

#include <stddef.h>

struct perf_evsel;
struct perf_mmap;

/* Before the member is opened. */
void evsel__set_leader(struct perf_evsel *member, struct perf_evsel *leader);
/* The descriptor for the evsel's first thread on the CPU at that index in its map. */
int evsel__fd(const struct perf_evsel *evsel, int cpu_index);

/* Maps a ring of `size` bytes, a power of two. NULL leaves the cause in errno. */
struct perf_mmap *perf_mmap__new(int fd, size_t size);
void perf_mmap__delete(struct perf_mmap *map);
struct perf_event_mmap_page *perf_mmap__page(const struct perf_mmap *map);
