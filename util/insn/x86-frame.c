// SPDX-License-Identifier: GPL-2.0
/*
 * Unoptimised code keeps every pointer in its frame, and a function that calls nothing has its
 * frame below the stack pointer, where the kernel does not sample. But such code seldom reuses the
 * registers that its arguments came in. So if the function's first block stores a variable that
 * nothing else can change, running that block again on the unchanged registers gives its value.
 *
 * That fails for a variable that was loaded from memory. It is still constant for the call, and
 * now and then a sample finds it in a register, so it is noted while the thread stays there.
 */
#include "util/insn/x86-frame.h"

#include "util/base/table.h"

#define MOST_FIRST_BLOCK 64

/* The index after "push %rbp; mov %rsp,%rbp", which may follow an endbr64; 0 if there is none. */
static u32 skip_prologue(const struct x86_code *code)
{
	for (u32 i = 1; i <= 2 && i < code->nodes.count; i++) {
		const struct x86_insn *insn = &code->nodes.at[i].insn;

		if (insn->operation == X86_MOV && insn->operands[0].reg == X86_BP &&
		    insn->operands[1].reg == X86_SP)
			return i + 1;
	}
	return 0;
}

/* Whether the frame may be changed other than by a plain store at an offset from %rbp. */
static bool exposes_frame(const struct x86_node *node)
{
	const struct x86_insn *insn = &node->insn;
	const struct x86_access *access = &insn->access;

	if (insn->operation == X86_JUMP || insn->operation == X86_BRANCH)
		return node->target == X86_NOWHERE;
	if (insn->operation == X86_POP || insn->operation == X86_LEAVE)
		return access->store;
	for (size_t i = 0; i < insn->nr_explicit && i < ARRAY_SIZE(insn->operands); i++)
		if (insn->operands[i].reg == X86_BP || (i && insn->operands[i].reg == X86_SP))
			return true;
	if (access->index == X86_BP)
		return true;
	if (!x86_access__is_through_stack(access) || insn->operation == X86_PUSH)
		return false;
	return insn->operation == X86_LEA ||
	       (access->store && (access->base == X86_SP || access->index != X86_NO_REGISTER));
}

static bool is_frame_store(const struct x86_access *access)
{
	return access->store && access->base == X86_BP;
}

static bool is_stored_again(const struct x86_code *code, u32 index)
{
	const struct x86_access *first = &code->nodes.at[index].insn.access;

	for (size_t i = index + 1; i < code->nodes.count; i++) {
		const struct x86_access *later = &code->nodes.at[i].insn.access;

		if (is_frame_store(later) &&
		    later->displacement < first->displacement + first->size &&
		    first->displacement < later->displacement + later->size)
			return true;
	}
	return false;
}

struct x86_frame x86_frame__find(const struct x86_code *code)
{
	struct x86_frame frame = { .first = skip_prologue(code) };

	if (!frame.first)
		return frame;
	for (size_t i = frame.first; i < code->nodes.count; i++) {
		if (exposes_frame(&code->nodes.at[i]))
			return frame;
		frame.changed_registers |= code->nodes.at[i].insn.written;
	}
	frame.changed_registers &= ~BIT(X86_BP); /* only on the way out */
	for (frame.end = frame.first;
	     frame.end < min_u64(code->nodes.count, frame.first + MOST_FIRST_BLOCK); frame.end++) {
		const struct x86_node *node = &code->nodes.at[frame.end];

		if (node->first_jumper != X86_NOWHERE || node->insn.operation >= X86_BRANCH)
			break;
		if (is_frame_store(&node->insn.access) && !is_stored_again(code, frame.end))
			frame.lasting_stores |= BIT(frame.end - frame.first);
	}
	return frame;
}

void x86_frame__recall(const struct x86_code *code, u64 base, u32 index, struct x86_state *state)
{
	const struct x86_frame *frame = &code->frame;
	struct x86_state start;

	if (!frame->lasting_stores || index < frame->end)
		return;
	x86_state__init(&start, state->snapshot);
	x86_state__forget_registers(&start, frame->changed_registers);
	x86_state__forget_memory(&start);
	start.flags_known = 0;
	for (u32 i = 0; i < 64 && frame->lasting_stores >> i; i++) {
		const struct x86_node *node = &code->nodes.at[frame->first + i];
		const struct x86_access *access = &node->insn.access;
		struct x86_value address, value;

		x86_state__step(&start, &node->insn, x86_node__next_ip(node, base));
		if (!(frame->lasting_stores & BIT(i)))
			continue;
		address = x86_state__address(&start, access, 0);
		value = x86_state__load(&start, address, access->size);
		if (!value.doubt)
			x86_state__store(state, address, access->size, value);
	}
}

static bool loads_lasting_variable(const struct x86_code *code, const struct x86_insn *insn)
{
	const struct x86_access *load = &insn->access;

	if ((insn->operation != X86_MOV && insn->operation != X86_MOVSX) || !load->load ||
	    insn->operands[0].kind != X86_REGISTER || load->base != X86_BP ||
	    load->index != X86_NO_REGISTER)
		return false;
	for (u64 mask = code->frame.lasting_stores; mask; mask &= mask - 1) {
		const struct x86_access *store =
			&code->nodes.at[code->frame.first + __builtin_ctzl(mask)].insn.access;

		if (store->displacement == load->displacement && store->size == load->size)
			return true;
	}
	return false;
}

static void note(struct x86_notes *notes, struct x86_cell variable)
{
	for (size_t i = 0; i < notes->count; i++) {
		if (notes->variables[i].address == variable.address) {
			notes->contradicted |=
				notes->variables[i].value.bits != variable.value.bits;
			return;
		}
	}
	if (notes->count < ARRAY_SIZE(notes->variables))
		notes->variables[notes->count++] = variable;
}

static void begin_call(struct x86_notes *notes, u64 call)
{
	notes->call = call;
	notes->contradicted = false;
	notes->count = 0;
}

void x86_notes__take(struct x86_notes *notes, const struct x86_code *code, u64 base, u32 index,
		     const struct x86_snapshot *snapshot)
{
	const struct x86_node *node = &code->nodes.at[index];
	const u64 *registers = snapshot->registers;
	u16 overwritten = 0;
	u64 call = base;

	if (!code->frame.lasting_stores || index < code->frame.end) {
		begin_call(notes, 0);
		return;
	}
	for (size_t i = 0; i < NR_X86_REGISTERS; i++)
		if (!(code->frame.changed_registers & BIT(i)))
			call = hash_word(call, registers[i]);
	if (call != notes->call)
		begin_call(notes, call);
	for (; x86_node__follows_on(node) && !(overwritten & BIT(X86_BP)); node--) {
		const struct x86_insn *insn = &node[-1].insn;
		u64 size = insn->access.size;

		if (!(insn->written & overwritten) && loads_lasting_variable(code, insn)) {
			struct x86_value value = x86_value__known(registers[insn->operands[0].reg]);

			note(notes,
			     (struct x86_cell){ registers[X86_BP] + insn->access.displacement, size,
						x86_value__cut(value, size) });
		}
		overwritten |= insn->written;
	}
}

void x86_notes__recall(const struct x86_notes *notes, struct x86_state *state)
{
	for (size_t i = 0; i < notes->count && !notes->contradicted; i++) {
		const struct x86_cell *variable = &notes->variables[i];
		struct x86_value address = x86_value__known(variable->address);

		if (x86_state__load(state, address, variable->size).doubt)
			x86_state__store(state, address, variable->size, variable->value);
	}
}
