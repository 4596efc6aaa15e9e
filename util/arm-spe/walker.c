// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/walker.h"

/* Copying this is quicker than the string instruction that compilers would clear with. */
static const struct spe_record empty_record;

static void take_bad_byte(struct spe_walker *walker)
{
	if (!walker->record_size && !walker->spoiled) {
		walker->skipped_bytes++;
	} else if (!walker->spoiled) {
		walker->damaged_records++;
		walker->spoiled = true;
	}
}

/* True if the packet completes a good record. */
static ALWAYS_INLINE bool take_packet(struct spe_walker *walker, const struct spe_packet *packet)
{
	bool spoiled = walker->spoiled;

	if (packet->type == SPE_PACKET_BAD) {
		take_bad_byte(walker);
		return false;
	}
	if (packet->type == SPE_PACKET_PADDING || packet->type == SPE_PACKET_ALIGNMENT)
		return false;
	if (!walker->record_size)
		walker->record = empty_record;
	walker->record.field[packet->field] = htole64(packet->value);
	walker->record.present |= BIT(packet->field);
	walker->record_size += packet->size;
	if (!spe_packet__ends_record(packet))
		return false;
	walker->record_size = 0;
	walker->spoiled = false;
	return !spoiled;
}

/* Adds bytes to a packet that was cut until it parses. False if they run out first. */
static bool finish_cut_packet(struct spe_walker *walker, struct spe_bytes *bytes,
			      struct spe_packet *packet)
{
	while (bytes->at < bytes->end) {
		walker->cut_packet[walker->cut_size++] = *bytes->at++;
		if (spe_packet__parse(packet, walker->cut_packet, walker->cut_size,
				      spe_bytes__offset(bytes) - walker->cut_size)) {
			/* An extended header may take the byte after it to tell its size. */
			bytes->at -= walker->cut_size - packet->size;
			walker->cut_size = 0;
			return true;
		}
	}
	return false;
}

static ALWAYS_INLINE bool walk_packets(struct spe_walker *walker, struct spe_bytes *bytes)
{
	while (bytes->at < bytes->end) {
		size_t room = bytes->end - bytes->at;
		struct spe_packet packet;

		if (!*bytes->at) {
			bytes->at = spe_skip_padding(bytes->at, bytes->end);
		} else if (spe_packet__parse(&packet, bytes->at, room, spe_bytes__offset(bytes))) {
			bytes->at += packet.size;
			if (take_packet(walker, &packet))
				return true;
		} else {
			memcpy(walker->cut_packet, bytes->at, room);
			walker->cut_size = room;
			bytes->at = bytes->end;
		}
	}
	return false;
}

bool spe_walker__next(struct spe_walker *restrict walker, struct spe_bytes *restrict bytes)
{
	struct spe_packet packet;

	if (walker->cut_size && finish_cut_packet(walker, bytes, &packet) &&
	    take_packet(walker, &packet))
		return true;
	return walk_packets(walker, bytes);
}
