// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/operation.h"

enum packet_class {
	PACKET_OTHER,
	PACKET_LOAD_STORE,
	PACKET_BRANCH,
};

/* The payloads whose `fixed` bits are `pattern`, and what their bits from 0 up stand for. */
static const struct encoding {
	u8 packet_class;
	u8 fixed;
	u8 pattern;
	u8 class;
	u8 simd;
	u16 flags[8];
} encodings[] = {
	/* clang-format off */
	{ PACKET_LOAD_STORE, 0xfe, 0x00, .class = SPE_CLASS_GP },
	{ PACKET_LOAD_STORE, 0xfe, 0x04, .class = SPE_CLASS_SIMD_FP, .simd = SPE_SIMD_ADVANCED },
	{ PACKET_LOAD_STORE, 0xfe, 0x10, .class = SPE_CLASS_UNSPECIFIED },
	{ PACKET_LOAD_STORE, 0xfe, 0x30, .class = SPE_CLASS_NV_SYSREG },
	{ PACKET_LOAD_STORE, 0xfe, 0x14, .class = SPE_CLASS_MTE },
	{ PACKET_LOAD_STORE, 0xfe, 0x20, .class = SPE_CLASS_MEMCPY },
	{ PACKET_LOAD_STORE, 0xff, 0x25, .class = SPE_CLASS_MEMSET },
	{ PACKET_LOAD_STORE, 0xe2, 0x02, .class = SPE_CLASS_EXTENDED,
	  .flags = { [2] = SPE_OP_ATOMIC, SPE_OP_EXCLUSIVE, SPE_OP_ACQUIRE_RELEASE } },
	{ PACKET_LOAD_STORE, 0x0a, 0x08, .class = SPE_CLASS_SVE_SME_REGISTER, .simd = SPE_SIMD_SVE,
	  .flags = { [2] = SPE_OP_PREDICATED, [7] = SPE_OP_GATHER_SCATTER } },
	{ PACKET_LOAD_STORE, 0xfa, 0x40, .class = SPE_CLASS_GCS,
	  .flags = { [2] = SPE_OP_GCS_COMMON } },
	{ PACKET_OTHER, 0xfc, 0x00, .class = SPE_CLASS_OTHER,
	  .flags = { SPE_OP_CONDITIONAL, SPE_OP_FLOATING_POINT } },
	{ PACKET_OTHER, 0xfc, 0x04, .class = SPE_CLASS_OTHER, .simd = SPE_SIMD_ADVANCED,
	  .flags = { SPE_OP_CONDITIONAL, SPE_OP_FLOATING_POINT, SPE_OP_ADVANCED_SIMD } },
	{ PACKET_OTHER, 0x89, 0x08, .class = SPE_CLASS_SVE, .simd = SPE_SIMD_SVE,
	  .flags = { [1] = SPE_OP_FLOATING_POINT, SPE_OP_PREDICATED } },
	{ PACKET_OTHER, 0x89, 0x88, .class = SPE_CLASS_SME, .simd = SPE_SIMD_SME,
	  .flags = { [1] = SPE_OP_FLOATING_POINT } },
	{ PACKET_BRANCH, 0x00, 0x00, .class = SPE_CLASS_BRANCH,
	  .flags = { SPE_OP_CONDITIONAL, SPE_OP_INDIRECT, SPE_OP_GCS } },
	/* clang-format on */
};

static const char *const event_names[64] = {
	[0] = "EXCEPTION-GEN", [1] = "RETIRED",		  [2] = "L1D-ACCESS",
	[3] = "L1D-REFILL",    [4] = "TLB-ACCESS",	  [5] = "TLB-REFILL",
	[6] = "NOT-TAKEN",     [7] = "MISPRED",		  [8] = "LLC-ACCESS",
	[9] = "LLC-REFILL",    [10] = "REMOTE-ACCESS",	  [11] = "ALIGNMENT",
	[16] = "TXN",	       [17] = "SVE-PARTIAL-PRED", [18] = "SVE-EMPTY-PRED",
	[19] = "L2D-ACCESS",   [20] = "L2D-MISS",	  [21] = "HITM",
	[22] = "LFB",	       [23] = "SNOOPED",	  [24] = "STREAMING-SVE",
	[25] = "SMCU",
};

const char *spe_event__name(unsigned int bit)
{
	return event_names[bit];
}

static void apply_encoding(struct spe_op *op, const struct encoding *encoding, u8 payload)
{
	static const u16 branch_kinds[] = { 0, SPE_OP_CALL, SPE_OP_RETURN,
					    SPE_OP_NO_CALL_OR_RETURN };
	unsigned int length = payload >> 4 & 7;

	op->class = encoding->class;
	op->simd = encoding->simd;
	for (unsigned int bits = payload; bits; bits &= bits - 1)
		op->flags |= encoding->flags[__builtin_ctz(bits)];
	if (op->class == SPE_CLASS_BRANCH)
		op->flags |= branch_kinds[payload >> 3 & 3];
	else if (op->simd == SPE_SIMD_SVE)
		op->vector_bits = 32 << length;
	else if (op->simd == SPE_SIMD_SME)
		op->vector_bits = 128 << (length << 1 | (payload >> 2 & 1));
}

struct spe_op spe_op__decode(u64 packet)
{
	struct spe_op op = { .class = SPE_CLASS_UNKNOWN };
	u8 packet_class = packet & 3, payload = packet >> 8;

	if (!packet)
		return (struct spe_op){ .class = SPE_CLASS_NONE };
	if (packet_class == PACKET_LOAD_STORE)
		op.flags = payload & 1 ? SPE_OP_STORE : SPE_OP_LOAD;
	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++) {
		const struct encoding *encoding = &encodings[i];

		if (encoding->packet_class == packet_class &&
		    (payload & encoding->fixed) == encoding->pattern) {
			apply_encoding(&op, encoding, payload);
			break;
		}
	}
	return op;
}
