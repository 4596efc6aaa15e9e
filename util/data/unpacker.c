// SPDX-License-Identifier: GPL-2.0
/*
 * The compressed records of one file are pieces of one zstd stream, cut anywhere, so an inner
 * record may begin in one and end in another. Plain records lie between them. Such a record goes
 * before an inner record that is still incomplete, which is the order in which perf handles them.
 */
#include "util/data/unpacker.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "util/base/memory.h"
#include "util/data/bytes.h"
#include "util/data/resync.h"

#define STEP_SIZE (256 * KIB)

struct unpacker {
	ZSTD_DCtx *zstd;
	bool swapped;
	struct text intake;
	size_t used;	     /* of the intake */
	ZSTD_inBuffer piece; /* lies in the used part */
	bool draining;	     /* the piece may have more to give */
	u64 packed_size;
	u64 unpacked_size;
	u64 lost;
};

struct unpacker *unpacker__new(bool swapped)
{
	struct unpacker *unpacker = must_calloc(1, sizeof(*unpacker));

	unpacker->swapped = swapped;
	unpacker->zstd = ZSTD_createDCtx();
	if (!unpacker->zstd)
		out_of_memory();
	return unpacker;
}

void unpacker__free(struct unpacker *unpacker)
{
	if (!unpacker)
		return;
	ZSTD_freeDCtx(unpacker->zstd);
	text__free(&unpacker->intake);
	free(unpacker);
}

struct text *unpacker__intake(struct unpacker *unpacker)
{
	struct text *intake = &unpacker->intake;

	intake->length -= unpacker->used;
	if (unpacker->used)
		memmove(intake->data, intake->data + unpacker->used, intake->length);
	unpacker->used = 0;
	return intake;
}

u64 unpacker__lost(const struct unpacker *unpacker)
{
	return unpacker->lost;
}

/* Nothing can be decoded after damage until another zstd frame starts, if one does. */
static void drop_piece(struct unpacker *unpacker, struct text *out, size_t whole)
{
	ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
	unpacker->lost += unpacker->piece.size;
	unpacker->draining = false;
	out->length = whole;
}

static int drain(struct unpacker *unpacker, struct text *out, size_t whole, struct error *err)
{
	ZSTD_outBuffer room = { text__room(out, STEP_SIZE), STEP_SIZE, 0 };
	size_t start = unpacker->piece.pos;
	size_t result = ZSTD_decompressStream(unpacker->zstd, &room, &unpacker->piece);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		out_of_memory();
	if (ZSTD_isError(result)) {
		drop_piece(unpacker, out, whole);
		return 1;
	}
	out->length += room.pos;
	unpacker->packed_size += unpacker->piece.pos - start;
	unpacker->unpacked_size += room.pos;
	unpacker->draining = room.pos == room.size || unpacker->piece.pos < unpacker->piece.size;
	if (unpacker->unpacked_size > EXPANSION_ALLOWANCE + MAX_EXPANSION * unpacker->packed_size)
		return error__set(err,
				  "its compressed records expand more than the limit of %d times",
				  MAX_EXPANSION);
	return 1;
}

/* The second kind gives its size, so that the record can be padded. */
static void start_piece(struct unpacker *unpacker, const u8 *record, size_t size)
{
	struct bytes body = { record, size, unpacker->swapped, false };
	u64 stated = UINT64_MAX;

	bytes__take(&body, sizeof(struct record));
	if (record__peek(record, unpacker->swapped).type == RECORD_COMPRESSED2)
		stated = bytes__u64(&body);
	unpacker->piece = (ZSTD_inBuffer){ body.at, min_u64(stated, body.left), 0 };
	unpacker->draining = unpacker->piece.size;
}

static void insert(struct text *out, size_t offset, const u8 *bytes, size_t size)
{
	text__room(out, size);
	memmove(out->data + offset + size, out->data + offset, out->length - offset);
	memcpy(out->data + offset, bytes, size);
	out->length += size;
}

int unpacker__step(struct unpacker *unpacker, struct text *out, size_t whole, bool ended,
		   struct error *err)
{
	size_t left = unpacker->intake.length - unpacker->used, taken;
	struct record header = { 0 };
	const u8 *next;
	u64 extent;

	if (unpacker->draining)
		return drain(unpacker, out, whole, err);
	if (!left)
		return 0;
	next = (const u8 *)unpacker->intake.data + unpacker->used;
	extent = record__measure(next, left, unpacker->swapped);
	if (extent > left && !ended)
		return 0;
	taken = extent ? min_u64(extent, left) : records__resync(next, left, unpacker->swapped);
	unpacker->used += taken;
	if (taken >= sizeof(header))
		header = record__peek(next, unpacker->swapped);

	if (!extent) {
		unpacker->lost += taken;
	} else if (record__is_compressed(&header)) {
		unpacker->lost += extent - taken;
		start_piece(unpacker, next, taken);
	} else {
		/* A cut record ends the output, and the start of a trace is still of use. */
		if (taken < extent)
			out->length = whole;
		/* Only a record, and no trace, is interrupted. Moving more each time would take
		 * long. */
		if (out->length - whole > UINT16_MAX) {
			unpacker->lost += out->length - whole;
			out->length = whole;
		}
		insert(out, whole, next, taken);
	}
	return 1;
}
