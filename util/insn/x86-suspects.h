/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that may have run just before a sample. */
#pragma once

#include "util/insn/x86-trace.h"

struct x86_suspects {
	u32 nr_accesses;
	u32 access; /* one of them */
	u32 nr_others;
	u32 last_other;
	u32 from[8]; /* the first so many of both kinds; X86_NOWHERE is a way that is not seen */
};

struct x86_suspects x86_suspects__find(const struct x86_trace *trace);

/*
 * If the one access ends a round of a loop, and the others only enter that loop, gives a hash of
 * the registers that the loop leaves alone. Otherwise 0.
 */
u64 x86_suspects__mark_loop(const struct x86_suspects *suspects, const struct x86_trace *trace);
