/* SPDX-License-Identifier: GPL-2.0 */
/* The address of an access, from a snapshot of the thread just after it. */
#pragma once

#include "util/insn/x86-frame.h"

struct x86_trace {
	const struct x86_code *code;
	u64 base; /* the address of the code's offset 0 */
	const struct x86_snapshot *snapshot;
	u32 sampled;		       /* the instruction that the thread was about to run */
	u32 access;		       /* the one in question; nothing but a branch has run since */
	const struct x86_notes *notes; /* NULL to go by this sample alone */
	const struct x86_memory *memory; /* likewise */
};

/* The address that it used. */
struct x86_value x86_trace__back(const struct x86_trace *trace);

/* The address that it will use next. `*top` is the first instruction of the loop on the way. */
struct x86_value x86_trace__ahead(const struct x86_trace *trace, u32 *top);

/* Whether one of the next few instructions is sure to store to an address. */
bool x86_trace__stores_soon(const struct x86_trace *trace, u64 address);
