/* SPDX-License-Identifier: GPL-2.0 */
/* Where samples come from: chunks of a recording that any worker can decode on its own. */
#pragma once

#include "util/base/pool.h"
#include "util/sample/batch.h"
#include "util/sample/recording.h"

/* Small, because `script` holds the text of every chunk that overlaps the time it has reached. */
#define CHUNK_SIZE (64 * KIB)

struct source;

struct chunk {
	struct source *source;
	const u8 *data;
	u64 position;
	/* Of its records, in any order between. Both are 0 if they have no time. */
	u64 first_time;
	u64 last_time;
	u32 size;
	u32 detail; /* these two are the source's own */
	u64 ordinal;
};

typedef VEC(struct chunk) chunks_t;

/* A source adds samples to `batch`, and calls `flush` when it is full. That leaves it empty. */
struct sink {
	struct batch *batch;
	columns_t needs; /* the columns to fill; bits from NR_SOURCE_COLUMNS up are not for it */
	unsigned int worker;
	void (*flush)(struct sink *sink);
};

struct source {
	/* Any number of workers call this at once, while the timeline stands still. */
	void (*decode)(struct source *source, const struct chunk *chunk, struct sink *sink);
	void (*free)(struct source *source);

	/*
	 * The rest is for a trace in the AUX area. The index passes on each AUXTRACE record, in
	 * file order, with the part of its payload that exists.
	 */
	void (*add_buffer)(struct source *source, const struct record *auxtrace, size_t size,
			   u64 position, bool mapped);
	/* Likewise each AUX record that says that the trace stops within a record. */
	void (*add_break)(struct source *source, struct sample_id whose, u64 offset);
	/*
	 * Appends chunks for the buffers added since the last call. Their memory lasts until
	 * those chunks are decoded, and no longer.
	 */
	void (*cut)(struct source *source, struct pool *pool, bool is_last, chunks_t *chunks);
};

/* Sample records. Its chunks are runs of whole records of every type but AUXTRACE. */
struct source *plain_source__new(struct recording *recording, unsigned int nr_workers);
/* Makes such a run a chunk of the source. Runs come in file order. */
void plain_source__admit(struct source *source, struct chunk *chunk);
