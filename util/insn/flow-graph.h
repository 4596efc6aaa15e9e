/* SPDX-License-Identifier: GPL-2.0 */
/* A function's instructions, cut into blocks that are entered only at their start. */
#pragma once

#include "util/insn/effect.h"
#include "util/symbols/variables.h"

#define NO_BLOCK UINT32_MAX

struct block {
	u32 first; /* of the effects */
	u32 end;
	u32 successors[2];
	bool has_predecessor; /* other than a computed jump */
};

struct flow_graph {
	effects_t effects;	  /* by address */
	VEC(struct block) blocks; /* without padding that nothing leads to */
};

void flow_graph__build(struct flow_graph *graph, const struct instruction_set *set,
		       const struct function *function);
void flow_graph__free(struct flow_graph *graph);
/* The number of instructions that start before an address. */
size_t flow_graph__position(const struct flow_graph *graph, u64 vaddr);
