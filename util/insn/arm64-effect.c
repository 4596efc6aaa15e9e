// SPDX-License-Identifier: GPL-2.0
/*
 * Capstone 4 knows neither the atomics of Armv8.1, on which contended data is sampled, nor SVE. The
 * atomics are read from their bits here. Any other unknown instruction is taken to change the
 * register in its lowest five bits, where the architecture puts the destination.
 */
#include <endian.h>

#include "util/base/words.h"
#include "util/insn/capstone.h"
#include "util/insn/effect.h"

enum {
	X0 = 0,
	X8 = 8,
	X18 = 18,
	FP = 29,
	LR = 30,
	SP = 31
};

#define INSTRUCTION_SIZE 4
#define CALLER_SAVED ((BIT(X18 + 1) - 1) | BIT(LR))

static const struct {
	u32 mask, bits;
	bool writes;
	u8 result_shift; /* to the field of the register that gets the old value */
} atomics[] = {
	{ 0x3ffffc00, 0x38bfc000, false, 0 }, /* ldapr */
	{ 0x3f200c00, 0x38200000, true, 0 },  /* ldadd, ldset, swp and their kin */
	{ 0x3fa07c00, 0x08a07c00, true, 16 }, /* cas */
};

static bool read_atomic(u32 word, struct effect *effect)
{
	for (size_t i = 0; i < ARRAY_SIZE(atomics); i++) {
		int result = word >> atomics[i].result_shift & 31;

		if ((word & atomics[i].mask) != atomics[i].bits)
			continue;
		effect->reach = REACH_DATA;
		effect->writes = atomics[i].writes;
		effect->size = 1 << (word >> 30);
		effect->address = sum__of(word >> 5 & 31, 0);
		effect->clobbered = BIT(result) & ~BIT(SP);
		if (!effect->writes && effect->size == WORD && result != SP)
			effect->moved[0] = result;
		return true;
	}
	return false;
}

static bool is_narrow(arm64_reg reg)
{
	return (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30) || reg == ARM64_REG_WZR;
}

/* NO_REGISTER for the zero register too, which suits a sum. */
static int number_of(arm64_reg reg)
{
	if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
		return reg - ARM64_REG_X0;
	if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30)
		return reg - ARM64_REG_W0;
	if (reg == ARM64_REG_X29 || reg == ARM64_REG_X30)
		return reg == ARM64_REG_X29 ? FP : LR;
	return reg == ARM64_REG_SP ? SP : NO_REGISTER;
}

static int register_in(const cs_arm64_op *operand)
{
	return operand->type == ARM64_OP_REG ? number_of(operand->reg) : NO_REGISTER;
}

static void clobber(const cs_arm64_op *operand, struct effect *effect)
{
	int reg = register_in(operand);

	if (reg >= 0)
		effect->clobbered |= BIT(reg);
}

static u64 scale_of(const cs_arm64_op *operand)
{
	return BIT(operand->shift.type == ARM64_SFT_LSL ? operand->shift.value & 63 : 0);
}

static unsigned int size_of(arm64_reg reg, const char *mnemonic)
{
	if (ends_with(mnemonic, "b") || (reg >= ARM64_REG_B0 && reg <= ARM64_REG_B31))
		return 1;
	if (ends_with(mnemonic, "h") || (reg >= ARM64_REG_H0 && reg <= ARM64_REG_H31))
		return 2;
	if (ends_with(mnemonic, "sw") || is_narrow(reg) ||
	    (reg >= ARM64_REG_S0 && reg <= ARM64_REG_S31))
		return 4;
	if ((reg >= ARM64_REG_Q0 && reg <= ARM64_REG_Q31) ||
	    (reg >= ARM64_REG_V0 && reg <= ARM64_REG_V31))
		return 16;
	return WORD;
}

static void read_write_back(const cs_arm64 *arm, size_t memory_at, struct effect *effect)
{
	const cs_arm64_op *step =
		memory_at + 1 < arm->op_count ? &arm->operands[memory_at + 1] : NULL;

	if (!step && !arm->writeback)
		return;
	effect->assigned = effect->address.base;
	if (!step)
		effect->value = effect->address;
	else if (step->type == ARM64_OP_IMM)
		effect->value = sum__of(effect->assigned, step->imm);
	else
		effect->value = sum__indexed(effect->assigned, register_in(step), 1);
}

