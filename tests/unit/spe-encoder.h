/* SPDX-License-Identifier: GPL-2.0 */
/* Writes SPE records. It takes only the names of the fields from the decoder. */
#pragma once

#include "util/arm-spe/packet.h"

#define SPE_MAX_ENCODED_SIZE 128

/* Starts as { 0 }. */
struct spe_draft {
	u64 payload[NR_SPE_FIELDS];
	u32 present;
	u8 op_class;
	u8 events_size; /* 1, 2, 4 or 8; 0 for the least that fits */
	u8 source_size;
	bool extended; /* two-byte headers for addresses and counters */
	u8 padding;    /* before the last packet; at most 32 */
};

static inline void spe_draft__set(struct spe_draft *draft, enum spe_field field, u64 payload)
{
	draft->payload[field] = payload;
	draft->present |= BIT(field);
}

/* Returns the end of what it wrote. A record with no timestamp gets an End packet. */
u8 *spe_draft__encode(const struct spe_draft *draft, u8 *out);
