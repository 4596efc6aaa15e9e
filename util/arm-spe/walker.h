/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packets to records, one packet at a time. The walker can stop at any byte and go on in another
 * buffer, so its result does not depend on how a stream is cut.
 */
#pragma once

#include "util/arm-spe/packet.h"

struct spe_record {
	u64 field[NR_SPE_FIELDS]; /* little-endian, as in the trace; 0 if absent */
	u32 present;		  /* a bit for each field */
};

/* A stretch of one AUX stream. */
struct spe_bytes {
	const u8 *at;
	const u8 *end;
	u64 end_offset; /* in the stream */
};

static inline u64 spe_bytes__offset(const struct spe_bytes *bytes)
{
	return bytes->end_offset - (bytes->end - bytes->at);
}

/* Starts as { 0 }, between two records. */
struct spe_walker {
	struct spe_record record;
	u64 record_size; /* so far, without padding */
	bool spoiled;	 /* the record will be dropped at its end */
	u8 cut_size;
	u8 cut_packet[SPE_MAX_PACKET_SIZE];

	u64 damaged_records;
	u64 skipped_bytes;
};

/* Advances past the next whole record, which is then in `record`. False if the bytes run out. */
bool spe_walker__next(struct spe_walker *walker, struct spe_bytes *bytes);

/* The bytes taken of a record that has not ended, or 0 between records. */
static inline u64 spe_walker__unfinished(const struct spe_walker *walker)
{
	return walker->record_size + walker->cut_size;
}
