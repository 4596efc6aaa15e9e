/* SPDX-License-Identifier: GPL-2.0 */
/* The last resort for a load that destroyed its address: the memory of the running process. */
#pragma once

#include "util/insn/x86-trace.h"

struct x86_value x86_later__find(const struct x86_trace *trace, const struct x86_memory *memory,
				 struct x86_notes *notes);
