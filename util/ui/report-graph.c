// SPDX-License-Identifier: GPL-2.0
#include "util/ui/report-graph.h"

#include <math.h>

#include "util/analysis/call-tree.h"
#include "util/base/sort.h"

#define MARGIN "            "
#define TRUNK "|          "
#define NO_TRUNK "           "

struct graph {
	const struct graph_options *options;
	const struct report_style *style;
	u64 whole;	    /* the section's */
	struct text margin; /* what begins each line at this depth */
	struct text *out;
};

/* Nodes, as the values of items whose keys put the heaviest first. */
typedef VEC(struct keyed) nodes_t;

static const struct call_node *node_of(const struct keyed *item)
{
	return (const struct call_node *)item->value;
}

static void print_line(const struct frame *frame, struct text *out)
{
	struct source_line line = frame->line ? *frame->line : (struct source_line){ 0 };

	text__char(out, ' ');
	if (line.file || dso__find_source_line(frame->dso, frame->dso_address, &line)) {
		text__name(out, basename(line.file), 0);
		text__printf(out, ":%u", line.line);
	} else {
		text__printf(out, "+%lu", frame->dso_address - frame->symbol->start);
	}
}

static void print_frame(const struct graph *graph, const struct frame *frame)
{
	if (!frame->symbol) {
		text__printf(graph->out, "%#lx", frame->address);
		return;
	}
	text__name(graph->out, symbol__name(frame->dso, frame->symbol), 0);
	if (graph->options->by_address)
		print_line(frame, graph->out);
	if (frame->symbol->is_inlined)
		text__string(graph->out, INLINED_MARK);
}

static void print_cost(const struct graph *graph, struct call_cost cost, u64 whole)
{
	if (graph->options->value == GRAPH_PERCENT)
		text__percent(graph->out, "", percent_of(cost.period, whole), 0,
			      graph->style->color);
	else
		text__unsigned(graph->out,
			       graph->options->value == GRAPH_PERIOD ? cost.period : cost.samples,
			       0);
}

static void start_line(const struct graph *graph, const char *rest)
{
	text__append(graph->out, graph->margin.data, graph->margin.length);
	text__string(graph->out, rest);
}

static size_t within_limit(const struct graph *graph, size_t count)
{
	return graph->options->print_limit ? min_u64(count, graph->options->print_limit) : count;
}

static u64 least_period(const struct graph *graph)
{
	return graph->whole * (graph->options->min_percent / 100);
}

static nodes_t children_to_show(const struct graph *graph, const struct call_node *node)
{
	u64 least = least_period(graph);
	nodes_t shown = { 0 };

	if (graph->options->style == GRAPH_FRACTAL)
		least = ceil((node->total.period - node->self.period) *
			     (graph->options->min_percent / 100));
	for (size_t i = 0; i < node->nr_children; i++)
		if (node->children[i].total.period >= least)
			vec__push(&shown, (struct keyed){ ~node->children[i].total.period,
							  (u64)&node->children[i] });
	sort_keyed(shown.at, shown.count);
	return shown;
}

static void start_branch(const struct graph *graph, bool is_last, struct call_cost cost, u64 whole)
{
	start_line(graph, is_last ? " --" : "|--");
	print_cost(graph, cost, whole);
	text__string(graph->out, "--");
}

/* Each on a line of its own; the first line has been begun. */
static void print_frames(const struct graph *graph, const struct frame *frame, size_t count)
{
	for (size_t i = 0; i < count; i++, frame = frame->next) {
		if (i)
			start_line(graph, "");
		print_frame(graph, frame);
		text__char(graph->out, '\n');
	}
}

/* In a fractal graph the shares are of `of`, and what is too small to show is summed up. */
static void print_branches(struct graph *graph, const struct call_node *node, struct call_cost of)
{
	bool fractal = graph->options->style == GRAPH_FRACTAL;
	u64 whole = fractal ? of.period : graph->whole;
	nodes_t shown = children_to_show(graph, node);
	struct call_cost rest = of;

	for (size_t i = 0; i < within_limit(graph, shown.count); i++) {
		const struct call_node *child = node_of(&shown.at[i]);
		bool is_last;

		rest.period -= child->total.period;
		rest.samples -= child->total.samples;
		is_last = i + 1 == shown.count && !(fractal && rest.period);
		start_line(graph, TRUNK "\n");
		start_branch(graph, is_last, child->total, whole);
		text__string(&graph->margin, is_last ? NO_TRUNK : TRUNK);
		print_frames(graph, child->frames, child->nr_frames);
		print_branches(graph, child,
			       (struct call_cost){ child->total.period - child->self.period,
						   child->total.samples - child->self.samples });
		graph->margin.length -= strlen(TRUNK);
	}
	if (fractal && rest.period && rest.period != of.period) {
		start_branch(graph, true, rest, whole);
		text__string(graph->out, "[...]\n");
	}
	vec__free(&shown);
}

