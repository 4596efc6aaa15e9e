// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/packet.h"

#define EXTENDED_HEADER 0x20
#define EXTENSION_BITS 0x03

const struct spe_header spe_headers[256] = {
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

/* The packet is a bad one so far, and stays that unless the second byte makes sense. */
static void take_extended_header(struct spe_packet *packet, const u8 *data, u64 offset)
{
	unsigned int extension = data[0] & EXTENSION_BITS;
	u8 type = spe_headers[data[1]].type;

	if (type == SPE_PACKET_PADDING) {
		packet->type = SPE_PACKET_ALIGNMENT;
		packet->size = align_up(offset + 1, 2 << extension) - offset;
		packet->header_size = packet->value_start = packet->size;
	} else if (type == SPE_PACKET_ADDRESS || type == SPE_PACKET_COUNTER) {
		spe_packet__take_header(packet, data[1], 2);
		packet->index |= extension << 3;
		if (extension)
			packet->field = SPE_NO_FIELD;
	}
}

bool spe_packet__parse_with_care(struct spe_packet *packet, const u8 *data, size_t room, u64 offset)
{
	u8 copy[SPE_MAX_PACKET_SIZE + sizeof(u64)] = { 0 };

	memcpy(copy, data, min_u64(room, SPE_MAX_PACKET_SIZE));
	spe_packet__take_header(packet, copy[0], 1);
	if ((copy[0] & ~EXTENSION_BITS) == EXTENDED_HEADER) {
		if (room < 2)
			return false;
		take_extended_header(packet, copy, offset);
	}
	spe_packet__take_value(packet, copy);
	return packet->size <= room;
}
