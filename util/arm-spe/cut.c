// SPDX-License-Identifier: GPL-2.0
/*
 * Where a record starts depends on all that came before it in its stream, and yet the walk must be
 * parallel, even within one huge buffer. So buffers are split into segments, and workers scan each
 * from a guessed start. The segments are then joined in order: the stream's own walker takes the
 * few bytes before the guess, and if it is then between records, the guess was right. If not, which
 * is rare, that segment is scanned again.
 */
#include "util/arm-spe/cut.h"

#include "util/arm-spe/scan.h"
#include "util/base/sort.h"
#include "util/data/pages.h"

/* Bounds the memory for segments that are scanned but not joined. */
#define WAVE_SEGMENTS 4096

/* perf pads each buffer with zeros to a multiple of this. They are not part of the stream. */
#define BUFFER_ALIGNMENT 8

struct stream {
	u32 index; /* these two are the key */
	u32 cpu;
	struct spe_walker walker;
	bool started;
	u64 next_offset;
	u64 nr_records;
	size_t last_buffer; /* one more than its index among the waiting ones, or 0 */
};

struct buffer {
	struct spe_piece piece;
	u32 stream;
	bool mapped;
};

/* Where a CPU's or a thread's trace stops within a record, and the next begins at once. */
struct breaks {
	u64 owner;
	VEC(u64) offsets;
};

struct segment {
	struct buffer buffer; /* a part of one */
	bool follows_break;
	size_t start;
	struct spe_walker walker;
	chunks_t chunks;
};

struct spe_cutter {
	struct spe_trace *trace;
	struct source *source;
	struct table streams;
	struct table breaks;
	VEC(struct buffer) buffers;
	VEC(struct segment) segments;
	VEC(size_t) tasks; /* the first segment of each */
};

struct spe_cutter *spe_cutter__new(struct spe_trace *trace, struct source *source)
{
	struct spe_cutter *cutter = must_calloc(1, sizeof(*cutter));

	cutter->trace = trace;
	cutter->source = source;
	cutter->streams = TABLE_OF(struct stream, 1);
	cutter->breaks = TABLE_OF(struct breaks, 1);
	return cutter;
}

void spe_cutter__free(struct spe_cutter *cutter)
{
	for (u32 i = 0; i < cutter->breaks.count; i++)
		vec__free(&((struct breaks *)table__at(&cutter->breaks, i))->offsets);
	table__free(&cutter->breaks);
	table__free(&cutter->streams);
	vec__free(&cutter->buffers);
	vec__free(&cutter->segments);
	vec__free(&cutter->tasks);
	free(cutter);
}

static u32 find_origin(struct spe_trace *trace, s32 cpu, s32 tid)
{
	u32 known = trace->origins.count;
	struct spe_origin *origin =
		table__get(&trace->origins, (u64[]){ load_u64((s32[]){ cpu, tid }) });

	if (trace->origins.count > known) {
		struct spe_cpu description = spe_metadata__cpu(&trace->metadata, cpu);

		origin->dialect = spe_cpu__dialect(&description);
	}
	return table__index_of(&trace->origins, origin);
}

/* Only the offset of the next buffer tells how much of a buffer's end is perf's padding. */
static void drop_padding(struct spe_piece *piece, u64 next_offset)
{
	u64 excess = piece->offset + piece->size - next_offset;

	if (excess < BUFFER_ALIGNMENT && excess < piece->size)
		piece->size -= excess;
}

void spe_cutter__add_buffer(struct spe_cutter *cutter, const struct record *auxtrace, size_t size,
			    u64 position, bool mapped)
{
	struct perf_record_auxtrace header;
	struct stream *stream;
	struct spe_piece piece;

	if (!size)
		return;
	memcpy(&header, auxtrace, sizeof(header));
	piece = (struct spe_piece){ (const u8 *)auxtrace + auxtrace->size, size,
				    position + auxtrace->size, header.offset,
				    find_origin(cutter->trace, header.cpu, header.tid) };
	stream = table__get(&cutter->streams,
			    (u64[]){ load_u64((u32[]){ header.idx, header.cpu }) });
	if (stream->last_buffer)
		drop_padding(&cutter->buffers.at[stream->last_buffer - 1].piece, header.offset);
	vec__push(&cutter->buffers,
		  (struct buffer){ piece, table__index_of(&cutter->streams, stream), mapped });
	stream->last_buffer = cutter->buffers.count;
}

