// SPDX-License-Identifier: GPL-2.0
/*
 * Input is read straight into the buffer that becomes the next span, and only the incomplete record
 * at its end is copied to the one after. The first compressed record puts an unpacker in between.
 * While the caller works on one span, a thread fills the next.
 */
#include "util/data/stream.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "util/data/resync.h"
#include "util/data/swap.h"
#include "util/data/unpacker.h"

#define SPAN_SIZE (4 * MIB)
/* Small enough to be in the cache still when its records are walked. */
#define READ_SIZE (256 * KIB)
/* A recording with no samples must not be read whole to open it. */
#define LONGEST_OPENING (64 * MIB)
/* How long whole records from a slow pipe wait for more. */
#define PATIENCE_MS 50

struct stream {
	struct input *input;
	struct opening *opening;
	struct unpacker *unpacker;
	u64 size;
	u64 consumed;
	bool ended;

	struct text out;
	u64 position; /* of `out` */
	size_t whole; /* its bytes that are ready */
	bool adrift;  /* no record is known to start at `whole` */

	pthread_t thread;
	bool filling; /* the thread owns all of the above */
	int stop_fd;
	int fill_status;
	struct error fill_error;
	u64 handed_out;
};

static void start_unpacking(struct stream *stream)
{
	struct text *out = &stream->out;

	stream->unpacker = unpacker__new(stream->opening->env->swapped);
	text__append(unpacker__intake(stream->unpacker), out->data + stream->whole,
		     out->length - stream->whole);
	out->length = stream->whole;
}

/* Damaged bytes stay in the span, where the index counts them. */
static void find_next_record(struct stream *stream)
{
	size_t left = stream->out.length - stream->whole;
	size_t skipped = records__resync((const u8 *)stream->out.data + stream->whole, left,
					 stream->opening->env->swapped);

	stream->adrift = skipped == left;
	/*
	 * Near the end there may be a record that is not all here yet. And a span may end at
	 * `whole`, where less than a header of damage would pass for a cut record.
	 */
	if (!stream->adrift)
		stream->whole += skipped;
	else if (left >= UINT16_MAX + sizeof(struct record))
		stream->whole += left - UINT16_MAX;
}

/* What nearly all of a stream is, and so the loop that must be fast. */
static void pass_samples(struct stream *stream)
{
	size_t at = stream->whole, length = stream->out.length;

	while (length - at >= sizeof(struct record)) {
		const struct record *record = (const void *)(stream->out.data + at);

		if (record->type != PERF_RECORD_SAMPLE || !record->size ||
		    record->size % sizeof(u64) || record->size > length - at)
			break;
		__builtin_prefetch(stream->out.data + at + KIB);
		at += record->size;
	}
	stream->whole = at;
}

/* Returns 1 if there may be another whole record, 0 if not, or -1. */
static int pass_record(struct stream *stream, struct error *err)
{
	struct opening *opening = stream->opening;
	bool swapped = opening->env->swapped;
	u8 *start = (u8 *)stream->out.data + stream->whole;
	size_t left = stream->out.length - stream->whole;
	u64 extent = record__measure(start, left, swapped);
	struct record header;

	if (left < sizeof(header))
		return 0;
	if (!extent || extent > MAX_STREAMED_RECORD) {
		stream->adrift = true;
		return 1;
	}
	header = record__peek(start, swapped);
	if (record__is_compressed(&header) && !stream->unpacker) {
		start_unpacking(stream);
		return 0;
	}
	if (extent > left)
		return 0;
	if (swapped)
		record__swap((struct record *)start, opening->events);
	if (!opening->over && stream->position + stream->whole >= opening->position &&
	    opening__take(opening, (const struct record *)start, err))
		return -1;
	stream->whole += extent;
	return 1;
}

static int pass_records(struct stream *stream, struct error *err)
{
	int status = 1;

	while (status > 0 && stream->whole < stream->out.length) {
		if (stream->adrift)
			find_next_record(stream);
		if (stream->adrift)
			return 0;
		if (stream->opening->over && !stream->opening->env->swapped)
			pass_samples(stream);
		status = pass_record(stream, err);
	}
	return status < 0 ? -1 : 0;
}

static int read_more(struct stream *stream, struct error *err)
{
	struct text *to = stream->unpacker ? unpacker__intake(stream->unpacker) : &stream->out;
	size_t wanted = min_u64(READ_SIZE, stream->size - stream->consumed);
	ssize_t got = input__read_some(stream->input, text__room(to, wanted), wanted, err);

	if (got < 0)
		return -1;
	to->length += got;
	stream->consumed += got;
	stream->ended = !got;
	return 0;
}

