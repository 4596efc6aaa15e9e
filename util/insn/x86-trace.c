// SPDX-License-Identifier: GPL-2.0
/*
 * An instruction such as mov (%rax),%rax destroys its own address. There are two ways to one:
 * work it out again from what led up to it, or run on until the instruction comes round.
 */
#include "util/insn/x86-trace.h"

#define MOST_STEPS_BACK 16
#define MOST_STEPS_AHEAD 320
#define MOST_STEPS_TO_STORE 16

static struct x86_value address_at(const struct x86_trace *trace, const struct x86_state *state,
				   const struct x86_node *node)
{
	return x86_state__address(state, &node->insn.access, x86_node__next_ip(node, trace->base));
}

static void step(const struct x86_trace *trace, struct x86_state *state,
		 const struct x86_node *node)
{
	x86_state__step(state, &node->insn, x86_node__next_ip(node, trace->base));
}

static void step_back(const struct x86_trace *trace, struct x86_state *state,
		      const struct x86_node *node)
{
	x86_state__step_back(state, &node->insn, x86_node__next_ip(node, trace->base));
}

static void start(const struct x86_trace *trace, struct x86_state *state)
{
	x86_state__init(state, trace->snapshot);
	state->memory = trace->memory;
	x86_frame__recall(trace->code, trace->base, trace->access, state);
	if (trace->notes)
		x86_notes__recall(trace->notes, state);
}

/*
 * Walks back through the block, noting what is still known at each point, and then forward, which
 * recomputes the registers that were overwritten from those that were not.
 */
static struct x86_value replay(const struct x86_trace *trace)
{
	struct x86_value known[MOST_STEPS_BACK][NR_X86_REGISTERS];
	const struct x86_node *node = &trace->code->nodes.at[trace->access];
	struct x86_state state;
	size_t depth = 0;

	start(trace, &state);
	step_back(trace, &state, node);
	while (depth < MOST_STEPS_BACK && x86_node__follows_on(node) && !state.stack_is_stale) {
		struct x86_state earlier = state;

		step_back(trace, &earlier, node - 1);
		if (earlier.stack_is_stale)
			break;
		memcpy(known[depth++], state.registers, sizeof(state.registers));
		state = earlier;
		node--;
	}
	while (depth--) {
		step(trace, &state, node++);
		for (size_t i = 0; i < NR_X86_REGISTERS; i++)
			if (!known[depth][i].doubt)
				state.registers[i] = known[depth][i];
	}
	return address_at(trace, &state, node);
}

struct x86_value x86_trace__back(const struct x86_trace *trace)
{
	const struct x86_node *node = &trace->code->nodes.at[trace->access];
	struct x86_value address;
	struct x86_state state;

	x86_state__init(&state, trace->snapshot);
	step_back(trace, &state, node);
	address = address_at(trace, &state, node);
	return address.doubt ? replay(trace) : address;
}

/* Whether a forward branch leaves a loop that is tested at its top. */
static bool is_loop_exit(const struct x86_code *code, u32 branch)
{
	const struct x86_node *last = &code->nodes.at[code->nodes.at[branch].target - 1];

	return last->insn.operation == X86_JUMP && last->target <= branch;
}

/* The instruction that runs after this one, or X86_NOWHERE if there is no telling. */
static u32 successor(const struct x86_code *code, const struct x86_state *state, u32 index)
{
	const struct x86_node *node = &code->nodes.at[index];
	struct x86_value taken;

	switch (node->insn.operation) {
	case X86_JUMP:
		return node->target;
	case X86_SYSTEM:
	case X86_END:
		return X86_NOWHERE;
	case X86_BRANCH:
		break;
	default:
		return index + 1;
	}
	taken = x86_state__test(state, node->insn.condition);
	if (!taken.doubt)
		return taken.bits ? node->target : index + 1;
	/* The one guess: a loop that is counted in a variable that we cannot see goes on. */
	if (taken.doubt != X86_LOCAL || node->target == X86_NOWHERE)
		return X86_NOWHERE;
	if (node->target <= index)
		return node->target;
	return is_loop_exit(code, index) ? index + 1 : X86_NOWHERE;
}

/* The same load but for its registers, as unrolling a loop makes. */
static bool is_copy(const struct x86_insn *a, const struct x86_insn *b)
{
	return a->operation == b->operation && b->access.load && b->written &&
	       b->operands[0].kind == X86_REGISTER && a->access.size == b->access.size &&
	       a->access.displacement == b->access.displacement &&
	       a->access.scale == b->access.scale;
}

/*
 * In an unrolled pointer chase, the instruction comes round only after its copies, with an address
 * that they loaded. The first copy's address then stands for it. The chase is followed by marking
 * what each copy loads: without it, the two loads of **p would pass for copies.
 */
struct x86_value x86_trace__ahead(const struct x86_trace *trace, u32 *top)
{
	const struct x86_code *code = trace->code;
	const struct x86_node *wanted = &code->nodes.at[trace->access];
	struct x86_value first_copy = x86_value__lost();
	struct x86_state state;
	u32 index = trace->sampled;

	start(trace, &state);
	*top = index;
	for (size_t steps = 0; steps < MOST_STEPS_AHEAD && index < code->nodes.count; steps++) {
		const struct x86_node *node = &code->nodes.at[index];
		struct x86_value address = address_at(trace, &state, node);
		bool chases = is_copy(&wanted->insn, &node->insn) &&
			      (first_copy.doubt ? !address.doubt : address.doubt == X86_CHASED);

		*top = min_u64(*top, index);
		if (node == wanted)
			return address.doubt == X86_CHASED ? first_copy : address;
		index = successor(code, &state, index);
		step(trace, &state, node);
		if (chases && state.registers[node->insn.operands[0].reg].doubt) {
			state.registers[node->insn.operands[0].reg].doubt = X86_CHASED;
			if (first_copy.doubt)
				first_copy = address;
		}
	}
	return x86_value__lost();
}

bool x86_trace__stores_soon(const struct x86_trace *trace, u64 address)
{
	const struct x86_code *code = trace->code;
	struct x86_state state;
	u32 index = trace->sampled;

	start(trace, &state);
	for (size_t steps = 0; steps < MOST_STEPS_TO_STORE && index < code->nodes.count; steps++) {
		const struct x86_node *node = &code->nodes.at[index];
		struct x86_value stored = address_at(trace, &state, node);

		if (index == trace->access || node->insn.operation == X86_CALL)
			break;
		if (node->insn.access.store && !stored.doubt && stored.bits == address)
			return true;
		index = successor(code, &state, index);
		step(trace, &state, node);
	}
	return false;
}
