/* SPDX-License-Identifier: GPL-2.0 */
/* A stretch of x86 code, decoded once, with the ways from one instruction to another. */
#pragma once

#include "util/base/vec.h"
#include "util/insn/x86.h"

/* In place of an instruction's index. */
#define X86_NOWHERE UINT32_MAX

struct x86_node {
	struct x86_insn insn;
	u32 offset;
	u32 target;	  /* of its direct jump or branch, if that is in this code */
	u32 first_jumper; /* an instruction whose target this is */
	u32 next_jumper;  /* another with the same target as this one */
	bool fallen_into; /* the instruction before it can run, and can go on to it */
};

/* Variables that a function sets as it starts and never again; see x86-frame.c. */
struct x86_frame {
	u32 first; /* the instructions that set them */
	u32 end;
	u64 lasting_stores; /* a bit for each of those */
	u16 changed_registers;
};

struct x86_code {
	VEC(struct x86_node) nodes;
	struct x86_frame frame;
	u16 jump_registers; /* a bit for each one that an indirect jump goes through */
	bool is_function;
	bool jumps_through_memory;
};

/* The bytes are a whole function. Decoding ends at any that are no instruction. */
void x86_code__from_function(struct x86_code *code, const u8 *bytes, size_t size, u8 word_size);

/*
 * The bytes lie around an instruction at offset `known`, and may begin anywhere unless
 * `starts_whole`. Only the instructions whose boundaries are beyond doubt are kept.
 */
void x86_code__from_window(struct x86_code *code, const u8 *bytes, size_t size, u8 word_size,
			   size_t known, bool starts_whole);

void x86_code__free(struct x86_code *code);

/* The index of the instruction that starts at an offset, or X86_NOWHERE. */
u32 x86_code__find(const struct x86_code *code, u64 offset);

/* Whether the instruction before this one surely ran just before it, and did so once. */
static inline bool x86_node__follows_on(const struct x86_node *node)
{
	return node->fallen_into && node->first_jumper == X86_NOWHERE &&
	       node[-1].insn.operation <= X86_BRANCH && !node[-1].insn.repeated;
}

/* `base` is the address of offset 0. */
static inline u64 x86_node__next_ip(const struct x86_node *node, u64 base)
{
	return base + node->offset + node->insn.length;
}
