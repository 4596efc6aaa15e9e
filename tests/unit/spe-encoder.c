// SPDX-License-Identifier: GPL-2.0
#include "tests/unit/spe-encoder.h"

/* In the order in which Arm's cores write them. */
static const struct {
	enum spe_field field;
	u8 header; /* without the size */
	u8 size;   /* or 0 if it varies */
} packets[] = {
	{ SPE_PC, 0x80, 8 },
	{ SPE_CONTEXT, 0x44, 4 },
	{ SPE_OPERATION, 0x48, 1 },
	{ SPE_EVENTS, 0x42, 0 },
	{ SPE_ISSUE_LATENCY, 0x89, 2 },
	{ SPE_TOTAL_LATENCY, 0x88, 2 },
	{ SPE_VIRTUAL_ADDRESS, 0x82, 8 },
	{ SPE_TRANSLATION_LATENCY, 0x8a, 2 },
	{ SPE_PHYSICAL_ADDRESS, 0x83, 8 },
	{ SPE_SOURCE, 0x43, 0 },
	{ SPE_TARGET, 0x81, 8 },
	{ SPE_PREVIOUS_TARGET, 0x84, 8 },
};

static u8 *put_packet(u8 *out, u8 header, u64 payload, size_t size)
{
	while (size < sizeof(payload) && (!size || payload >> 8 * size))
		size = size ? 2 * size : 1;
	*out++ = header | __builtin_ctzl(size) << 4;
	for (size_t i = 0; i < size; i++)
		*out++ = payload >> 8 * i;
	return out;
}

u8 *spe_draft__encode(const struct spe_draft *draft, u8 *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
		enum spe_field field = packets[i].field;
		u8 header = packets[i].header | (field == SPE_OPERATION ? draft->op_class : 0);
		u8 chosen_size = field == SPE_EVENTS ? draft->events_size : draft->source_size;

		if (!(draft->present & BIT(field)))
			continue;
		if (draft->extended && header & 0x80)
			*out++ = 0x20;
		out = put_packet(out, header, draft->payload[field],
				 packets[i].size ?: chosen_size);
	}
	memset(out, 0, draft->padding);
	out += draft->padding;
	if (draft->present & BIT(SPE_TIMESTAMP))
		return put_packet(out, 0x41, draft->payload[SPE_TIMESTAMP], 8);
	*out++ = 0x01;
	return out;
}
