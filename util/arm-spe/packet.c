// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/packet.h"

#define EXTENDED_HEADER 0x20
#define EXTENSION_BITS 0x03

struct header {
	u8 type;
	u8 field;
	u8 index_bits;
	u8 payload_size;
};

static const struct header headers[256] = {
	[0x00] = { SPE_PACKET_PADDING, SPE_NO_FIELD, 0, 0 },
	[0x01] = { SPE_PACKET_END, SPE_NO_FIELD, 0, 0 },
	[0x71] = { SPE_PACKET_TIMESTAMP, SPE_TIMESTAMP, 0, 8 },
	[0x42] = { SPE_PACKET_EVENTS, SPE_EVENTS, 0, 1 },
	[0x52] = { SPE_PACKET_EVENTS, SPE_EVENTS, 0, 2 },
	[0x62] = { SPE_PACKET_EVENTS, SPE_EVENTS, 0, 4 },
	[0x72] = { SPE_PACKET_EVENTS, SPE_EVENTS, 0, 8 },
	[0x43] = { SPE_PACKET_SOURCE, SPE_SOURCE, 0, 1 },
	[0x53] = { SPE_PACKET_SOURCE, SPE_SOURCE, 0, 2 },
	[0x63] = { SPE_PACKET_SOURCE, SPE_SOURCE, 0, 4 },
	[0x73] = { SPE_PACKET_SOURCE, SPE_SOURCE, 0, 8 },
	[0x64 ... 0x67] = { SPE_PACKET_CONTEXT, SPE_CONTEXT, 3, 4 },
	[0x48 ... 0x4b] = { SPE_PACKET_OPERATION, SPE_OPERATION, 3, 1 },
	[0xb0] = { SPE_PACKET_ADDRESS, SPE_PC, 7, 8 },
	[0xb1] = { SPE_PACKET_ADDRESS, SPE_TARGET, 7, 8 },
	[0xb2] = { SPE_PACKET_ADDRESS, SPE_VIRTUAL_ADDRESS, 7, 8 },
	[0xb3] = { SPE_PACKET_ADDRESS, SPE_PHYSICAL_ADDRESS, 7, 8 },
	[0xb4] = { SPE_PACKET_ADDRESS, SPE_PREVIOUS_TARGET, 7, 8 },
	[0xb5 ... 0xb7] = { SPE_PACKET_ADDRESS, SPE_NO_FIELD, 7, 8 },
	[0x98] = { SPE_PACKET_COUNTER, SPE_TOTAL_LATENCY, 7, 2 },
	[0x99] = { SPE_PACKET_COUNTER, SPE_ISSUE_LATENCY, 7, 2 },
	[0x9a] = { SPE_PACKET_COUNTER, SPE_TRANSLATION_LATENCY, 7, 2 },
	[0x9b ... 0x9f] = { SPE_PACKET_COUNTER, SPE_NO_FIELD, 7, 2 },
};

static ALWAYS_INLINE void take_header(struct spe_packet *packet, u8 byte, u8 header_size)
{
	const struct header *header = &headers[byte];

	packet->type = header->type;
	packet->field = header->field;
	packet->index = byte & header->index_bits;
	packet->header_size = header_size;
	packet->value_start = header->field == SPE_OPERATION ? 0 : header_size;
	packet->size = header_size + header->payload_size;
}

/* The packet is a bad one so far, and stays that unless the second byte makes sense. */
static void take_extended_header(struct spe_packet *packet, const u8 *data, u64 offset)
{
	unsigned int extension = data[0] & EXTENSION_BITS;
	u8 type = headers[data[1]].type;

	if (type == SPE_PACKET_PADDING) {
		packet->type = SPE_PACKET_ALIGNMENT;
		packet->size = align_up(offset + 1, 2 << extension) - offset;
		packet->header_size = packet->value_start = packet->size;
	} else if (type == SPE_PACKET_ADDRESS || type == SPE_PACKET_COUNTER) {
		take_header(packet, data[1], 2);
		packet->index |= extension << 3;
		if (extension)
			packet->field = SPE_NO_FIELD;
	}
}

bool spe_packet__parse(struct spe_packet *packet, const u8 *data, size_t room, u64 offset)
{
	u8 copy[SPE_MAX_PACKET_SIZE + sizeof(u64)];

	if (unlikely(room < sizeof(copy))) {
		memset(copy, 0, sizeof(copy));
		data = memcpy(copy, data, room);
	}
	take_header(packet, data[0], 1);
	if (unlikely((data[0] & ~EXTENSION_BITS) == EXTENDED_HEADER)) {
		if (room < 2)
			return false;
		take_extended_header(packet, data, offset);
	}
	packet->value = spe_load(data + packet->value_start) & spe_packet__value_mask(packet);
	return packet->size <= room;
}