/* What all of a row's stacks begin with needs no percentage. */
static void print_tree(struct graph *graph, const struct call_node *root, bool skips_first)
{
	nodes_t shown = children_to_show(graph, root);
	const struct call_node *stem = shown.count == 1 ? node_of(shown.at) : NULL;
	size_t start = graph->out->length;

	vec__free(&shown);
	text__string(&graph->margin, MARGIN);
	if (!stem || stem->total.period != root->total.period) {
		stem = root;
	} else if (stem->nr_frames > skips_first) {
		start_line(graph, "|\n");
		start_line(graph, "---");
		text__string(&graph->margin, "   ");
		print_frames(graph, skips_first ? stem->frames->next : stem->frames,
			     within_limit(graph, stem->nr_frames - skips_first));
	}
	print_branches(graph, stem, root->total);
	if (graph->out->length > start)
		text__char(graph->out, '\n');
}

static void find_ends(const struct graph *graph, const struct call_node *node, nodes_t *ends)
{
	for (size_t i = 0; i < node->nr_children; i++)
		find_ends(graph, &node->children[i], ends);
	if (node->parent && node->self.period && node->self.period >= least_period(graph))
		vec__push(ends, (struct keyed){ ~node->self.period, (u64)node });
}

/* From the root to the node, with `between` before all frames but the first. */
static void print_path(const struct graph *graph, const struct call_node *node, const char *between)
{
	const struct frame *frame = node->frames;

	if (node->parent->parent)
		print_path(graph, node->parent, between);
	for (size_t i = 0; i < node->nr_frames; i++, frame = frame->next) {
		if (i || node->parent->parent)
			text__string(graph->out, between);
		print_frame(graph, frame);
	}
}

static void print_paths(const struct graph *graph, const struct call_node *root)
{
	const char *new_line = "\n" MARGIN "    ";
	bool folded = graph->options->style == GRAPH_FOLDED;
	nodes_t ends = { 0 };

	find_ends(graph, root, &ends);
	sort_keyed(ends.at, ends.count);
	for (size_t i = 0; i < within_limit(graph, ends.count); i++) {
		const struct call_node *end = node_of(&ends.at[i]);

		text__string(graph->out, folded ? "" : NO_TRUNK);
		print_cost(graph, folded ? end->self : end->total, graph->whole);
		text__string(graph->out, folded ? " " : new_line);
		print_path(graph, end, folded ? graph->style->separator ?: ";" : new_line);
		text__string(graph->out, folded ? "\n" : "\n\n");
	}
	vec__free(&ends);
}

static const struct call_node *build_tree(const struct report_plan *plan, const struct view *stacks,
					  size_t row, u64 least, struct arena *arena)
{
	size_t first = view__first_child(stacks, row), count = 0;
	size_t end = view__first_child(stacks, row + 1);
	struct call_path *paths = must_calloc(end - first, sizeof(*paths));
	const struct call_node *root;

	for (size_t i = first; i < end; i++) {
		struct call_path path = {
			(const struct frame *)view__value(stacks, i, plan->stack_field).part[0],
			{ view__sum(stacks, i, (struct sum_id){ .measure = plan->with_children }),
			  view__sum(stacks, i, (struct sum_id){ .measure = plan->stack_samples }) },
		};

		if (path.cost.samples)
			paths[count++] = path;
	}
	root = call_tree__build(paths, count, least, arena);
	free(paths);
	return root;
}

void report_graph__print(const struct report_cells *cells, const struct report_views *views,
			 size_t row, struct text *out)
{
	const struct report *report = cells->report;
	const struct report_options *options = report->options;
	struct graph graph = {
		.options = &options->graph,
		.style = cells->style,
		.whole = report__whole(report, views->stacks,
				       (struct sum_id){ .measure = report->plan.overhead }),
		.out = out,
	};
	struct arena arena = { 0 };
	u64 least = options->graph.style == GRAPH_FRACTAL ? 0 : least_period(&graph);
	const struct call_node *root;

	if (view__sum(views->stacks->parent, row,
		      (struct sum_id){ .measure = report->plan.with_children }) < least)
		return;
	root = build_tree(&report->plan, views->stacks, row, least, &arena);
	/* In a report by symbol, the row itself stands for the first frame. */
	if (options->graph.style == GRAPH_FLAT || options->graph.style == GRAPH_FOLDED)
		print_paths(&graph, root);
	else
		print_tree(&graph, root,
			   !options->fields && options->sort && starts_with(options->sort, "sym"));
	text__free(&graph.margin);
	arena__free(&arena);
}
