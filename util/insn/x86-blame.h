/* SPDX-License-Identifier: GPL-2.0 */
/* The memory access, if any, that a thread was waiting for when an interrupt came. */
#pragma once

#include "util/data/extension.h"
#include "util/insn/x86-frame.h"

struct x86_blame {
	enum precision precision;
	u64 ip;			  /* of the access, or the sampled one if there is none to name */
	u64 address;		  /* 0 unless exact or next */
	struct x86_access access; /* all zero if there is none to name */
};

/* `base` is the address of the code's offset 0. `notes` are the sampled thread's. `memory` may be
 * NULL. */
struct x86_blame x86_blame__find(const struct x86_code *code, u64 base,
				 const struct x86_snapshot *snapshot,
				 const struct x86_memory *memory, struct x86_notes *notes);
