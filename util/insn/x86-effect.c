// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Zydis.h>
#include <stdlib.h>

#include "util/base/memory.h"
#include "util/insn/effect.h"

enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11
};

#define CANARY_OFFSET 0x28
#define WORD 8

struct instruction {
	ZydisDecodedInstruction is;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static int number_of(ZydisRegister reg)
{
	static const s8 by_encoding[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
	int encoding = whole - ZYDIS_REGISTER_RAX;

	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return NO_REGISTER;
	return encoding < R8 ? by_encoding[encoding] : encoding;
}

/* The general register of at least `bits` that an operand is, or NO_REGISTER. */
static int register_in(const ZydisDecodedOperand *operand, unsigned int bits)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size < bits)
		return NO_REGISTER;
	return number_of(operand->reg.value);
}

static struct sum sum_in(const ZydisDecodedOperand *operand, const struct effect *effect)
{
	struct sum sum = sum__indexed(number_of(operand->mem.base), number_of(operand->mem.index),
				      operand->mem.scale);

	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		sum = sum__of(IMAGE_BASE, effect->vaddr + effect->length);
	sum.constant = (u64)sum.constant + operand->mem.disp.value;
	return sum;
}

static void read_flow(const struct instruction *insn, struct effect *effect)
{
	const ZydisDecodedOperand *first = &insn->operands[0];

	if (first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && first->imm.is_relative)
		effect->target = effect->vaddr + effect->length + first->imm.value.u;
	switch (insn->is.meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		effect->flow = FLOW_BRANCH;
		break;
	case ZYDIS_CATEGORY_UNCOND_BR:
		effect->flow = effect->target ? FLOW_JUMP : FLOW_COMPUTED_JUMP;
		break;
	case ZYDIS_CATEGORY_CALL:
		effect->flow = FLOW_CALL;
		break;
	case ZYDIS_CATEGORY_RET:
		effect->flow = FLOW_STOP;
		break;
	default:
		if (insn->is.mnemonic == ZYDIS_MNEMONIC_UD2)
			effect->flow = FLOW_STOP;
	}
}

static void read_access(const ZydisDecodedOperand *operand, struct effect *effect)
{
	effect->address = sum_in(operand, effect);
	effect->size = operand->size / 8;
	effect->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	if (operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS)
		effect->reach = REACH_DATA;
	else if (operand->mem.base == ZYDIS_REGISTER_NONE &&
		 operand->mem.disp.value == CANARY_OFFSET)
		effect->reach = REACH_CANARY;
}

