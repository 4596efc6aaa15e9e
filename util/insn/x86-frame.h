/* SPDX-License-Identifier: GPL-2.0 */
/* Local variables whose values follow from the registers. */
#pragma once

#include "util/insn/x86-code.h"
#include "util/insn/x86-state.h"

/* `code` is a whole function. The result has no stores unless that can be proved. */
struct x86_frame x86_frame__find(const struct x86_code *code);

/* Adds the variables to a state that is at instruction `index`. */
void x86_frame__recall(const struct x86_code *code, u64 base, u32 index, struct x86_state *state);
