/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of a sample's branch stack, and perf's names for their kinds. */
#pragma once

#include "util/data/sample.h"

/* perf_event.h's struct perf_branch_entry, whose older copies lack `not_taken`. */
struct branch {
	u64 from;
	u64 to;
	u64 mispredicted : 1;
	u64 predicted : 1;
	u64 in_transaction : 1;
	u64 aborted : 1;
	u64 cycles : 16;
	u64 type : 4;
	u64 speculation : 2;
	u64 new_type : 4;
	u64 privilege : 3;
	u64 not_taken : 1;
	u64 reserved : 30;
} __attribute__((packed));

struct branch_stack {
	const struct branch *at;
	size_t count;
};

/* `part` is the sample's SAMPLE_BRANCH_STACK, or NULL. */
struct branch_stack branch_stack__of(const u8 *part, const struct perf_event_attr *attr);

/* Both are "" where the hardware did not say. */
const char *branch__type_name(const struct branch *branch);
const char *branch__speculation_name(const struct branch *branch);
