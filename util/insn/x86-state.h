/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of a thread's integer registers and memory, and how instructions change that. */
#pragma once

#include "util/insn/x86.h"

/* Why a value is not known. A result has the doubts of all its inputs. */
enum x86_doubt {
	X86_LOCAL = 1,	/* it comes from a part of the stack frame that was not sampled */
	X86_LOST = 2,	/* from other memory, or an instruction that is not evaluated */
	X86_CHASED = 4, /* a mark for the caller to set and follow */
};

struct x86_value {
	u64 bits;
	u8 doubt; /* 0 if `bits` is right */
};

enum x86_flag {
	X86_CARRY = BIT(0),
	X86_PARITY = BIT(2),
	X86_ZERO = BIT(6),
	X86_SIGN = BIT(7),
	X86_DIRECTION = BIT(10),
	X86_OVERFLOW = BIT(11),
};

/* A process's memory as it is now, some time after a sample. */
struct x86_memory {
	bool (*read)(const void *context, u64 address, void *to, size_t size);
	const void *context;
};

/* Where a function's variables may lie around the stack pointer. */
#define X86_RED_ZONE 128
#define X86_LARGEST_FRAME (64 * KIB)

/* A thread at an interrupt. */
struct x86_snapshot {
	u64 registers[NR_X86_REGISTERS];
	u64 flags;
	u64 ip;
	const u8 *stack; /* the bytes from the stack pointer up */
	size_t stack_size;
};

struct x86_cell {
	u64 address;
	u64 size;
	struct x86_value value;
};

struct x86_state {
	struct x86_value registers[NR_X86_REGISTERS];
	u16 flags;
	u16 flags_known;
	u8 flags_doubt; /* of the others */

	const struct x86_snapshot *snapshot;
	const struct x86_memory *memory; /* for loads from outside the frame, or NULL */
	bool stack_is_stale;		 /* the snapshot's bytes may have been overwritten */
	size_t nr_cells;
	struct x86_cell cells[24]; /* what has been stored, oldest first */
};

struct x86_value x86_memory__load(const struct x86_memory *memory, u64 address, u64 size);

void x86_state__init(struct x86_state *state, const struct x86_snapshot *snapshot);

/* `next_ip` is the address of the instruction after the one in question. */
struct x86_value x86_state__address(const struct x86_state *state, const struct x86_access *access,
				    u64 next_ip);
/* 1 if the condition holds, 0 if not. */
struct x86_value x86_state__test(const struct x86_state *state, u8 condition);

struct x86_value x86_state__load(const struct x86_state *state, struct x86_value address, u64 size);
void x86_state__store(struct x86_state *state, struct x86_value address, u64 size,
		      struct x86_value value);
void x86_state__forget_memory(struct x86_state *state);
/* `mask` has a bit for each register. */
void x86_state__forget_registers(struct x86_state *state, u16 mask);

/* From before an instruction to after it. A call is stepped over, and no transfer is followed. */
void x86_state__step(struct x86_state *state, const struct x86_insn *insn, u64 next_ip);
/* From after an instruction to before it. */
void x86_state__step_back(struct x86_state *state, const struct x86_insn *insn, u64 next_ip);

static inline struct x86_value x86_value__known(u64 bits)
{
	return (struct x86_value){ bits, 0 };
}

static inline struct x86_value x86_value__lost(void)
{
	return (struct x86_value){ 0, X86_LOST };
}

/* Its low `size` bytes. */
static inline struct x86_value x86_value__cut(struct x86_value value, u64 size)
{
	if (size < sizeof(u64))
		value.bits &= BIT(8 * size) - 1;
	return value;
}
