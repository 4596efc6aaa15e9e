/* SPDX-License-Identifier: GPL-2.0 */
/* Local variables whose values follow from the registers, now or at an earlier sample. */
#pragma once

#include "util/insn/x86-code.h"
#include "util/insn/x86-state.h"

/* Those that a thread's earlier samples caught in a register. Starts as { 0 }. */
struct x86_notes {
	u64 call;	   /* a hash of what stays the same throughout one call of a function */
	bool contradicted; /* so there have been several calls that look alike */
	size_t count;
	struct x86_cell variables[4];
	u64 stand_in; /* the last address that x86_later__find() took from a live frame */
	u64 loop;     /* the last that x86_suspects__mark_loop() gave */
};

/* `code` is a whole function. The result has no stores unless that can be proved. */
struct x86_frame x86_frame__find(const struct x86_code *code);

/* Adds the variables to a state that is at instruction `index`. */
void x86_frame__recall(const struct x86_code *code, u64 base, u32 index, struct x86_state *state);

/* Updates a thread's notes with a sample at instruction `index`. */
void x86_notes__take(struct x86_notes *notes, const struct x86_code *code, u64 base, u32 index,
		     const struct x86_snapshot *snapshot);
void x86_notes__recall(const struct x86_notes *notes, struct x86_state *state);
