/* SPDX-License-Identifier: GPL-2.0 */
/* What already runs, from /proc, as the records that the kernel would have written for it. */
#pragma once

#include "util/record/counters.h"

/* Appends the threads of --pid and --tid, each once, and the processes that they belong to. */
int tasks__find(const struct record_options *options, pids_t *threads, pids_t *processes,
		struct error *err);
void tasks__list_processes(pids_t *processes);

/* `tracker` is the attr of the event that reports later changes. The records have time 0. */
void tasks__describe(const pids_t *processes, const struct perf_event_attr *tracker,
		     struct text *out);
/* The kernel and its modules. False if it hides their addresses from us. */
bool tasks__describe_kernel(const struct perf_event_attr *tracker, struct text *out);
