// SPDX-License-Identifier: GPL-2.0
#include "util/insn/x86.h"

#include <Zydis/Zydis.h>

/* System V: all but %rbx, %rsp, %rbp and %r12 to %r15. 32-bit code keeps %esi and %edi too. */
#define CALLER_SAVED_32 (BIT(X86_AX) | BIT(X86_CX) | BIT(X86_DX))
#define CALLER_SAVED_64 (CALLER_SAVED_32 | BIT(X86_SI) | BIT(X86_DI) | 0xf << X86_R8)

#define IS(mnemonic, operation) [ZYDIS_MNEMONIC_##mnemonic] = X86_##operation

static const u8 operation_of_mnemonic[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	IS(NOP, NOP),	 IS(MOV, MOV),	   IS(MOVZX, MOV), IS(MOVSX, MOVSX), IS(MOVSXD, MOVSX),
	IS(CDQE, MOVSX), IS(CWDE, MOVSX),  IS(LEA, LEA),   IS(ADD, ADD),     IS(SUB, SUB),
	IS(CMP, CMP),	 IS(INC, INC),	   IS(DEC, DEC),   IS(NEG, NEG),     IS(AND, AND),
	IS(TEST, TEST),	 IS(OR, OR),	   IS(XOR, XOR),   IS(NOT, NOT),     IS(SHL, SHL),
	IS(SHLX, SHL),	 IS(SHR, SHR),	   IS(SHRX, SHR),  IS(SAR, SAR),     IS(SARX, SAR),
	IS(ROL, ROL),	 IS(ROR, ROR),	   IS(RORX, ROR),  IS(BEXTR, BEXTR), IS(BZHI, BZHI),
	IS(IMUL, IMUL),	 IS(MUL, MUL),	   IS(MULX, MULX), IS(DIV, DIV),     IS(PUSH, PUSH),
	IS(POP, POP),	 IS(LEAVE, LEAVE), IS(JMP, JUMP),  IS(UD0, END),     IS(UD1, END),
	IS(UD2, END),	 IS(HLT, END),	   IS(INT3, END),  IS(XEND, SYSTEM), IS(XABORT, SYSTEM),
};

static const u8 operation_of_category[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
	[ZYDIS_CATEGORY_CMOV] = X86_CMOV,	[ZYDIS_CATEGORY_SETCC] = X86_SET,
	[ZYDIS_CATEGORY_STRINGOP] = X86_STRING, [ZYDIS_CATEGORY_COND_BR] = X86_BRANCH,
	[ZYDIS_CATEGORY_CALL] = X86_CALL,	[ZYDIS_CATEGORY_RET] = X86_END,
	[ZYDIS_CATEGORY_SYSCALL] = X86_SYSTEM,	[ZYDIS_CATEGORY_INTERRUPT] = X86_SYSTEM,
};

static enum x86_operation operation_of(const ZydisDecodedInstruction *decoded)
{
	enum x86_operation operation = operation_of_mnemonic[decoded->mnemonic];

	if (operation == X86_IMUL && decoded->operand_count_visible == 1)
		return X86_OTHER;
	if ((operation == X86_MUL || operation == X86_DIV) && decoded->operand_width == 8)
		return X86_OTHER;
	if (operation == X86_LEAVE && decoded->operand_width == 16)
		return X86_OTHER;
	return operation ?: operation_of_category[decoded->meta.category];
}

/* jcc, setcc and cmovcc have it in their opcode; loop, jrcxz and xbegin lie above them all. */
static u8 condition_of(const ZydisDecodedInstruction *decoded)
{
	if (decoded->meta.category == ZYDIS_CATEGORY_COND_BR &&
	    decoded->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE)
		return X86_OTHER_CONDITION; /* Intel and AMD disagree on where it goes */
	return decoded->opcode < 0xa0 ? decoded->opcode & 0xf : X86_OTHER_CONDITION;
}

static enum x86_register register_of(ZydisRegister reg)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return whole - ZYDIS_REGISTER_RAX;
	return reg == ZYDIS_REGISTER_RIP || reg == ZYDIS_REGISTER_EIP ? X86_IP : X86_NO_REGISTER;
}

static struct x86_operand operand_of(const ZydisDecodedOperand *from)
{
	struct x86_operand operand = { X86_UNTRACKED, X86_NO_REGISTER, min_u64(from->size / 8, 8) };

	if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		operand.kind = X86_MEMORY;
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.kind = X86_IMMEDIATE;
	} else if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		ZydisRegister reg = from->reg.value;
		bool high = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;

		operand.reg = register_of(reg);
		if (operand.reg < NR_X86_REGISTERS)
			operand.kind = high ? X86_HIGH_BYTE : X86_REGISTER;
	}
	return operand;
}

static bool is_hint(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
	case ZYDIS_CATEGORY_PREFETCHWT1:
	case ZYDIS_CATEGORY_CLDEMOTE:
	case ZYDIS_CATEGORY_CLFLUSHOPT:
	case ZYDIS_CATEGORY_CLWB:
	case ZYDIS_CATEGORY_MPX:
		return true;
	default:
		return decoded->mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
	}
}

