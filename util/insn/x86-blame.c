// SPDX-License-Identifier: GPL-2.0
/*
 * A processor takes an interrupt once its oldest instruction has retired, so the time of a slow
 * access shows on whatever runs next. This file finds the instruction that ran last. Where several
 * lead to the sampled one, the flags rule out the branches that did not go this way.
 */
#include "util/insn/x86-blame.h"

#include "util/base/table.h"
#include "util/insn/x86-trace.h"

/* No user data lies outside of these; the upper one allows for five levels of page tables. */
#define LOWEST_ADDRESS 4096
#define HIGHEST_ADDRESS (BIT(56) - 1)

#define MOST_STEPS_TO_BRANCH 8

/* The instructions that may have run last. */
struct suspects {
	u32 nr_accesses;
	u32 access; /* one of them */
	u32 nr_others;
	u32 last_other;
};

static void add_suspect(struct suspects *suspects, const struct x86_code *code, u32 index)
{
	const struct x86_node *node = &code->nodes.at[index];

	if (node->insn.operation == X86_BRANCH && node->fallen_into &&
	    node->first_jumper == X86_NOWHERE && node[-1].insn.fusible &&
	    node[-1].insn.access.load && !node->insn.written)
		node--;
	/* After a call, what ran last is the callee's return. */
	if (x86_insn__accesses_memory(&node->insn) && node->insn.operation != X86_CALL) {
		suspects->nr_accesses++;
		suspects->access = node - code->nodes.at;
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
	if (node->fallen_into || code->nodes.at[node->first_jumper].next_jumper != X86_NOWHERE)
		return X86_NOWHERE;
	return node->first_jumper;
}

/* Whether the flags agree with the branches on the way, back to where they were last set. */
static bool may_have_come_from(const struct x86_trace *trace, const struct x86_state *state,
			       u32 from)
{
	u32 to = trace->sampled;

	for (size_t steps = 0; steps < MOST_STEPS_TO_BRANCH && from != X86_NOWHERE; steps++) {
		const struct x86_node *node = &trace->code->nodes.at[from];

		if (node->insn.flags_written)
			break;
		if (node->insn.operation == X86_BRANCH && node->target != from + 1) {
			struct x86_value taken = x86_state__test(state, node->insn.condition);

			if (!taken.doubt && taken.bits != (to == node->target))
				return false;
		}
		to = from;
		from = sole_predecessor(trace->code, from);
	}
	return true;
}

/* A switch that jumped here has left the address in its register. */
static bool is_in_jump_register(const struct x86_trace *trace)
{
	for (u16 mask = trace->code->jump_registers; mask; mask &= mask - 1)
		if (trace->snapshot->registers[__builtin_ctz(mask)] == trace->snapshot->ip)
			return true;
	return false;
}

static struct suspects find_suspects(const struct x86_trace *trace, const struct x86_state *state)
{
	const struct x86_node *nodes = trace->code->nodes.at, *sampled = &nodes[trace->sampled];
	struct suspects suspects = { 0 };

	if (sampled->fallen_into && may_have_come_from(trace, state, trace->sampled - 1))
		add_suspect(&suspects, trace->code, trace->sampled - 1);
	for (u32 i = sampled->first_jumper; i != X86_NOWHERE; i = nodes[i].next_jumper)
		if (may_have_come_from(trace, state, i))
			add_suspect(&suspects, trace->code, i);
	if (!trace->sampled || is_in_jump_register(trace)) {
		suspects.nr_others++;
		suspects.last_other = X86_NOWHERE;
	}
	return suspects;
}

static struct x86_blame blame_access(const struct x86_trace *trace, struct x86_access access,
				     struct x86_value address, enum precision precision)
{
	bool known =
		!address.doubt && address.bits >= LOWEST_ADDRESS && address.bits <= HIGHEST_ADDRESS;

	return (struct x86_blame){
		.precision = known ? precision : PRECISION_UNKNOWN,
		.ip = trace->base + trace->code->nodes.at[trace->access].offset,
		.address = known ? address.bits : 0,
		.access = access,
	};
}

/* A copy has two accesses and a sample has room for one, so each gets half of the samples. */
static struct x86_blame blame_string(const struct x86_trace *trace, const struct x86_state *state)
{
	const struct x86_insn *insn = &trace->code->nodes.at[trace->access].insn;
	struct x86_access access = insn->access;

	if (insn->paired && hash_words(trace->snapshot->registers, NR_X86_REGISTERS) >> 63) {
		access.base = X86_SI;
		access.load = true;
		access.store = false;
	}
	return blame_access(trace, access, x86_state__address(state, &access, 0), PRECISION_EXACT);
}

static struct x86_blame blame_sole_suspect(const struct x86_trace *trace, struct x86_state *state)
{
	const struct x86_insn *insn = &trace->code->nodes.at[trace->access].insn;
	enum precision precision = PRECISION_EXACT;
	struct x86_access access = insn->access;
	struct x86_trace alone = *trace;
	struct x86_value address;
	u32 top;

	if (insn->operation == X86_STRING) {
		x86_state__step_back(state, insn, 0);
		return blame_string(trace, state);
	}
	if (access.opaque)
		return blame_access(trace, access, x86_value__lost(), PRECISION_UNKNOWN);
	alone.notes = NULL;
	address = x86_trace__back(&alone);
	if (address.doubt && trace->notes->count) {
		address = x86_trace__back(trace);
		precision = PRECISION_NEXT;
	}
	if (address.doubt)
		return blame_access(trace, access, x86_trace__ahead(trace, &top), PRECISION_NEXT);
	/* The load of x++ takes all its time, as the store is buffered. It stands for both. */
	if (!access.store && insn->operation != X86_POP)
		access.store = x86_trace__stores_soon(trace, address.bits);
	return blame_access(trace, access, address, precision);
}

static struct x86_blame blame_nothing(const struct x86_snapshot *snapshot, enum precision precision)
{
	return (struct x86_blame){ .precision = precision, .ip = snapshot->ip };
}

static bool is_back_edge(const struct x86_trace *trace, u32 index)
{
	return index != X86_NOWHERE && index > trace->sampled && trace->access < trace->sampled;
}

/*
 * What enters a loop runs once, and what is in it every time. That settles two doubts: the store
 * of `i = 0` before a loop's top is not blamed, and a load is, if the loop is entered by a jump to
 * just after it. The address is then one that the load is about to use either way.
 */
static struct x86_blame blame_at_loop_entry(const struct x86_trace *trace, u32 last_other)
{
	const struct x86_access *access = &trace->code->nodes.at[trace->access].insn.access;
	struct x86_value address;
	u32 top;

	if (access->store && x86_access__is_through_stack(access) &&
	    is_back_edge(trace, last_other))
		return blame_nothing(trace->snapshot, PRECISION_NONE);
	if (last_other > trace->access)
		return blame_nothing(trace->snapshot, PRECISION_UNKNOWN);
	address = x86_trace__ahead(trace, &top);
	if (address.doubt || last_other >= top)
		return blame_nothing(trace->snapshot, PRECISION_UNKNOWN);
	return blame_access(trace, *access, address, PRECISION_NEXT);
}

struct x86_blame x86_blame__find(const struct x86_code *code, u64 base,
				 const struct x86_snapshot *snapshot, struct x86_notes *notes)
{
	u32 sampled = x86_code__find(code, snapshot->ip - base);
	struct x86_trace trace = { code, base, snapshot, sampled, sampled, notes };
	struct suspects suspects;
	struct x86_state state;

	if (sampled == X86_NOWHERE)
		return blame_nothing(snapshot, PRECISION_UNKNOWN);
	x86_notes__take(notes, code, base, sampled, snapshot);
	x86_state__init(&state, snapshot);
	if (code->nodes.at[sampled].insn.repeated && snapshot->registers[X86_CX])
		return blame_string(&trace, &state);
	if (!sampled && !code->is_function)
		return blame_nothing(snapshot, PRECISION_UNKNOWN);

	suspects = find_suspects(&trace, &state);
	trace.access = suspects.access;
	/* With no suspect at all, a jump through memory may have led here. */
	if (!suspects.nr_accesses && (suspects.nr_others || !code->jumps_through_memory))
		return blame_nothing(snapshot, PRECISION_NONE);
	if (suspects.nr_accesses != 1)
		return blame_nothing(snapshot, PRECISION_UNKNOWN);
	if (suspects.nr_others)
		return blame_at_loop_entry(&trace, suspects.last_other);
	return blame_sole_suspect(&trace, &state);
}
