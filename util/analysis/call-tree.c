// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/call-tree.h"

static u64 frame__place(const struct frame *frame)
{
	return frame->address ?: frame->symbol ? frame->symbol->start : 0;
}

/* An inlined function is one, whatever holds it. */
static bool is_known_by_name(const struct frame *frame)
{
	return frame->symbol && frame->symbol->is_inlined && !frame->address;
}

/* The end of a stack is first. Within a binary higher addresses lead, as in perf. */
static int compare_frames(const struct frame *a, const struct frame *b)
{
	if (!a || !b)
		return !!a - !!b;
	if (is_known_by_name(a) && is_known_by_name(b))
		return strcmp(b->symbol->raw_name, a->symbol->raw_name);
	if (is_known_by_name(a) || is_known_by_name(b))
		return is_known_by_name(a) ? -1 : 1;
	if (a->dso != b->dso && (!a->dso || !b->dso))
		return a->dso ? -1 : 1;
	if (a->dso != b->dso && strcmp(a->dso->path, b->dso->path) != 0)
		return strcmp(a->dso->path, b->dso->path);
	return compare_u64(frame__place(b), frame__place(a)) ?: !!a->symbol - !!b->symbol;
}

static int compare_paths(const void *a, const void *b)
{
	return compare_frames(((const struct call_path *)a)->stack,
			      ((const struct call_path *)b)->stack);
}

/* How many paths, from the first on, are at the same frame. */
static size_t count_alike(const struct call_path *paths, size_t count)
{
	size_t alike = 1;

	while (alike < count && !compare_paths(paths, &paths[alike]))
		alike++;
	return alike;
}

static void call_cost__add(struct call_cost *cost, struct call_cost more)
{
	cost->period += more.period;
	cost->samples += more.samples;
}

static struct call_cost total_cost(const struct call_path *paths, size_t count)
{
	struct call_cost total = { 0 };

	for (size_t i = 0; i < count; i++)
		call_cost__add(&total, paths[i].cost);
	return total;
}

static void take_frames(struct call_node *node, struct call_path *paths, size_t count)
{
	node->frames = paths->stack;
	while (paths->stack && count_alike(paths, count) == count) {
		for (size_t i = 0; i < count; i++)
			paths[i].stack = paths[i].stack->next;
		node->nr_frames++;
	}
}

static void branch_out(struct call_node *node, struct call_path *paths, size_t count,
		       u64 least_period, struct arena *arena)
{
	if (count > 1)
		qsort(paths, count, sizeof(*paths), compare_paths);
	for (; count && !paths->stack; count--)
		call_cost__add(&node->self, paths++->cost);

	for (size_t at = 0; at < count; at += count_alike(paths + at, count - at))
		node->nr_children++;
	if (count)
		node->children = arena__alloc(arena, node->nr_children * sizeof(*node));
	for (struct call_node *child = node->children; count; child++) {
		size_t alike = count_alike(paths, count);

		child->parent = node;
		child->total = total_cost(paths, alike);
		if (child->total.period >= least_period) {
			take_frames(child, paths, alike);
			branch_out(child, paths, alike, least_period, arena);
		}
		paths += alike;
		count -= alike;
	}
}

const struct call_node *call_tree__build(struct call_path *paths, size_t count, u64 least_period,
					 struct arena *arena)
{
	struct call_node *root = arena__alloc(arena, sizeof(*root));

	root->total = total_cost(paths, count);
	branch_out(root, paths, count, least_period, arena);
	return root;
}
