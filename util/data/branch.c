// SPDX-License-Identifier: GPL-2.0
#include "util/data/branch.h"

struct branch_stack branch_stack__of(const u8 *part, const struct perf_event_attr *attr)
{
	size_t opening_words = attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX ? 2 : 1;

	if (!part)
		return (struct branch_stack){ 0 };
	return (struct branch_stack){ (const void *)(part + opening_words * sizeof(u64)),
				      load_u64(part) };
}

const char *branch__type_name(const struct branch *branch)
{
	static const char *const types[PERF_BR_EXTEND_ABI] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const new_types[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};

	if (branch->type != PERF_BR_EXTEND_ABI)
		return types[branch->type];
	return branch->new_type < ARRAY_SIZE(new_types) ? new_types[branch->new_type] : "(null)";
}

const char *branch__speculation_name(const struct branch *branch)
{
	static const char *const names[] = { "", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
					     "SPEC_CORRECT_PATH" };

	return names[branch->speculation];
}
