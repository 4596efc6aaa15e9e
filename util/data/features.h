/* SPDX-License-Identifier: GPL-2.0 */
/* Makes sense of the feature sections. One that is empty, unknown or unusable is skipped. */
#pragma once

#include "util/data/attr.h"
#include "util/data/env.h"

/* Fills the env, and the events' names and groups, from env->features. Fails only past a limit. */
int features__apply(struct env *env, struct event_list *events, struct error *err);

/* From an EVENT_DESC section. In a pipe it names only the events that came before it. */
void features__name_events(struct event_list *events, struct bytes section);

/* The entries of sections that the header text shows too. Each takes one from `section`. */

struct event_desc {
	struct perf_event_attr attr;
	struct substring name;
	struct bytes ids;
};

struct numa_node {
	u32 number;
	u64 total_kb;
	u64 free_kb;
	struct substring cpus;
};

struct cache_level {
	u32 level;
	u32 line_size;
	struct substring type;
	struct substring size;
	struct substring cpus;
};

struct event_desc event_desc__take(struct bytes *section, u32 attr_size);
struct numa_node numa_node__take(struct bytes *section);
struct cache_level cache_level__take(struct bytes *section);