/* Whether the address is other than its operand says. */
static bool is_opaque(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
		      const ZydisDecodedOperand *memory)
{
	if (memory->mem.segment == ZYDIS_REGISTER_FS || memory->mem.segment == ZYDIS_REGISTER_GS ||
	    memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		return true;
	if (decoded->meta.category == ZYDIS_CATEGORY_BITBYTE) /* a bit number may be any size */
		return operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_POP) /* it moves %rsp first */
		return register_of(memory->mem.base) == X86_SP;
	return memory->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	       decoded->meta.category != ZYDIS_CATEGORY_STRINGOP;
}

static struct x86_access access_of(const ZydisDecodedInstruction *decoded,
				   const ZydisDecodedOperand *operands,
				   const ZydisDecodedOperand *memory)
{
	struct x86_access access = {
		.displacement = memory->mem.disp.value,
		.size = memory->size / 8,
		.base = register_of(memory->mem.base),
		.index = register_of(memory->mem.index),
		.scale = memory->mem.scale,
		.address_size = decoded->address_width / 8,
	};

	if (memory->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
		return access;
	access.load = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	access.store = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	access.locked = decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
			decoded->mnemonic == ZYDIS_MNEMONIC_XCHG;
	access.opaque = is_opaque(decoded, operands, memory);
	return access;
}

/* Of push, pop and leave, when they name no other memory. */
static struct x86_access stack_access(const ZydisDecodedInstruction *decoded,
				      enum x86_operation operation)
{
	s64 size = decoded->operand_width / 8;

	return (struct x86_access){
		.displacement = operation == X86_PUSH ? -size : 0,
		.size = size,
		.base = operation == X86_LEAVE ? X86_BP : X86_SP,
		.index = X86_NO_REGISTER,
		.address_size = decoded->stack_width / 8,
		.load = operation != X86_PUSH,
		.store = operation == X86_PUSH,
	};
}

static void find_access(struct x86_insn *insn, const ZydisDecodedInstruction *decoded,
			const ZydisDecodedOperand *operands)
{
	const ZydisDecodedOperand *memory = operands, *end = operands + decoded->operand_count;

	while (memory < end && memory->type != ZYDIS_OPERAND_TYPE_MEMORY)
		memory++;
	if (memory == end || is_hint(decoded))
		return;
	if (memory->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
		if (insn->operation == X86_CALL || insn->operation == X86_END)
			return;
		if (insn->operation >= X86_PUSH && insn->operation <= X86_LEAVE) {
			insn->access = stack_access(decoded, insn->operation);
			return;
		}
	}
	insn->access = access_of(decoded, operands, memory);
	if (insn->operation != X86_STRING)
		return;
	insn->repeated = decoded->attributes &
			 (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
	insn->paired = memory[1].type == ZYDIS_OPERAND_TYPE_MEMORY;
	if (insn->paired) {
		insn->access.opaque |= is_opaque(decoded, operands, memory + 1);
		insn->access.base = X86_DI;
		insn->written |= BIT(X86_SI);
	}
	insn->written |= BIT(insn->access.base);
}

static void find_effects(struct x86_insn *insn, const ZydisDecodedInstruction *decoded,
			 const ZydisDecodedOperand *operands, u8 word_size)
{
	const ZydisAccessedFlags *flags = decoded->cpu_flags;

	for (size_t i = 0; i < decoded->operand_count; i++) {
		struct x86_operand operand = operand_of(&operands[i]);

		if (i < ARRAY_SIZE(insn->operands))
			insn->operands[i] = operand;
		if (operand.kind == X86_IMMEDIATE) {
			insn->immediate = operands[i].imm.value.s;
			insn->direct = operands[i].imm.is_relative;
		}
		if (operand.reg < NR_X86_REGISTERS &&
		    operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			insn->written |= BIT(operand.reg);
	}
	if (flags)
		insn->flags_written =
			flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
	if (insn->operation == X86_CALL) {
		insn->written = word_size == 8 ? CALLER_SAVED_64 : CALLER_SAVED_32;
		insn->flags_written = ~ZYDIS_CPUFLAG_DF & UINT16_MAX;
	}
}

/* What Intel or AMD fuses. Neither takes %rip, nor an immediate beside a displacement. */
static bool is_fusible(const struct x86_insn *insn)
{
	const u64 operations =
		BIT(X86_CMP) | BIT(X86_TEST) | BIT(X86_ADD) | BIT(X86_SUB) | BIT(X86_AND);

	return operations & BIT(insn->operation) && !insn->access.store &&
	       insn->access.base != X86_IP &&
	       !(insn->operands[1].kind == X86_IMMEDIATE && insn->access.displacement);
}

bool x86_insn__decode(struct x86_insn *insn, const u8 *bytes, size_t size, u8 word_size)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	if (word_size == 8)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
		return false;
	*insn = (struct x86_insn){
		.access = { .base = X86_NO_REGISTER, .index = X86_NO_REGISTER },
		.length = decoded.length,
		.operation = operation_of(&decoded),
		.condition = condition_of(&decoded),
		.nr_explicit = decoded.operand_count_visible,
	};
	find_access(insn, &decoded, operands);
	find_effects(insn, &decoded, operands, word_size);
	insn->fusible = is_fusible(insn);
	return true;
}
