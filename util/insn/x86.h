/* SPDX-License-Identifier: GPL-2.0 */
/* One x86 instruction: what memory it accesses and what it does to the integer registers. */
#pragma once

#include "util/base/types.h"

#define X86_MAX_LENGTH 15

/* In the order of their encoding. */
enum x86_register {
	X86_AX,
	X86_CX,
	X86_DX,
	X86_BX,
	X86_SP,
	X86_BP,
	X86_SI,
	X86_DI,
	X86_R8,
	NR_X86_REGISTERS = 16,
	X86_IP = NR_X86_REGISTERS, /* the address of the next instruction */
	X86_NO_REGISTER,
};

/* base + index * scale + displacement, with the registers as they are before the instruction. */
struct x86_access {
	s64 displacement;
	u16 size; /* in bytes */
	u8 base;
	u8 index;
	u8 scale;
	u8 address_size;
	bool load : 1;
	bool store : 1;
	bool locked : 1;
	bool opaque : 1; /* the address takes more than that: a segment base, a vector of indices */
};

enum x86_operation {
	X86_OTHER, /* leaves what it writes unknown */
	X86_NOP,
	X86_MOV, /* extends with zeros */
	X86_MOVSX,
	X86_LEA,
	X86_CMOV,
	X86_SET,
	X86_ADD,
	X86_SUB,
	X86_CMP,
	X86_INC,
	X86_DEC,
	X86_NEG,
	X86_AND,
	X86_TEST,
	X86_OR,
	X86_XOR,
	X86_NOT,
	X86_SHL,
	X86_SHR,
	X86_SAR,
	X86_ROL,
	X86_ROR,
	X86_BEXTR,
	X86_BZHI,
	X86_IMUL, /* the forms that keep only the low half */
	X86_MUL,
	X86_MULX,
	X86_DIV,
	X86_PUSH,
	X86_POP,
	X86_LEAVE,
	X86_STRING,
	X86_BRANCH, /* conditional */
	X86_JUMP,
	X86_CALL,
	X86_SYSTEM, /* enters the kernel, and comes back */
	X86_END,    /* a return or a trap */
};

/* Conditions are the sixteen of the encoding, and this for those that do not test the flags. */
#define X86_OTHER_CONDITION 16

enum x86_operand_kind {
	X86_UNTRACKED, /* absent, or not an integer register */
	X86_REGISTER,
	X86_HIGH_BYTE, /* of a register: %ah */
	X86_MEMORY,
	X86_IMMEDIATE,
};

struct x86_operand {
	u8 kind;
	u8 reg;
	u8 size;
};

struct x86_insn {
	struct x86_access access; /* for lea, the address with neither `load` nor `store` */
	s64 immediate;		  /* for a direct transfer, counted from the next instruction */
	struct x86_operand operands[4]; /* destination first; implicit ones last */
	u16 written;			/* a bit per register; for a call, all that it may change */
	u16 flags_written;
	u8 length;
	u8 operation;
	u8 condition;
	u8 nr_explicit;
	bool direct : 1;   /* a transfer to `immediate` */
	bool repeated : 1; /* a string instruction with a rep prefix */
	bool paired : 1; /* movs or cmps: `access` is through %rdi, and it loads through %rsi too */
	bool fusible : 1; /* processors may retire it as one with a branch after it */
};

/* False if the bytes are no instruction. `word_size` is 8, or 4 for 32-bit code. */
bool x86_insn__decode(struct x86_insn *insn, const u8 *bytes, size_t size, u8 word_size);

/* Hints (prefetches, cache flushes) and the return address of call and ret do not count. */
static inline bool x86_insn__accesses_memory(const struct x86_insn *insn)
{
	return insn->access.load || insn->access.store;
}

static inline bool x86_access__is_through_stack(const struct x86_access *access)
{
	return access->base == X86_SP || access->base == X86_BP;
}
