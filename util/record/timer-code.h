/* SPDX-License-Identifier: GPL-2.0 */
/* The decoded code around a sampled address, from its binary or from the live process. */
#pragma once

#include "util/insn/x86-code.h"
#include "util/machine/mapping.h"

struct code_cache;

struct code_request {
	const struct mapping *mapping;
	u64 ip;
	u64 now;	/* on the wall clock */
	u64 sampled_by; /* the sample was taken no later */
	s32 pid;
	s32 tid;
	u32 memory_id;
	bool replaced; /* the process has since run another program, or its pid was reused */
	u8 word_size;
};

struct code_cache *code_cache__new(void);
void code_cache__free(struct code_cache *cache);

/* NULL if it cannot be had. Valid until the next call; `*base` is the address of its offset 0. */
const struct x86_code *code_cache__find(struct code_cache *cache,
					const struct code_request *request, u64 *base);

/* Reads the sampled process, if it is still the same. `request` is a struct code_request. */
bool code_request__read(const void *request, u64 address, void *to, size_t size);
