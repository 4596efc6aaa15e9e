// SPDX-License-Identifier: GPL-2.0
/*
 * Several instructions may lead to the sampled one. The flags rule out the branches that did not go
 * this way. If that is not enough, each way is run again, to see whether it ends in these
 * registers.
 */
#include "util/insn/x86-suspects.h"

#include "util/base/table.h"

#define MOST_STEPS_TO_BRANCH 8
#define LONGEST_REPLAY 12
/* A loop is followed within this many instructions around the sampled one. */
#define LOOP_SPAN 1024

static u32 count_all(const struct x86_suspects *suspects)
{
	return suspects->nr_accesses + suspects->nr_others;
}

/* The access that ends with an instruction, or X86_NOWHERE. */
static u32 access_of(const struct x86_code *code, u32 index)
{
	const struct x86_node *node;

	if (index == X86_NOWHERE)
		return X86_NOWHERE;
	node = &code->nodes.at[index];
	if (node->insn.operation == X86_BRANCH && node->fallen_into &&
	    node->first_jumper == X86_NOWHERE && node[-1].insn.fusible &&
	    node[-1].insn.access.load && !node->insn.written)
		return index - 1;
	/* After a call, what ran last is the callee's return. */
	return x86_insn__accesses_memory(&node->insn) && node->insn.operation != X86_CALL
		       ? index
		       : X86_NOWHERE;
}

static void add(struct x86_suspects *suspects, const struct x86_code *code, u32 index)
{
	u32 access = access_of(code, index);

	if (count_all(suspects) < ARRAY_SIZE(suspects->from))
		suspects->from[count_all(suspects)] = index;
	if (access != X86_NOWHERE) {
		suspects->nr_accesses++;
		suspects->access = access;
	} else {
		suspects->nr_others++;
		suspects->last_other = max_u64(suspects->last_other, index);
	}
}

/* The one instruction that leads to this one, or X86_NOWHERE. */
static u32 sole_predecessor(const struct x86_code *code, u32 index)
{
	const struct x86_node *node = &code->nodes.at[index];

	if (node->first_jumper == X86_NOWHERE)
		return node->fallen_into ? index - 1 : X86_NOWHERE;
	if (!index || node->fallen_into ||
	    code->nodes.at[node->first_jumper].next_jumper != X86_NOWHERE)
		return X86_NOWHERE;
	return node->first_jumper;
}

static bool may_lead_to(const struct x86_code *code, const struct x86_state *state, u32 from,
			u32 to)
{
	const struct x86_node *node = &code->nodes.at[from];
	struct x86_value taken;

	if (node->insn.operation != X86_BRANCH || node->target == from + 1)
		return true;
	taken = x86_state__test(state, node->insn.condition);
	return taken.doubt || taken.bits == (to == node->target);
}

/* Whether the flags agree with the branches on the way, back to where they were last set. */
static bool fits_flags(const struct x86_trace *trace, const struct x86_state *state, u32 from)
{
	u32 to = trace->sampled;

	for (size_t steps = 0; steps < MOST_STEPS_TO_BRANCH && from != X86_NOWHERE; steps++) {
		if (trace->code->nodes.at[from].insn.flags_written)
			break;
		if (!may_lead_to(trace->code, state, from, to))
			return false;
		to = from;
		from = sole_predecessor(trace->code, from);
	}
	return true;
}

/* The registers in `mask` are as the sample has them. False if they are known to differ. */
static bool settle(struct x86_state *state, u16 mask)
{
	for (; mask; mask &= mask - 1) {
		struct x86_value *value = &state->registers[__builtin_ctz(mask)];
		u64 sampled = state->snapshot->registers[__builtin_ctz(mask)];

		if (!value->doubt && value->bits != sampled)
			return false;
		*value = x86_value__known(sampled);
	}
	return true;
}

static bool fits_replay(const struct x86_trace *trace, u32 from)
{
	const struct x86_code *code = trace->code;
	u32 way[LONGEST_REPLAY + 1] = { trace->sampled };
	u16 written[LONGEST_REPLAY + 1] = { 0 }; /* from there to the sample */
	struct x86_state state;
	size_t depth = 0;

	for (; depth < LONGEST_REPLAY && from != X86_NOWHERE &&
	       code->nodes.at[from].insn.operation <= X86_JUMP;
	     from = sole_predecessor(code, from), depth++) {
		way[depth + 1] = from;
		written[depth + 1] = written[depth] | code->nodes.at[from].insn.written;
	}
	x86_state__init(&state, trace->snapshot);
	x86_state__forget_registers(&state, written[depth]);
	state.flags_known = 0;
	for (; depth; depth--) {
		const struct x86_node *node = &code->nodes.at[way[depth]];

		if (!may_lead_to(code, &state, way[depth], way[depth - 1]))
			return false;
		x86_state__forget_memory(&state);
		x86_state__step(&state, &node->insn, x86_node__next_ip(node, trace->base));
		if (!settle(&state, node->insn.written & ~written[depth - 1]))
			return false;
	}
	return !((state.flags ^ trace->snapshot->flags) & state.flags_known);
}

