/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an instruction does to the general registers and where it reaches into memory, in terms that
 * are the same for every architecture. Registers have their DWARF numbers.
 */
#pragma once

#include "util/base/vec.h"

#define WORD 8 /* the size of a pointer */
#define NR_REGISTERS 32
#define NO_REGISTER (-1)
/* As a base: the sum is an address in the binary, as the linker counts them. */
#define IMAGE_BASE (-2)

/* base + index * scale * multiplier + constant */
struct sum {
	s64 scale;
	s64 constant;
	s8 base;
	s8 index;
	s8 multiplier;
};

enum flow {
	FLOW_NEXT,
	FLOW_PADDING, /* goes on as well, but may never run */
	FLOW_BRANCH,
	FLOW_JUMP,
	FLOW_COMPUTED_JUMP,
	FLOW_CALL,
	FLOW_STOP,
};

enum reach {
	REACH_NONE, /* or to a place that no sum describes */
	REACH_DATA,
	REACH_STACK_OPERATION,
	REACH_CANARY,
};

/* The sums use the registers as they were before the instruction. */
struct effect {
	u64 vaddr;
	u64 target; /* of a branch, jump or call; 0 if it is computed */
	u8 length;
	u8 flow;

	u8 reach;
	bool writes;
	u16 size;
	struct sum address;
	/* The registers that whole words, one after the other, are loaded into or stored from. */
	s8 moved[2];
	bool may_fuse;	/* with a branch after it, at which it is then sampled */
	bool adds_word; /* the word is added to its register */

	s8 assigned;	/* gets `value` */
	s8 otherwise;	/* or, on some condition, this register's value */
	bool is_narrow; /* to 32 bits */
	struct sum value;

	u32 clobbered; /* a bit for each register that may change in any other way */
};

static inline struct sum sum__of(int base, s64 constant)
{
	return (struct sum){
		.base = base, .index = NO_REGISTER, .multiplier = NO_REGISTER, .constant = constant
	};
}

static inline struct sum sum__indexed(int base, int index, s64 scale)
{
	return (struct sum){
		.base = base, .index = index, .multiplier = NO_REGISTER, .scale = scale
	};
}

static inline struct effect effect__none(u64 vaddr, u8 length)
{
	return (struct effect){ .vaddr = vaddr,
				.length = length,
				.moved = { NO_REGISTER, NO_REGISTER },
				.assigned = NO_REGISTER,
				.otherwise = NO_REGISTER };
}

typedef VEC(struct effect) effects_t;

struct instruction_set {
	u8 stack_pointer;
	u8 result;	   /* where a function returns a pointer */
	u8 result_address; /* where it is told to put a large result */
	/* Appends the effects of the code, up to the first bytes that are no instruction. */
	void (*decode)(const u8 *bytes, size_t size, u64 vaddr, effects_t *effects);
};

extern const struct instruction_set x86_64_instructions;
extern const struct instruction_set arm64_instructions;