static u64 owner_key(s32 cpu, s32 tid)
{
	return cpu >= 0 ? (u32)cpu : BIT(32) | (u32)tid;
}

/* The record does not say whether the trace is its CPU's or its thread's. */
void spe_cutter__add_break(struct spe_cutter *cutter, struct sample_id whose, u64 offset)
{
	const u64 owners[] = { owner_key(whose.cpu, whose.tid), owner_key(-1, whose.tid) };

	for (size_t i = 0; i < ARRAY_SIZE(owners); i++) {
		struct breaks *breaks = table__get(&cutter->breaks, &owners[i]);

		if (!breaks->offsets.count || offset > vec__last(&breaks->offsets))
			vec__push(&breaks->offsets, offset);
	}
}

/* How far it is from `offset` to the piece's next break, which may be right there. */
static u64 distance_to_break(const struct spe_cutter *cutter, const struct spe_piece *piece,
			     u64 offset)
{
	const struct spe_origin *origin = table__at(&cutter->trace->origins, piece->origin);
	const struct breaks *breaks =
		table__find(&cutter->breaks, &(u64){ owner_key(origin->cpu, origin->tid) });
	size_t passed = breaks ? vec__count_up_to(&breaks->offsets, offset - 1) : 0;

	return breaks && passed < breaks->offsets.count ? breaks->offsets.at[passed] - offset
							: UINT32_MAX;
}

static void release_pages(const struct buffer *first, const struct buffer *last)
{
	if (first->mapped)
		pages__release(first->piece.data,
			       last->piece.data + last->piece.size - first->piece.data);
}

static struct segment *first_segment(const struct spe_cutter *cutter, size_t task)
{
	return &cutter->segments.at[cutter->tasks.at[task]];
}

static void scan_segments(void *context, size_t task, unsigned int worker)
{
	struct spe_cutter *cutter = context;
	struct segment *first = first_segment(cutter, task), *end = first_segment(cutter, task + 1);

	for (struct segment *segment = first; segment < end; segment++) {
		const struct spe_piece *piece = &segment->buffer.piece;
		struct spe_piece rest;

		spe_piece__guess_start(piece, &segment->start);
		rest = spe_piece__part(piece, segment->start, piece->size);
		spe_piece__scan(&rest, cutter->trace, worker, &segment->walker, &segment->chunks);
	}
	release_pages(&first->buffer, &end[-1].buffer);
}

/* The walker's counts go to the recording once its walk is known to be the true one. */
static void count_losses(struct losses *losses, struct spe_walker *walker)
{
	losses->damaged_records += walker->damaged_records;
	losses->skipped_bytes += walker->skipped_bytes;
	walker->damaged_records = walker->skipped_bytes = 0;
}

/* Gives up the record before a jump in the stream. Returns where to go on in the piece after it. */
static size_t cross_gap(struct losses *losses, struct stream *stream, const struct spe_piece *piece)
{
	struct spe_walker *walker = &stream->walker;
	bool unfinished = spe_walker__unfinished(walker);
	const u8 *first = spe_skip_padding(piece->data, piece->data + piece->size);
	size_t start;

	losses->aux_gaps += stream->started && (piece->offset > stream->next_offset || unfinished);
	losses->damaged_records += unfinished && !walker->spoiled;
	*walker = (struct spe_walker){ 0 };
	if (spe_piece__guess_start(piece, &start))
		losses->skipped_bytes += piece->data + start - first;
	else
		walker->spoiled = first < piece->data + piece->size && *first != SPE_PC_HEADER;
	return start;
}

/* Returns whether it had to read the segment's bytes. */
static bool join_segment(struct spe_cutter *cutter, struct segment *segment, chunks_t *chunks)
{
	struct stream *stream = table__at(&cutter->streams, segment->buffer.stream);
	struct losses *losses = &cutter->trace->recording->losses;
	const struct spe_piece *piece = &segment->buffer.piece;
	struct spe_walker *walker = &stream->walker;
	u64 overlap = stream->next_offset - piece->offset;
	bool has_gap = segment->follows_break ||
		       (overlap && (overlap >= BUFFER_ALIGNMENT || spe_walker__unfinished(walker)));
	size_t start = has_gap ? cross_gap(losses, stream, piece) : 0;
	size_t guess = max_u64(start, segment->start);
	struct spe_piece head = spe_piece__part(piece, start, guess);
	struct spe_piece rest = spe_piece__part(piece, guess, piece->size);
	bool rescan;

	spe_piece__scan(&head, cutter->trace, 0, walker, chunks);
	rescan = spe_walker__unfinished(walker) || walker->spoiled;
	if (rescan) {
		spe_piece__scan(&rest, cutter->trace, 0, walker, chunks);
	} else {
		count_losses(losses, walker);
		*walker = segment->walker;
		vec__each(chunk, &segment->chunks)
			vec__push(chunks, *chunk);
	}
	count_losses(losses, walker);
	stream->started = true;
	stream->next_offset = piece->offset + piece->size;
	return has_gap || head.size || rescan;
}

