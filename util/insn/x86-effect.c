// SPDX-License-Identifier: GPL-2.0
#include "util/insn/effect.h"
#include "util/insn/x86.h"

/* DWARF's numbers. From %r8 on they are those of the encoding. */
enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP
};

#define CANARY_OFFSET 0x28

static s8 number_of(enum x86_register reg)
{
	static const s8 numbers[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };

	if (reg >= NR_X86_REGISTERS)
		return NO_REGISTER;
	return reg < X86_R8 ? numbers[reg] : (s8)reg;
}

/* The register of at least `size` bytes that an operand is, or NO_REGISTER. */
static s8 register_in(const struct x86_operand *operand, unsigned int size)
{
	return operand->kind == X86_REGISTER && operand->size >= size ? number_of(operand->reg)
								      : NO_REGISTER;
}

static struct sum address_in(const struct x86_access *access, const struct effect *effect)
{
	struct sum sum =
		sum__indexed(number_of(access->base), number_of(access->index), access->scale);

	if (access->base == X86_IP)
		sum = sum__of(IMAGE_BASE, effect->vaddr + effect->length);
	sum.constant = (u64)sum.constant + access->displacement;
	return sum;
}

static enum flow flow_of(const struct x86_insn *insn)
{
	switch (insn->operation) {
	case X86_NOP:
		return FLOW_PADDING;
	case X86_BRANCH:
		return FLOW_BRANCH;
	case X86_JUMP:
		return insn->direct ? FLOW_JUMP : FLOW_COMPUTED_JUMP;
	case X86_CALL:
		return FLOW_CALL;
	case X86_END:
		return FLOW_STOP;
	default:
		return FLOW_NEXT;
	}
}

static enum reach reach_of(const struct x86_insn *insn)
{
	const struct x86_access *access = &insn->access;

	if (!x86_insn__accesses_memory(insn))
		return insn->operation == X86_CALL || (insn->operation == X86_END && insn->written)
			       ? REACH_STACK_OPERATION
			       : REACH_NONE;
	if (insn->operation == X86_LEAVE ||
	    ((insn->operation == X86_PUSH || insn->operation == X86_POP) &&
	     insn->operands[0].kind != X86_MEMORY))
		return REACH_STACK_OPERATION;
	if (access->opaque && access->base == X86_NO_REGISTER &&
	    access->displacement == CANARY_OFFSET)
		return REACH_CANARY;
	return access->opaque || insn->operation == X86_STRING ? REACH_NONE : REACH_DATA;
}

static void read_access(const struct x86_insn *insn, struct effect *effect)
{
	effect->address = address_in(&insn->access, effect);
	effect->size = insn->access.size;
	effect->writes = insn->access.store;
	effect->adds_word = insn->operation == X86_ADD && !effect->writes;
	effect->may_fuse = insn->fusible;
	if ((insn->operation == X86_MOV || effect->adds_word) && effect->size == WORD)
		effect->moved[0] = register_in(&insn->operands[effect->writes], WORD);
}

/* Gives the sum that an instruction leaves in register `to`, if it is one. */
static bool read_arithmetic(const struct x86_insn *insn, s8 to, struct effect *effect)
{
	bool has_constant = insn->operands[1].kind == X86_IMMEDIATE;
	s8 from = register_in(&insn->operands[1], sizeof(u32));
	s64 sign = insn->operation == X86_SUB || insn->operation == X86_DEC ? -1 : 1;
	struct sum *sum = &effect->value;

	switch (insn->operation) {
	case X86_MOV:
	case X86_MOVSX:
		*sum = sum__of(from, insn->immediate);
		return has_constant || from >= 0;
	case X86_CMOV:
		*sum = sum__of(from, 0);
		effect->otherwise = to;
		return from >= 0;
	case X86_LEA:
		*sum = address_in(&insn->access, effect);
		return true;
	case X86_ADD:
	case X86_SUB:
		*sum = has_constant ? sum__of(to, sign * insn->immediate)
				    : sum__indexed(to, from, sign);
		return has_constant || from >= 0;
	case X86_INC:
	case X86_DEC:
		*sum = sum__of(to, sign);
		return true;
	case X86_XOR:
		*sum = sum__of(NO_REGISTER, 0);
		return from == to;
	case X86_SHL:
		*sum = sum__indexed(NO_REGISTER, to, BIT(insn->immediate & 63));
		return has_constant;
	case X86_IMUL:
		*sum = sum__indexed(NO_REGISTER, from,
				    insn->nr_explicit == 3 ? insn->immediate : 1);
		sum->multiplier = insn->nr_explicit == 3 ? NO_REGISTER : to;
		return from >= 0;
	default:
		return false;
	}
}

static void read_registers(const struct x86_insn *insn, struct effect *effect)
{
	s8 to = register_in(&insn->operands[0], sizeof(u32));

	for (int reg = 0; reg < NR_X86_REGISTERS; reg++)
		if (insn->written & BIT(reg))
			effect->clobbered |= BIT((u8)number_of(reg));
	if (insn->operation == X86_PUSH || insn->operation == X86_POP) {
		effect->assigned = RSP;
		effect->value = sum__of(RSP, insn->operation == X86_PUSH ? -WORD : WORD);
	} else if (insn->operation == X86_LEAVE) {
		effect->assigned = RSP;
		effect->value = sum__of(RBP, WORD);
	} else if (!x86_insn__accesses_memory(insn) && to >= 0 &&
		   read_arithmetic(insn, to, effect)) {
		effect->assigned = to;
		effect->is_narrow = insn->operands[0].size < WORD || insn->operation == X86_MOVSX;
	}
}

static bool decode(const u8 *bytes, size_t size, u64 vaddr, struct effect *effect)
{
	struct x86_insn insn;

	if (!x86_insn__decode(&insn, bytes, size, WORD))
		return false;
	*effect = effect__none(vaddr, insn.length);
	effect->flow = flow_of(&insn);
	effect->target = insn.direct ? vaddr + insn.length + insn.immediate : 0;
	effect->reach = reach_of(&insn);
	if (effect->reach == REACH_DATA)
		read_access(&insn, effect);
	read_registers(&insn, effect);
	return true;
}

static void decode_range(const u8 *bytes, size_t size, u64 vaddr, effects_t *effects)
{
	struct effect effect;

	for (size_t at = 0; at < size && decode(bytes + at, size - at, vaddr + at, &effect);
	     at += effect.length)
		vec__push(effects, effect);
}

const struct instruction_set x86_64_instructions = { RSP, RAX, RDI, decode_range };
