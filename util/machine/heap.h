/* SPDX-License-Identifier: GPL-2.0 */
/* The allocations that `mem record --heap` kept, and which of them held an address at a time. */
#pragma once

#include "util/data/heap-records.h"
#include "util/machine/mapping.h"

struct heap;

struct allocation {
	struct mapping extent; /* only `start` and `end` mean anything */
	const struct heap_site *site;
	u64 born;
	u64 died;
	s32 pid;
};

/* The number of the memory that a process had at a time; see struct task. */
typedef u32 memory_id_fn(void *context, s32 pid, u64 time);

struct heap *heap__new(void);
void heap__free(struct heap *heap);

/* Takes the heap's kinds of extension, and ignores the rest. */
void heap__add(struct heap *heap, const struct extension *extension);
/* Once, when all have been added. Until then the heap is empty. */
void heap__settle(struct heap *heap, memory_id_fn *memory_id, void *context);

bool heap__is_empty(const struct heap *heap);
/* NULL if no allocation held it. */
const struct allocation *heap__find(const struct heap *heap, u32 memory_id, u64 address, u64 time);
