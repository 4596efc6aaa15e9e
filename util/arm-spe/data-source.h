/* SPDX-License-Identifier: GPL-2.0 */
/* From a record's data source packet and events to perf's data_src. */
#pragma once

#include "util/arm-spe/metadata.h"
#include "util/arm-spe/operation.h"

/* Codes for any value too large for a CPU to give it a meaning, and for no packet. */
#define SPE_LARGE_SOURCE 30
#define SPE_NO_SOURCE 31

enum spe_access {
	SPE_ACCESS_NONE,
	SPE_ACCESS_LOAD,
	SPE_ACCESS_STORE,
	SPE_ACCESS_ARITHMETIC, /* SIMD operations are memory samples too */
};

enum spe_access spe_op__access(struct spe_op op);

#define SPE_EVIDENCE_EVENTS                                                                        \
	(SPE_EVENT_L1D_ACCESS | SPE_EVENT_L1D_REFILL | SPE_EVENT_TLB_ACCESS | SPE_EVENT_TLB_WALK | \
	 SPE_EVENT_LLC_ACCESS | SPE_EVENT_LLC_MISS | SPE_EVENT_REMOTE_ACCESS |                     \
	 SPE_EVENT_L2D_ACCESS | SPE_EVENT_L2D_MISS | SPE_EVENT_DATA_MODIFIED |                     \
	 SPE_EVENT_RECENTLY_FETCHED | SPE_EVENT_DATA_SNOOPED)

/* How to read the CPU's records: its table of sources, and whether it reports snoops. */
u8 spe_cpu__dialect(const struct spe_cpu *cpu);

/* All that data_src depends on, in one word so that results can be remembered. */
static inline u64 spe_evidence__of(u64 events, u64 source, enum spe_access access, u8 dialect)
{
	return (events & SPE_EVIDENCE_EVENTS) | source << 24 | (u64)access << 32 |
	       (u64)dialect << 40;
}

/* 0 for what is no memory sample. */
u64 spe_evidence__data_src(u64 evidence);
