/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks of one row, merged where they begin alike. */
#pragma once

#include "util/analysis/call-stacks.h"

struct call_cost {
	u64 period;
	u64 samples;
};

struct call_path {
	const struct frame *stack;
	struct call_cost cost;
};

/* A run of frames in which no stack ends or branches off. The root has none. */
struct call_node {
	const struct frame *frames;
	size_t nr_frames;
	const struct call_node *parent;
	struct call_node *children; /* in an order that depends only on their frames */
	size_t nr_children;
	struct call_cost self; /* of the stacks that end here */
	struct call_cost total;
};

/* Uses up `paths`. A node below `least_period` has only its total. The nodes live in the arena. */
const struct call_node *call_tree__build(struct call_path *paths, size_t count, u64 least_period,
					 struct arena *arena);
