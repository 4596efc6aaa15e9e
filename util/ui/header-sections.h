/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind header.h share. */
#pragma once

#include "util/base/text.h"
#include "util/data/env.h"
#include "util/data/event.h"

#define SUBSTRING(string) (string).length, (string).start /* for %.*s */

/* One feature section being shown. If `section` has failed in the end, its lines are taken back. */
struct section_view {
	struct text *out;
	const struct env *env;
	const struct event_list *events;
	struct bytes section;
	const char *label;
	size_t line_start;
};

typedef void section_print_fn(struct section_view *view);

/* Ends a line that was appended piece by piece, escaping what the recording put in it. */
void section_view__end_line(struct section_view *view);
/* Appends "# ", the text and the line's end. */
PRINTF_LIKE(2) void section_view__line(struct section_view *view, const char *format, ...);

section_print_fn print_cpu_topology, print_numa_topology, print_caches, print_memory_topology,
	print_hybrid_topology, print_sched_domains, print_bpf_programs, print_btf_ids;