static void adopt_chunk(struct spe_cutter *cutter, struct stream *stream, struct chunk *chunk)
{
	u64 nr_records = chunk->ordinal;

	chunk->source = cutter->source;
	chunk->ordinal = stream->nr_records;
	stream->nr_records += nr_records;
}

static void join_task(struct spe_cutter *cutter, size_t task, chunks_t *chunks)
{
	struct segment *first = first_segment(cutter, task), *end = first_segment(cutter, task + 1);
	bool has_read = false;

	for (struct segment *segment = first; segment < end; segment++) {
		size_t next = chunks->count;

		has_read |= join_segment(cutter, segment, chunks);
		while (next < chunks->count)
			adopt_chunk(cutter, table__at(&cutter->streams, segment->buffer.stream),
				    &chunks->at[next++]);
		vec__free(&segment->chunks);
	}
	if (has_read)
		release_pages(&first->buffer, &end[-1].buffer);
}

static void run_wave(struct spe_cutter *cutter, struct pool *pool, chunks_t *chunks)
{
	size_t nr_tasks = cutter->tasks.count;

	vec__push(&cutter->tasks, cutter->segments.count);
	pool__run(pool, nr_tasks, scan_segments, cutter);
	for (size_t task = 0; task < nr_tasks; task++)
		join_task(cutter, task, chunks);
	cutter->segments.count = cutter->tasks.count = 0;
}

/* A task is the segments in one grain of pages, which it can give back in one go. */
static bool share_task(const struct buffer *a, const struct buffer *b)
{
	return a->mapped == b->mapped &&
	       a->piece.position / PAGES_GRAIN == b->piece.position / PAGES_GRAIN &&
	       (uintptr_t)a->piece.data - a->piece.position ==
		       (uintptr_t)b->piece.data - b->piece.position;
}

/* Returns where in the buffer the segment ends. */
static size_t add_segment(struct spe_cutter *cutter, const struct buffer *buffer, size_t start)
{
	const struct spe_piece *whole = &buffer->piece;
	u64 grain_end = align_up(whole->position + start + 1, PAGES_GRAIN);
	u64 offset = whole->offset + start;
	size_t room = min_u64(whole->size, grain_end - whole->position) - start;
	size_t end = start + 1 + min_u64(room - 1, distance_to_break(cutter, whole, offset + 1));
	struct buffer part = { spe_piece__part(whole, start, end), buffer->stream, buffer->mapped };

	if (!cutter->segments.count || !share_task(&vec__last(&cutter->segments).buffer, &part))
		vec__push(&cutter->tasks, cutter->segments.count);
	vec__push(&cutter->segments,
		  (struct segment){ .buffer = part,
				    .follows_break = !distance_to_break(cutter, whole, offset) });
	return end;
}

static void count_cut_records(struct spe_cutter *cutter)
{
	for (size_t i = 0; i < cutter->streams.count; i++) {
		struct stream *stream = table__at(&cutter->streams, i);

		if (!stream->walker.spoiled)
			cutter->trace->recording->losses.cut_bytes +=
				spe_walker__unfinished(&stream->walker);
	}
}

void spe_cutter__cut(struct spe_cutter *cutter, struct pool *pool, bool is_last, chunks_t *chunks)
{
	vec__each(buffer, &cutter->buffers) {
		struct stream *stream = table__at(&cutter->streams, buffer->stream);

		stream->last_buffer = 0;
		for (size_t start = 0; start < buffer->piece.size;) {
			if (cutter->segments.count == WAVE_SEGMENTS)
				run_wave(cutter, pool, chunks);
			start = add_segment(cutter, buffer, start);
		}
	}
	if (cutter->segments.count)
		run_wave(cutter, pool, chunks);
	vec__free(&cutter->buffers);
	if (is_last)
		count_cut_records(cutter);
}
