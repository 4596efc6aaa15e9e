/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a record says of its operation, and how the COL_SPE_* columns hold it. All of them are 0
 * for a sample that is not from SPE.
 *
 * COL_SPE_OP         the operation packet: its header, and its payload in the second byte
 * COL_SPE_EVENTS     enum spe_event bits
 * COL_SPE_LATENCIES  see spe_latencies__get(); the total latency is COL_WEIGHT
 * COL_SPE_TARGET, COL_SPE_PREVIOUS_TARGET  addresses, or 0
 */
#pragma once

#include "util/base/types.h"

enum spe_event {
	SPE_EVENT_L1D_ACCESS = 1 << 2,
	SPE_EVENT_L1D_REFILL = 1 << 3,
	SPE_EVENT_TLB_ACCESS = 1 << 4,
	SPE_EVENT_TLB_WALK = 1 << 5,
	SPE_EVENT_NOT_TAKEN = 1 << 6,
	SPE_EVENT_MISPREDICTED = 1 << 7,
	SPE_EVENT_LLC_ACCESS = 1 << 8,
	SPE_EVENT_LLC_MISS = 1 << 9,
	SPE_EVENT_REMOTE_ACCESS = 1 << 10,
	SPE_EVENT_TRANSACTIONAL = 1 << 16,
	SPE_EVENT_PARTIAL_PREDICATE = 1 << 17,
	SPE_EVENT_EMPTY_PREDICATE = 1 << 18,
	SPE_EVENT_L2D_ACCESS = 1 << 19,
	SPE_EVENT_L2D_MISS = 1 << 20,
	SPE_EVENT_DATA_MODIFIED = 1 << 21,
	SPE_EVENT_RECENTLY_FETCHED = 1 << 22,
	SPE_EVENT_DATA_SNOOPED = 1 << 23,
};

/* As the packet dump shows it. NULL for a bit whose meaning the architecture leaves open. */
const char *spe_event__name(unsigned int bit);

enum spe_op_class {
	SPE_CLASS_NONE,	   /* the record has no operation packet */
	SPE_CLASS_UNKNOWN, /* a reserved encoding */
	/* Loads and stores. */
	SPE_CLASS_GP,
	SPE_CLASS_EXTENDED, /* atomic, exclusive or acquire/release */
	SPE_CLASS_SIMD_FP,
	SPE_CLASS_SVE_SME_REGISTER,
	SPE_CLASS_UNSPECIFIED,
	SPE_CLASS_NV_SYSREG,
	SPE_CLASS_MTE,
	SPE_CLASS_MEMCPY,
	SPE_CLASS_MEMSET,
	SPE_CLASS_GCS,
	/* The rest. */
	SPE_CLASS_OTHER,
	SPE_CLASS_SVE,
	SPE_CLASS_SME,
	SPE_CLASS_BRANCH,
	NR_SPE_CLASSES
};

/* In the order in which the packet dump shows them. */
enum spe_op_flag {
	SPE_OP_LOAD = 1 << 0,
	SPE_OP_STORE = 1 << 1,
	SPE_OP_ATOMIC = 1 << 2,
	SPE_OP_EXCLUSIVE = 1 << 3,
	SPE_OP_ACQUIRE_RELEASE = 1 << 4,
	SPE_OP_ADVANCED_SIMD = 1 << 5,
	SPE_OP_FLOATING_POINT = 1 << 6,
	SPE_OP_PREDICATED = 1 << 7,
	SPE_OP_GATHER_SCATTER = 1 << 8,
	SPE_OP_GCS_COMMON = 1 << 9,
	SPE_OP_CONDITIONAL = 1 << 10,
	SPE_OP_INDIRECT = 1 << 11,
	SPE_OP_GCS = 1 << 12,
	SPE_OP_CALL = 1 << 13,
	SPE_OP_RETURN = 1 << 14,
	SPE_OP_NO_CALL_OR_RETURN = 1 << 15,
};

enum spe_simd {
	SPE_SIMD_NONE,
	SPE_SIMD_SVE,
	SPE_SIMD_SME,
	SPE_SIMD_ADVANCED,
};

struct spe_op {
	u8 class;
	u8 simd;
	u16 flags;
	u32 vector_bits; /* the effective vector length or tile size, or 0 */
};

/* Takes a value of COL_SPE_OP. */
struct spe_op spe_op__decode(u64 packet);

/* Operation packets, numbered densely for tables. No packet shares 0 with the plainest one. */
#define NR_SPE_OP_CODES 1024

static inline unsigned int spe_op__code(u64 packet)
{
	return (packet & 3) << 8 | packet >> 8;
}

static inline u64 spe_op__packet(unsigned int code)
{
	return 0x48 | code >> 8 | (code & 0xff) << 8;
}

/* A read-modify-write, or one half of it. */
static inline bool spe_op__is_atomic(struct spe_op op)
{
	return op.flags & (SPE_OP_ATOMIC | SPE_OP_EXCLUSIVE);
}

/* Where each lies in COL_SPE_LATENCIES, plus one so that 0 means not measured. */
enum spe_latency {
	SPE_LATENCY_ISSUE = 0,
	SPE_LATENCY_TRANSLATION = 32,
};

static inline u64 spe_latencies__of(enum spe_latency which, bool measured, u64 cycles)
{
	return (cycles + measured) << which;
}

/* In cycles, or -1 if the record does not carry it. */
static inline s64 spe_latencies__get(u64 latencies, enum spe_latency which)
{
	return (s64)(u32)(latencies >> which) - 1;
}
