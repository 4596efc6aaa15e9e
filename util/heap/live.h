/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The allocations of one process that are alive at a moment of a replay. Only those that hold a
 * sampled address are kept, each under the rank of the first such address.
 */
#pragma once

#include "util/base/vec.h"
#include "util/data/heap-records.h"
#include "util/heap/log.h"

typedef VEC(struct heap_object) heap_objects_t;

struct live_allocation {
	u64 start;
	u64 end;
	u64 born;
	u32 caller;
	u32 kept;	 /* its index among the kept objects, plus one; 0 until a sample hits it */
	bool is_mapping; /* so a part of it may be released */
};

struct live_set;

/* The addresses are ascending and distinct. Deaths are noted in `kept`. Both outlive the set. */
struct live_set *live_set__new(const u64 *addresses, size_t count, heap_objects_t *kept);
void live_set__free(struct live_set *set);

void live_set__apply(struct live_set *set, const struct log_event *event, u64 time);
/* The allocation that holds a sampled address, or NULL. */
struct live_allocation *live_set__find(struct live_set *set, u64 address);