/* A switch that jumped here has left the address in its register. */
static bool is_in_jump_register(const struct x86_trace *trace)
{
	for (u16 mask = trace->code->jump_registers; mask; mask &= mask - 1)
		if (trace->snapshot->registers[__builtin_ctz(mask)] == trace->snapshot->ip)
			return true;
	return false;
}

/* A replay needs to know every way into the instructions that it runs. */
static bool can_replay(const struct x86_code *code)
{
	return code->is_function && !code->jump_registers && !code->jumps_through_memory;
}

struct x86_suspects x86_suspects__find(const struct x86_trace *trace)
{
	const struct x86_node *nodes = trace->code->nodes.at, *sampled = &nodes[trace->sampled];
	struct x86_suspects all = { 0 }, fitting = { 0 };
	struct x86_state state;

	x86_state__init(&state, trace->snapshot);
	if (sampled->fallen_into && fits_flags(trace, &state, trace->sampled - 1))
		add(&all, trace->code, trace->sampled - 1);
	for (u32 i = sampled->first_jumper; i != X86_NOWHERE; i = nodes[i].next_jumper)
		if (fits_flags(trace, &state, i))
			add(&all, trace->code, i);
	if (!trace->sampled || is_in_jump_register(trace))
		add(&all, trace->code, X86_NOWHERE);

	if (!all.nr_accesses || count_all(&all) == 1 || count_all(&all) > ARRAY_SIZE(all.from) ||
	    !can_replay(trace->code))
		return all;
	for (u32 i = 0; i < count_all(&all); i++)
		if (fits_replay(trace, all.from[i]))
			add(&fitting, trace->code, all.from[i]);
	return count_all(&fitting) ? fitting : all;
}

struct loop_walk {
	u32 first; /* the instruction of seen[0] */
	bool seen[LOOP_SPAN];
	u32 pending[LOOP_SPAN];
	size_t nr_pending;
};

static bool loop_walk__add(struct loop_walk *walk, u32 index)
{
	if (index == X86_NOWHERE || index - walk->first >= LOOP_SPAN)
		return false;
	if (!walk->seen[index - walk->first])
		walk->pending[walk->nr_pending++] = index;
	walk->seen[index - walk->first] = true;
	return true;
}

/* Whether every way to `last` starts at the sampled instruction, which it then leads back to. */
static bool closes_loop(const struct x86_trace *trace, u32 last, u16 *written)
{
	const struct x86_node *nodes = trace->code->nodes.at;
	struct loop_walk walk;

	walk.first = trace->sampled - min_u64(trace->sampled, LOOP_SPAN / 2);
	walk.nr_pending = 0;
	memset(walk.seen, 0, sizeof(walk.seen));
	walk.seen[trace->sampled - walk.first] = true;
	*written = nodes[trace->sampled].insn.written;
	if (!loop_walk__add(&walk, last))
		return false;
	while (walk.nr_pending) {
		u32 index = walk.pending[--walk.nr_pending];
		const struct x86_node *node = &nodes[index];

		*written |= node->insn.written;
		if (node->fallen_into ? !loop_walk__add(&walk, index - 1)
				      : !index || node->first_jumper == X86_NOWHERE)
			return false;
		for (u32 i = node->first_jumper; i != X86_NOWHERE; i = nodes[i].next_jumper)
			if (!loop_walk__add(&walk, i))
				return false;
	}
	return true;
}

u64 x86_suspects__mark_loop(const struct x86_suspects *suspects, const struct x86_trace *trace)
{
	u64 mark = trace->snapshot->ip;
	u16 changed = 0, written;

	if (count_all(suspects) > ARRAY_SIZE(suspects->from))
		return 0;
	for (u32 i = 0; i < count_all(suspects); i++) {
		bool is_access = access_of(trace->code, suspects->from[i]) != X86_NOWHERE;

		if (closes_loop(trace, suspects->from[i], &written) != is_access)
			return 0;
		if (is_access)
			changed |= written;
	}
	for (size_t i = 0; i < NR_X86_REGISTERS; i++)
		if (!(changed & BIT(i)))
			mark = hash_word(mark, trace->snapshot->registers[i]);
	return mark | 1;
}
