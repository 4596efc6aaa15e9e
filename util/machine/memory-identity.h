/* SPDX-License-Identifier: GPL-2.0 */
/* Tells when addresses in different processes are the same memory. */
#pragma once

#include <sys/mman.h>

#include "util/machine/timeline.h"

#define MEMORY_IDENTITY_BITS 60

/* A byte is named by `memory` and its address less `origin`. */
struct memory_identity {
	u64 memory; /* 0 for the kernel's; the same in every run */
	u64 origin;
};

/* `mapping` holds the address, or is NULL. */
struct memory_identity memory_identity__of(const struct task *task, const struct mapping *mapping,
					   u64 address);

static inline bool is_kernel_address(u64 address)
{
	return address >> 63;
}

static inline bool mapping__is_shared(const struct mapping *mapping)
{
	return mapping && !mapping->in_kernel && (mapping->flags & MAP_SHARED);
}
