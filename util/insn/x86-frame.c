// SPDX-License-Identifier: GPL-2.0
/*
 * Unoptimised code keeps every pointer in its frame, and a function that calls nothing has its
 * frame below the stack pointer, where the kernel does not sample. But such code seldom reuses the
 * registers that its arguments came in. So if the function's first block stores a variable that
 * nothing else can change, running that block again on the unchanged registers gives its value.
 */
#include "util/insn/x86-frame.h"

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