/* Lets the index see how much of the last record there is. */
static void pass_cut_record(struct stream *stream)
{
	u8 *start = (u8 *)stream->out.data + stream->whole;
	size_t left = stream->out.length - stream->whole;

	if (stream->opening->env->swapped && !stream->adrift && left >= sizeof(struct record)) {
		struct record header = record__peek(start, true);

		if (header.size <= left)
			record__swap((struct record *)start, stream->opening->events);
		else
			memcpy(start, &header, sizeof(header));
	}
	stream->whole = stream->out.length;
}

static s64 milliseconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool wait_for_input(struct stream *stream, s64 deadline)
{
	s64 remaining = deadline - milliseconds_now();
	int timeout = remaining > 0 ? remaining : 0;

	return input__wait(stream->input, stream->stop_fd,
			   stream->whole && stream->opening->over ? timeout : -1);
}

/* Works until `enough` bytes are ready and the opening is over, or a pipe keeps us waiting. */
static int fill(struct stream *stream, size_t enough, struct error *err)
{
	s64 deadline = milliseconds_now() + PATIENCE_MS;

	text__room(&stream->out,
		   SPAN_SIZE + 2 * READ_SIZE - min_u64(stream->out.length, SPAN_SIZE));
	while (stream->whole < (stream->opening->over ? enough : LONGEST_OPENING)) {
		size_t settled = stream->adrift ? stream->out.length : stream->whole;
		int status = !stream->unpacker ? 0
					       : unpacker__step(stream->unpacker, &stream->out,
								settled, stream->ended, err);

		if (!status && stream->ended) {
			pass_cut_record(stream);
			break;
		}
		if (!status && !wait_for_input(stream, deadline))
			break;
		if (status < 0 || (!status && read_more(stream, err)) || pass_records(stream, err))
			return -1;
	}
	return 0;
}

static void *fill_ahead(void *context)
{
	struct stream *stream = context;

	stream->fill_status = fill(stream, SPAN_SIZE, &stream->fill_error);
	return NULL;
}

struct stream *stream__open(struct input *input, u64 size, u64 position, struct opening *opening,
			    struct error *err)
{
	struct stream *stream = must_calloc(1, sizeof(*stream));

	*stream = (struct stream){ .input = input,
				   .opening = opening,
				   .size = size,
				   .position = position,
				   .stop_fd = eventfd(0, EFD_CLOEXEC) };
	if (stream->stop_fd < 0 ? error__system(err, "cannot make an eventfd")
				: fill(stream, 0, err)) {
		stream__close(stream);
		return NULL;
	}
	opening->over = true;
	return stream;
}

void stream__close(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->filling) {
		eventfd_write(stream->stop_fd, 1);
		pthread_join(stream->thread, NULL);
	}
	if (stream->stop_fd >= 0)
		close(stream->stop_fd);
	unpacker__free(stream->unpacker);
	text__free(&stream->out);
	free(stream);
}

static struct span cut_span(struct stream *stream)
{
	struct span span = { .size = stream->whole, .position = stream->position };
	struct text rest = { 0 };

	text__append(&rest, stream->out.data + span.size, stream->out.length - span.size);
	/* A slow pipe gives many short spans, and the caller may keep them all. */
	span.data = span.size < SPAN_SIZE ? must_realloc(stream->out.data, span.size, 1)
					  : stream->out.data;
	stream->out = rest;
	stream->position += span.size;
	stream->whole = 0;
	return span;
}

int stream__next(struct stream *stream, struct span *span, struct error *err)
{
	if (stream->filling)
		pthread_join(stream->thread, NULL);
	else if (!stream->fill_status)
		fill_ahead(stream);
	stream->filling = false;
	if (stream->fill_status) {
		*err = stream->fill_error;
		return -1;
	}
	stream->handed_out = stream->consumed;
	if (!stream->whole)
		return 0;
	*span = cut_span(stream);
	stream->filling =
		!stream->ended && !pthread_create(&stream->thread, NULL, fill_ahead, stream);
	return 1;
}

u64 stream__progress(const struct stream *stream)
{
	return stream->handed_out;
}

u64 stream__lost(const struct stream *stream)
{
	return stream->unpacker ? unpacker__lost(stream->unpacker) : 0;
}
