/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the chunks in a piece of one AUX stream. */
#pragma once

#include "util/arm-spe/trace.h"

struct spe_piece {
	const u8 *data;
	size_t size;
	u64 position; /* in the recording */
	u64 offset;   /* in the stream */
	u32 origin;
};

struct spe_piece spe_piece__part(const struct spe_piece *piece, size_t start, size_t end);

/* Looks in the first bytes for what appears to begin a record. If nothing does, `start` is 0. */
bool spe_piece__guess_start(const struct spe_piece *piece, size_t *start);

/*
 * Appends chunks for the records that end in the piece. The walker comes from the piece before and
 * goes on to the next; only one thread at a time may pass one that is inside a record. A chunk's
 * `ordinal` is for now its number of records.
 */
void spe_piece__scan(const struct spe_piece *piece, struct spe_trace *trace, unsigned int worker,
		     struct spe_walker *walker, chunks_t *chunks);