static void read_operands(const struct instruction *insn, struct effect *effect)
{
	bool uses_stack = false;

	for (size_t i = 0; i < insn->is.operand_count; i++) {
		const ZydisDecodedOperand *operand = &insn->operands[i];
		int reg = register_in(operand, 0);

		if (reg >= 0 && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			effect->clobbered |= BIT(reg);
		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
			continue;
		/* The other hidden operands are a string instruction's, which goes anywhere. */
		if (i < insn->is.operand_count_visible)
			read_access(operand, effect);
		else
			uses_stack |= operand->mem.base == ZYDIS_REGISTER_RSP ||
				      operand->mem.base == ZYDIS_REGISTER_RBP;
	}
	if (uses_stack && effect->reach == REACH_NONE)
		effect->reach = REACH_STACK_OPERATION;
}

/* Gives the sum that an instruction leaves in register `to`, if it is one. */
static bool read_arithmetic(const struct instruction *insn, int to, struct effect *effect)
{
	const ZydisDecodedOperand *second = &insn->operands[1], *third = &insn->operands[2];
	bool has_constant = second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	s64 constant = has_constant ? second->imm.value.s : 0;
	int from = register_in(second, 32);
	struct sum *sum = &effect->value;

	switch (insn->is.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
		*sum = sum__of(from, constant);
		return has_constant || from >= 0;
	case ZYDIS_MNEMONIC_CDQE:
		*sum = sum__of(to, 0);
		return true;
	case ZYDIS_MNEMONIC_LEA:
		*sum = sum_in(second, effect);
		return true;
	case ZYDIS_MNEMONIC_ADD:
		*sum = has_constant ? sum__of(to, constant) : sum__indexed(to, from, 1);
		return has_constant || from >= 0;
	case ZYDIS_MNEMONIC_SUB:
		*sum = has_constant ? sum__of(to, -constant) : sum__indexed(to, from, -1);
		return has_constant || from >= 0;
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		*sum = sum__of(to, insn->is.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1);
		return true;
	case ZYDIS_MNEMONIC_XOR:
		*sum = sum__of(NO_REGISTER, 0);
		return from == to;
	case ZYDIS_MNEMONIC_SHL:
		*sum = sum__indexed(NO_REGISTER, to, BIT(constant & 63));
		return has_constant;
	case ZYDIS_MNEMONIC_IMUL:
		if (insn->is.operand_count_visible == 3) {
			*sum = sum__indexed(NO_REGISTER, from, third->imm.value.s);
		} else {
			*sum = sum__indexed(NO_REGISTER, from, 1);
			sum->multiplier = to;
		}
		return from >= 0 && insn->is.operand_count_visible > 1;
	default:
		if (insn->is.meta.category != ZYDIS_CATEGORY_CMOV || from < 0)
			return false;
		*sum = sum__of(from, 0);
		effect->otherwise = to;
		return true;
	}
}

static void read_moved_word(const struct instruction *insn, struct effect *effect)
{
	ZydisMnemonic mnemonic = insn->is.mnemonic;

	effect->adds_word = mnemonic == ZYDIS_MNEMONIC_ADD && !effect->writes;
	if (mnemonic == ZYDIS_MNEMONIC_MOV || effect->adds_word)
		effect->moved[0] = register_in(&insn->operands[effect->writes], 64);
}

static void read_stack_change(const struct instruction *insn, struct effect *effect)
{
	ZydisMnemonic mnemonic = insn->is.mnemonic;

	if (mnemonic == ZYDIS_MNEMONIC_CALL)
		effect->clobbered &= ~BIT(RSP);
	if (mnemonic != ZYDIS_MNEMONIC_PUSH && mnemonic != ZYDIS_MNEMONIC_POP)
		return;
	effect->assigned = RSP;
	effect->value = sum__of(RSP, mnemonic == ZYDIS_MNEMONIC_PUSH ? -WORD : WORD);
}

static bool decode(void *decoder, const u8 *bytes, size_t size, u64 vaddr, struct effect *effect)
{
	struct instruction insn = { 0 };
	int to;

	if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder, bytes, size, &insn.is, insn.operands)))
		return false;
	*effect = effect__none(vaddr, insn.is.length);
	if (insn.is.mnemonic == ZYDIS_MNEMONIC_NOP || insn.is.mnemonic == ZYDIS_MNEMONIC_INT3) {
		effect->flow = FLOW_PADDING;
		return true;
	}
	read_flow(&insn, effect);
	read_operands(&insn, effect);
	read_stack_change(&insn, effect);
	if (effect->reach == REACH_DATA)
		read_moved_word(&insn, effect);
	to = register_in(&insn.operands[0], 32);
	if (effect->reach == REACH_NONE && to >= 0 && read_arithmetic(&insn, to, effect)) {
		effect->assigned = to;
		effect->is_narrow = insn.operands[0].size < 64 ||
				    insn.is.mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
				    insn.is.mnemonic == ZYDIS_MNEMONIC_CDQE;
	}
	return true;
}

static void *open_decoder(void)
{
	ZydisDecoder *decoder = must_malloc(sizeof(*decoder));

	ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return decoder;
}

const struct instruction_set x86_64_instructions = {
	.stack_pointer = RSP,
	.result = RAX,
	.call_clobbered = BIT(RAX) | BIT(RDX) | BIT(RCX) | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) |
			  BIT(R10) | BIT(R11),
	.open = open_decoder,
	.close = free,
	.decode = decode,
};