/* Opening or closing a frame, or saving the return address. */
static bool is_stack_operation(const struct effect *effect)
{
	return effect->address.base == SP &&
	       (effect->assigned == SP || effect->moved[0] == FP || effect->moved[0] == LR);
}

static void read_access(const cs_insn *insn, size_t memory_at, struct effect *effect)
{
	const cs_arm64 *arm = &insn->detail->arm64;
	const cs_arm64_op *memory = &arm->operands[memory_at];
	bool has_status = starts_with(insn->mnemonic, "stx") || starts_with(insn->mnemonic, "stlx");

	effect->writes = starts_with(insn->mnemonic, "st");
	effect->address = sum__indexed(number_of(memory->mem.base), number_of(memory->mem.index),
				       scale_of(memory));
	effect->address.constant = memory->mem.disp;
	for (size_t i = 0; i < memory_at; i++) {
		const cs_arm64_op *operand = &arm->operands[i];
		unsigned int size;

		if (!effect->writes || i < has_status)
			clobber(operand, effect);
		if (operand->type != ARM64_OP_REG || i < has_status)
			continue;
		size = size_of(operand->reg, insn->mnemonic);
		if (size == WORD && effect->size / WORD < ARRAY_SIZE(effect->moved))
			effect->moved[effect->size / WORD] = register_in(operand);
		effect->size += size;
	}
	read_write_back(arm, memory_at, effect);
	effect->reach = is_stack_operation(effect) ? REACH_STACK_OPERATION : REACH_DATA;
}

static bool read_flow(const cs_insn *insn, struct effect *effect)
{
	const cs_arm64 *arm = &insn->detail->arm64;

	switch (insn->id) {
	case ARM64_INS_B:
		effect->flow = insn->mnemonic[1] ? FLOW_BRANCH : FLOW_JUMP;
		break;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		effect->flow = FLOW_BRANCH;
		break;
	case ARM64_INS_BR:
		effect->flow = FLOW_COMPUTED_JUMP;
		break;
	case ARM64_INS_BL:
	case ARM64_INS_BLR:
		effect->flow = FLOW_CALL;
		break;
	case ARM64_INS_RET:
	case ARM64_INS_BRK:
		effect->flow = FLOW_STOP;
		return true;
	case ARM64_INS_NOP:
		effect->flow = FLOW_PADDING;
		return true;
	default:
		return false;
	}
	if (arm->operands[arm->op_count - 1].type == ARM64_OP_IMM)
		effect->target = arm->operands[arm->op_count - 1].imm;
	return true;
}

static bool read_addition(const cs_arm64_op *operands, s64 sign, struct sum *sum)
{
	const cs_arm64_op *term = &operands[2];
	int base = register_in(&operands[1]);

	if (term->type == ARM64_OP_IMM)
		*sum = sum__of(base, sign * term->imm * scale_of(term));
	else
		*sum = sum__indexed(base, register_in(term), sign * scale_of(term));
	return term->shift.type == ARM64_SFT_INVALID || term->shift.type == ARM64_SFT_LSL;
}

