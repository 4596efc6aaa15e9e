// SPDX-License-Identifier: GPL-2.0
#include "util/insn/flow-graph.h"

/* The rest of a longer function stays unknown. */
#define MAX_CODE_SIZE (512 * KIB)

static void decode_all(struct flow_graph *graph, const struct instruction_set *set,
		       const struct function *function)
{
	u64 left = MAX_CODE_SIZE, end = 0;

	vec__each(range, &function->code) {
		u64 size = min_u64(range->end - range->start, left);

		if (range->start < end)
			continue;
		set->decode(range->bytes, size, range->start, &graph->effects);
		left -= size;
		end = range->end;
	}
}

size_t flow_graph__position(const struct flow_graph *graph, u64 vaddr)
{
	size_t low = 0, high = graph->effects.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (graph->effects.at[middle].vaddr < vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* These two give the index of an instruction, or the number of instructions for none. */
static size_t target_of(const struct flow_graph *graph, size_t index)
{
	const struct effect *effect = &graph->effects.at[index];
	size_t count = graph->effects.count, target;

	if (effect->flow != FLOW_BRANCH && effect->flow != FLOW_JUMP)
		return count;
	target = flow_graph__position(graph, effect->target);
	return target < count && graph->effects.at[target].vaddr == effect->target ? target : count;
}

static size_t next_of(const struct flow_graph *graph, size_t index)
{
	const struct effect *effect = &graph->effects.at[index];

	if (effect->flow == FLOW_JUMP || effect->flow == FLOW_COMPUTED_JUMP ||
	    effect->flow == FLOW_STOP || index + 1 == graph->effects.count ||
	    effect[1].vaddr != effect->vaddr + effect->length)
		return graph->effects.count;
	return index + 1;
}

/* On entry `block_of` is 0 at each target. On return it has the blocks that start there. */
static void cut_blocks(struct flow_graph *graph, u32 *block_of)
{
	bool is_reached = false, must_cut = true;

	for (size_t i = 0; i < graph->effects.count; i++) {
		bool is_target = block_of[i] != NO_BLOCK;

		if (!is_reached && !is_target && graph->effects.at[i].flow == FLOW_PADDING)
			continue;
		if (must_cut || is_target) {
			block_of[i] = graph->blocks.count;
			vec__push(&graph->blocks,
				  (struct block){ .first = i,
						  .has_predecessor = is_reached || is_target });
		}
		vec__last(&graph->blocks).end = i + 1;
		is_reached = next_of(graph, i) < graph->effects.count;
		must_cut = !is_reached || graph->effects.at[i].flow == FLOW_BRANCH;
	}
}

void flow_graph__build(struct flow_graph *graph, const struct instruction_set *set,
		       const struct function *function)
{
	size_t count;
	u32 *block_of;

	*graph = (struct flow_graph){ 0 };
	decode_all(graph, set, function);
	count = graph->effects.count;
	block_of = must_calloc(count + 1, sizeof(*block_of));
	memset(block_of, 0xff, count * sizeof(*block_of));
	for (size_t i = 0; i < count; i++)
		block_of[target_of(graph, i)] = 0;
	block_of[flow_graph__position(graph, function->entry)] = 0;
	block_of[count] = NO_BLOCK;
	cut_blocks(graph, block_of);
	vec__each(block, &graph->blocks) {
		block->successors[0] = block_of[next_of(graph, block->end - 1)];
		block->successors[1] = block_of[target_of(graph, block->end - 1)];
	}
	free(block_of);
}

void flow_graph__free(struct flow_graph *graph)
{
	vec__free(&graph->effects);
	vec__free(&graph->blocks);
}
