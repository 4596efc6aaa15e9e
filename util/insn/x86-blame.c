// SPDX-License-Identifier: GPL-2.0
/*
 * A processor takes an interrupt once its oldest instruction has retired, so the time of a slow
 * access shows on whatever runs next. This file blames the instruction that ran last.
 */
#include "util/insn/x86-blame.h"

#include "util/base/table.h"
#include "util/insn/x86-later.h"
#include "util/insn/x86-suspects.h"

/* No user data lies outside of these; the upper one allows for five levels of page tables. */
#define LOWEST_ADDRESS 4096
#define HIGHEST_ADDRESS (BIT(56) - 1)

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

/*
 * `while (!stop) count++` is entered by a jump to its test, just after the access. If an earlier
 * sample was here with the same values in all that the loop leaves alone, it was not entered anew.
 */
static bool is_still_in_loop(const struct x86_trace *trace, const struct x86_suspects *suspects,
			     struct x86_notes *notes)
{
	u64 mark = x86_suspects__mark_loop(suspects, trace), earlier = notes->loop;

	notes->loop = mark ?: earlier;
	return mark && mark == earlier;
}

static struct x86_blame blame_from_sample(struct x86_trace *trace, struct x86_notes *notes)
{
	const struct x86_snapshot *snapshot = trace->snapshot;
	const struct x86_code *code = trace->code;
	u32 sampled = trace->sampled;
	struct x86_suspects suspects;
	struct x86_blame blame;
	struct x86_state state;

	if (sampled == X86_NOWHERE)
		return blame_nothing(snapshot, PRECISION_UNKNOWN);
	x86_notes__take(notes, code, trace->base, sampled, snapshot);
	x86_state__init(&state, snapshot);
	if (code->nodes.at[sampled].insn.repeated && snapshot->registers[X86_CX])
		return blame_string(trace, &state);
	if (!sampled && !code->is_function)
		return blame_nothing(snapshot, PRECISION_UNKNOWN);

	suspects = x86_suspects__find(trace);
	trace->access = suspects.access;
	/* With no suspect at all, a jump through memory may have led here. */
	if (!suspects.nr_accesses && (suspects.nr_others || !code->jumps_through_memory))
		return blame_nothing(snapshot, PRECISION_NONE);
	if (suspects.nr_accesses != 1)
		return blame_nothing(snapshot, PRECISION_UNKNOWN);
	if (!suspects.nr_others)
		return blame_sole_suspect(trace, &state);
	blame = blame_at_loop_entry(trace, suspects.last_other);
	if (blame.precision != PRECISION_UNKNOWN || !is_still_in_loop(trace, &suspects, notes))
		return blame;
	blame = blame_sole_suspect(trace, &state);
	if (blame.precision == PRECISION_EXACT)
		blame.precision = PRECISION_NEXT;
	return blame;
}

struct x86_blame x86_blame__find(const struct x86_code *code, u64 base,
				 const struct x86_snapshot *snapshot,
				 const struct x86_memory *memory, struct x86_notes *notes)
{
	u32 sampled = x86_code__find(code, snapshot->ip - base);
	struct x86_trace trace = { code, base, snapshot, sampled, sampled, notes, NULL };
	struct x86_blame blame = blame_from_sample(&trace, notes);

	if (blame.precision != PRECISION_UNKNOWN || !blame.access.load || blame.access.opaque ||
	    !memory)
		return blame;
	return blame_access(&trace, blame.access, x86_later__find(&trace, memory, notes),
			    PRECISION_NEXT);
}