static bool read_arithmetic(const cs_insn *insn, struct effect *effect)
{
	const cs_arm64_op *operands = insn->detail->arm64.operands;
	bool has_constant = operands[1].type == ARM64_OP_IMM;
	int from = register_in(&operands[1]);
	struct sum *sum = &effect->value;

	switch (insn->id) {
	case ARM64_INS_MOV:
	case ARM64_INS_MOVZ:
	case ARM64_INS_SXTW:
	case ARM64_INS_UXTW:
		*sum = sum__of(from, has_constant ? operands[1].imm * scale_of(&operands[1]) : 0);
		return has_constant || from >= 0 || operands[1].reg == ARM64_REG_XZR;
	case ARM64_INS_ORR: /* with the zero register, it loads a constant */
		*sum = sum__of(NO_REGISTER, operands[2].imm);
		return from < 0 && operands[2].type == ARM64_OP_IMM;
	case ARM64_INS_ADR:
	case ARM64_INS_ADRP:
		*sum = sum__of(IMAGE_BASE, operands[1].imm);
		return true;
	case ARM64_INS_ADD:
	case ARM64_INS_SUB:
		return read_addition(operands, insn->id == ARM64_INS_ADD ? 1 : -1, sum);
	case ARM64_INS_LSL:
	case ARM64_INS_SBFIZ:
	case ARM64_INS_UBFIZ:
		*sum = sum__indexed(NO_REGISTER, from, BIT(operands[2].imm & 63));
		return operands[2].type == ARM64_OP_IMM;
	case ARM64_INS_MUL:
	case ARM64_INS_SMULL:
	case ARM64_INS_UMULL:
	case ARM64_INS_MADD:
	case ARM64_INS_SMADDL:
	case ARM64_INS_UMADDL:
		*sum = sum__indexed(register_in(&operands[3]), from, 1);
		sum->multiplier = register_in(&operands[2]);
		return sum->multiplier >= 0;
	case ARM64_INS_CSEL:
		*sum = sum__of(from, 0);
		effect->otherwise = register_in(&operands[2]);
		return from >= 0;
	default:
		return false;
	}
}

static bool only_compares(const cs_insn *insn)
{
	return insn->id == ARM64_INS_CMP || insn->id == ARM64_INS_CMN ||
	       insn->id == ARM64_INS_TST || insn->id == ARM64_INS_CCMP ||
	       insn->id == ARM64_INS_CCMN;
}

static void read_instruction(const cs_insn *insn, struct effect *effect)
{
	const cs_arm64 *arm = &insn->detail->arm64;

	if (read_flow(insn, effect) || only_compares(insn) || !arm->op_count)
		return;
	for (size_t i = 0; i < arm->op_count; i++) {
		if (arm->operands[i].type == ARM64_OP_MEM) {
			read_access(insn, i, effect);
			return;
		}
	}
	if (insn->id == ARM64_INS_SVC)
		effect->clobbered = BIT(X0);
	clobber(&arm->operands[0], effect);
	if (register_in(&arm->operands[0]) >= 0 && read_arithmetic(insn, effect)) {
		effect->assigned = register_in(&arm->operands[0]);
		effect->is_narrow = is_narrow(arm->operands[0].reg) || insn->id == ARM64_INS_SXTW ||
				    insn->id == ARM64_INS_UXTW;
	}
}

/* Calls, jumps and returns that authenticate their pointer, which Capstone 4 lacks too. */
static void read_unknown(u32 word, struct effect *effect)
{
	static const u8 flows[] = { FLOW_COMPUTED_JUMP, FLOW_CALL, FLOW_STOP, FLOW_STOP };

	if ((word & 0xfe9f0000) == 0xd61f0000)
		effect->flow = flows[word >> 21 & 3];
	else
		effect->clobbered = BIT(word & 31) & ~BIT(SP);
}

static struct effect decode(const struct capstone *capstone, csh handle, cs_insn *insn,
			    const u8 *bytes, u64 vaddr)
{
	struct effect effect = effect__none(vaddr, INSTRUCTION_SIZE);
	u32 word = le32toh(load_u32(bytes));
	size_t size = INSTRUCTION_SIZE;

	if (read_atomic(word, &effect))
		return effect;
	if (capstone->cs_disasm_iter(handle, &bytes, &size, &vaddr, insn))
		read_instruction(insn, &effect);
	else
		read_unknown(word, &effect);
	if (effect.flow == FLOW_CALL)
		effect.clobbered = CALLER_SAVED;
	return effect;
}

static void decode_range(const u8 *bytes, size_t size, u64 vaddr, effects_t *effects)
{
	const struct capstone *capstone = capstone__load();
	cs_insn *insn;
	csh handle;

	if (!capstone || capstone->cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle))
		return;
	capstone->cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	insn = capstone->cs_malloc(handle);
	if (!insn)
		out_of_memory();
	for (size_t at = 0; at + INSTRUCTION_SIZE <= size; at += INSTRUCTION_SIZE)
		vec__push(effects, decode(capstone, handle, insn, bytes + at, vaddr + at));
	capstone->cs_free(insn, 1);
	capstone->cs_close(&handle);
}

const struct instruction_set arm64_instructions = { SP, X0, X8, decode_range };
