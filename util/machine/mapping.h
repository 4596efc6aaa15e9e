/* SPDX-License-Identifier: GPL-2.0 */
/* A range of a process's or the kernel's memory, and what is behind it. */
#pragma once

#include "util/symbols/dso.h"

/*
 * The number of side-band records applied so far, in time order. Whatever the timeline holds is
 * true from one step until another, so a sample's time is turned into a step once.
 */
typedef u32 step_t;

#define STEP_NEVER UINT32_MAX

struct mapping {
	u64 start;
	u64 end;
	u64 pgoff;
	u64 bias;
	struct dso *dso;
	const struct thread_stack *stack; /* set if a thread was started on it */
	/* Of the file, when the record gave these and not a build id. */
	u64 inode;
	u32 major;
	u32 minor;
	u32 prot;
	u32 flags; /* MAP_SHARED, MAP_PRIVATE, MAP_HUGETLB... */
	step_t since;
	bool in_kernel;
};

/* From an MMAP, MMAP2 or KSYMBOL record. False if it maps nothing on the recorded machine. */
bool mapping__from_record(struct mapping *mapping, const struct record *record,
			  struct dso_table *dsos);

static inline u64 mapping__dso_address(const struct mapping *mapping, u64 address)
{
	return address - mapping->bias;
}
