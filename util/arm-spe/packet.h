/* SPDX-License-Identifier: GPL-2.0 */
/* The packets of an SPE trace: a header of one or two bytes, then a little-endian payload. */
#pragma once

#include <endian.h>

#include "util/base/types.h"

/* An alignment packet may be this long. No other is longer than 10 bytes. */
#define SPE_MAX_PACKET_SIZE 16
#define SPE_PC_HEADER 0xb0

enum spe_packet_type {
	SPE_PACKET_BAD, /* one byte that is no header */
	SPE_PACKET_PADDING,
	SPE_PACKET_ALIGNMENT,
	SPE_PACKET_END,
	SPE_PACKET_TIMESTAMP,
	SPE_PACKET_EVENTS,
	SPE_PACKET_SOURCE,
	SPE_PACKET_CONTEXT,
	SPE_PACKET_OPERATION,
	SPE_PACKET_ADDRESS,
	SPE_PACKET_COUNTER,
};

/* What a packet tells of its record. */
enum spe_field {
	SPE_NO_FIELD,
	SPE_PC,
	SPE_TARGET,
	SPE_VIRTUAL_ADDRESS,
	SPE_PHYSICAL_ADDRESS,
	SPE_PREVIOUS_TARGET,
	SPE_TOTAL_LATENCY,
	SPE_ISSUE_LATENCY,
	SPE_TRANSLATION_LATENCY,
	SPE_CONTEXT,
	SPE_OPERATION, /* the header too, for the class in it; see operation.h */
	SPE_EVENTS,
	SPE_SOURCE,
	SPE_TIMESTAMP,
	NR_SPE_FIELDS
};

struct spe_packet {
	u8 type;
	u8 field;
	u8 index; /* of an address, a counter or a context; an operation's class */
	u8 header_size;
	u8 value_start; /* the value runs from there to the end of the packet */
	u8 size;
	u64 value;
};

struct spe_header {
	u8 type; /* the first byte of an extended header is a bad packet here */
	u8 field;
	u8 index_bits;
	u8 payload_size;
};

extern const struct spe_header spe_headers[256];

static inline bool spe_packet__ends_record(const struct spe_packet *packet)
{
	return packet->type == SPE_PACKET_END || packet->type == SPE_PACKET_TIMESTAMP;
}

/* Which bits of eight bytes loaded from the start of its value are that value. */
static inline u64 spe_packet__value_mask(const struct spe_packet *packet)
{
	unsigned int half = 4 * (packet->size - packet->value_start);

	return ~(UINT64_MAX << half << half);
}

static inline u64 spe_load(const u8 *data)
{
	return le64toh(load_u64(data));
}

static inline void spe_packet__take_header(struct spe_packet *packet, u8 byte, u8 header_size)
{
	const struct spe_header *header = &spe_headers[byte];

	packet->type = header->type;
	packet->field = header->field;
	packet->index = byte & header->index_bits;
	packet->header_size = header_size;
	packet->value_start = header_size - (header->field == SPE_OPERATION);
	packet->size = header_size + header->payload_size;
}

static inline void spe_packet__take_value(struct spe_packet *packet, const u8 *data)
{
	packet->value = spe_load(data + packet->value_start) & spe_packet__value_mask(packet);
}

/* spe_packet__parse() for an extended header, or near the end of the bytes. */
bool spe_packet__parse_with_care(struct spe_packet *packet, const u8 *data, size_t room,
				 u64 offset);

/*
 * Parses the packet at `data`, which lies at `offset` in its AUX stream. False if it is longer
 * than `room`, which is not 0.
 */
static ALWAYS_INLINE bool spe_packet__parse(struct spe_packet *packet, const u8 *data, size_t room,
					    u64 offset)
{
	if (unlikely(room < SPE_MAX_PACKET_SIZE || spe_headers[*data].type == SPE_PACKET_BAD)) {
		/* Through a copy, so that the caller's packet can stay in registers. */
		struct spe_packet copy = { 0 };
		bool fits = spe_packet__parse_with_care(&copy, data, room, offset);

		*packet = copy;
		return fits;
	}
	spe_packet__take_header(packet, *data, 1);
	spe_packet__take_value(packet, data);
	return true;
}

/* Returns the first byte that is not padding, or `end`. */
static inline const u8 *spe_skip_padding(const u8 *at, const u8 *end)
{
	for (; end - at >= 8; at += 8)
		if (spe_load(at))
			return at + __builtin_ctzl(spe_load(at)) / 8;
	while (at < end && !*at)
		at++;
	return at;
}

/* An address packet has only bits 55:0 of its address. */
static inline u64 spe_address__bits(u64 payload)
{
	return payload & (BIT(56) - 1);
}

static inline unsigned int spe_address__exception_level(u64 payload)
{
	return payload >> 61 & 3;
}

static inline bool spe_address__is_non_secure(u64 payload)
{
	return payload >> 63;
}

static inline u64 spe_address__complete(u64 payload, bool in_kernel)
{
	return spe_address__bits(payload) | -(u64)in_kernel << 56;
}

/* The kernel is what runs at non-secure EL1 or EL2: 5 or 6 in the top three bits. */
static inline u64 spe_address__of_code(u64 payload)
{
	return spe_address__complete(payload, (payload >> 61) - 5 < 2);
}

static inline u64 spe_address__of_data(u64 payload)
{
	return spe_address__complete(payload, (payload >> 52 & 0xf) == 0xf);
}
