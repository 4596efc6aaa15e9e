// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/scan.h"

/* Room for a few records. */
#define GUESS_WINDOW 512

static struct spe_bytes bytes_of(const struct spe_piece *piece)
{
	return (struct spe_bytes){ piece->data, piece->data + piece->size,
				   piece->offset + piece->size };
}

struct spe_piece spe_piece__part(const struct spe_piece *piece, size_t start, size_t end)
{
	return (struct spe_piece){ piece->data + start, end - start, piece->position + start,
				   piece->offset + start, piece->origin };
}

/* A record starts with its only PC, in which bits 59:56 are zero, and names an operation. */
static bool appears_to_start_record(struct spe_bytes bytes)
{
	struct spe_walker walker = { 0 };
	const u8 *payload = bytes.at + 1;
	bool whole = spe_walker__next(&walker, &bytes);
	u64 pc = le64toh(walker.record.field[SPE_PC]);

	if (!walker.record.present)
		return true;
	return !walker.damaged_records && pc == spe_load(payload) && !(pc >> 56 & 0xf) &&
	       (!whole || walker.record.present & BIT(SPE_OPERATION));
}

bool spe_piece__guess_start(const struct spe_piece *piece, size_t *start)
{
	const u8 *first = spe_skip_padding(piece->data, piece->data + piece->size);
	struct spe_piece window =
		spe_piece__part(piece, 0, min_u64(piece->size, first - piece->data + GUESS_WINDOW));
	struct spe_bytes bytes = bytes_of(&window);

	*start = 0;
	for (bytes.at = first; bytes.at < bytes.end; bytes.at++) {
		if (*bytes.at == SPE_PC_HEADER && appears_to_start_record(bytes)) {
			*start = bytes.at - piece->data;
			return true;
		}
	}
	return false;
}

static struct chunk begin_chunk(const struct spe_piece *piece, const u8 *at, bool walked)
{
	size_t start = at - piece->data;
	union spe_chunk_detail detail = { .origin = piece->origin,
					  .offset = (piece->offset + start) % SPE_MAX_PACKET_SIZE,
					  .walked = walked };

	return (struct chunk){ .data = at,
			       .position = piece->position + start,
			       .detail = detail.word };
}

/* The record began in an earlier piece, whose memory may be gone by now. */
static void finish_record(const struct spe_piece *piece, struct spe_trace *trace,
			  struct spe_walker *walker, struct spe_bytes *bytes, chunks_t *chunks)
{
	struct chunk chunk;

	if (!spe_walker__next(walker, bytes))
		return;
	chunk = begin_chunk(piece, bytes->at - 1, true);
	chunk.data = memcpy(arena__alloc(&trace->walked_records, sizeof(walker->record)),
			    &walker->record, sizeof(walker->record));
	chunk.first_time = chunk.last_time =
		spe_clock__time(&trace->clock, le64toh(walker->record.field[SPE_TIMESTAMP]));
	chunk.ordinal = 1;
	vec__push(chunks, chunk);
}

/* Records in a row that all have a time, or all lack one. */
struct run {
	const u8 *start;
	const u8 *end;
	u64 count;
	u64 first_time;
	u64 last_time;
};

static void add_chunk(const struct spe_piece *piece, struct run run, chunks_t *chunks)
{
	struct chunk chunk = begin_chunk(piece, run.start, false);

	chunk.size = run.end - run.start;
	chunk.first_time = run.first_time;
	chunk.last_time = run.last_time;
	chunk.ordinal = run.count;
	if (run.count)
		vec__push(chunks, chunk);
}

/* Takes about one chunk's worth of the bytes. */
SPE_VECTORIZED static void scan_records(const struct spe_piece *piece, struct spe_clock clock,
					struct spe_layouts *layouts, struct spe_walker *walker,
					struct spe_bytes *rest, chunks_t *chunks)
{
	struct spe_bytes bytes = *rest;
	const u8 *limit = bytes.at + min_u64(bytes.end - bytes.at, CHUNK_SIZE);
	struct run run = { .start = bytes.at, .end = bytes.at };
	struct spe_record spare;
	struct spe_view view;

	while (bytes.at < limit && spe_layouts__next(layouts, walker, &bytes, &spare, &view)) {
		u64 time = spe_clock__time(&clock, spe_view__field(&view, SPE_TIMESTAMP));

		if (unlikely(!time != !run.last_time)) {
			add_chunk(piece, run, chunks);
			run = (struct run){ run.end, run.end, 0, time, time };
		}
		run.first_time = min_u64(run.first_time, time);
		run.last_time = max_u64(run.last_time, time);
		run.end = bytes.at;
		run.count++;
	}
	add_chunk(piece, run, chunks);
	rest->at = bytes.at;
}

void spe_piece__scan(const struct spe_piece *piece, struct spe_trace *trace, unsigned int worker,
		     struct spe_walker *walker, chunks_t *chunks)
{
	struct spe_bytes bytes = bytes_of(piece);

	if (spe_walker__unfinished(walker) || walker->spoiled)
		finish_record(piece, trace, walker, &bytes, chunks);
	while (bytes.at < bytes.end)
		scan_records(piece, trace->clock, spe_trace__layouts(trace, worker), walker, &bytes,
			     chunks);
}
