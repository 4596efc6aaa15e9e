// SPDX-License-Identifier: GPL-2.0
/*
 * In a[index[i]], and all over unoptimised code, a load overwrites an address that itself came from
 * memory. That memory can be read only when the sample is drained, and may have changed by then.
 *
 * An index or a pointer in a table seldom has, and there is a check: the address must still hold
 * what the load got. A local variable nearly always has. But if the thread is in a call from the
 * same place, its frame shows an address that this load uses at some other moment, and a moment
 * that the recorder picks is as good a sample as one that the timer picks.
 */
#include "util/insn/x86-later.h"

#define LONGEST_STATEMENT 16
/* The saved frame pointer and the return address. */
#define FRAME_RECORD 16
#define LARGEST_COPY 512
/* The thread may be between two calls. */
#define ATTEMPTS 3

static struct x86_value find_unchanged(const struct x86_trace *sampled,
				       const struct x86_memory *memory)
{
	const struct x86_insn *insn = &sampled->code->nodes.at[sampled->access].insn;
	struct x86_value address, now, then;
	struct x86_trace trace = *sampled;

	if ((insn->operation != X86_MOV && insn->operation != X86_MOVSX) ||
	    insn->operands[0].kind != X86_REGISTER)
		return x86_value__lost();
	trace.memory = memory;
	address = x86_trace__back(&trace);
	if (address.doubt)
		return address;
	now = x86_memory__load(memory, address.bits, insn->access.size);
	then = x86_value__known(trace.snapshot->registers[insn->operands[0].reg]);
	return !now.doubt && now.bits == x86_value__cut(then, insn->access.size).bits
		       ? address
		       : x86_value__lost();
}

/* The first of the instructions before the access that loads from the red zone, or NULL. */
static const struct x86_node *first_use_of_red_zone(const struct x86_trace *trace)
{
	const struct x86_node *node = &trace->code->nodes.at[trace->access], *first = NULL;
	const u64 *registers = trace->snapshot->registers;

	for (size_t steps = 0; steps < LONGEST_STATEMENT && x86_node__follows_on(node); steps++) {
		const struct x86_access *access = &(--node)->insn.access;

		if (node->insn.written & BIT(X86_BP))
			break;
		if (access->load && access->base == X86_BP &&
		    registers[X86_SP] - (registers[X86_BP] + access->displacement) - 1 <
			    X86_RED_ZONE)
			first = node;
	}
	return first;
}

/* Runs up to the access on one copy of the frame. No register of the sample is mixed in. */
static struct x86_value run_on_live_frame(const struct x86_trace *trace,
					  const struct x86_memory *memory,
					  const struct x86_node *node)
{
	const struct x86_snapshot *sample = trace->snapshot;
	u64 record = sample->registers[X86_BP] - sample->registers[X86_SP];
	struct x86_snapshot live = *sample;
	struct x86_state state;
	u8 copy[LARGEST_COPY];

	live.registers[X86_SP] -= X86_RED_ZONE;
	live.stack = copy;
	live.stack_size = X86_RED_ZONE + record + FRAME_RECORD;
	if (record > sizeof(copy) - X86_RED_ZONE - FRAME_RECORD ||
	    record + FRAME_RECORD > sample->stack_size ||
	    !memory->read(memory->context, live.registers[X86_SP], copy, live.stack_size) ||
	    memcmp(copy + X86_RED_ZONE + record, sample->stack + record, FRAME_RECORD) != 0)
		return x86_value__lost();

	x86_state__init(&state, &live);
	x86_state__forget_registers(&state, (u16)~BIT(X86_BP));
	state.flags_known = 0;
	state.memory = memory;
	for (; node < &trace->code->nodes.at[trace->access]; node++)
		x86_state__step(&state, &node->insn, x86_node__next_ip(node, trace->base));
	return x86_state__address(&state, &node->insn.access, x86_node__next_ip(node, trace->base));
}

struct x86_value x86_later__find(const struct x86_trace *trace, const struct x86_memory *memory,
				 struct x86_notes *notes)
{
	struct x86_value address = find_unchanged(trace, memory);
	const struct x86_node *first = address.doubt ? first_use_of_red_zone(trace) : NULL;

	if (!first)
		return address;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		address = run_on_live_frame(trace, memory, first);
		/* A thread that is not running would give one address to all its samples. */
		if (!address.doubt && address.bits != notes->stand_in &&
		    !x86_memory__load(memory, address.bits, 1).doubt) {
			notes->stand_in = address.bits;
			return address;
		}
	}
	return x86_value__lost();
}
