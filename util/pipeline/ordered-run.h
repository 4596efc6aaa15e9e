/* SPDX-License-Identifier: GPL-2.0 */
/* One chunk's samples as rows in time order, which wait there until they are printed. */
#pragma once

#include "util/base/sort.h"
#include "util/pipeline/ordered.h"

/* The columns that a row holds, a word each. */
struct row_format {
	columns_t columns;
	size_t nr_words;
	u8 column_at[NR_COLUMNS];
	u8 word_of[NR_COLUMNS];
};

/* Starts as { 0 }, and keeps its memory from one chunk to the next. */
struct run {
	const struct row_format *format;
	u64 position;		 /* of the chunk */
	VEC(u64) words;		 /* the rows, in file order */
	VEC(struct keyed) order; /* a time, and the address of its row */
	size_t nr_printed;
	size_t nr_due;
	u8 *records; /* a copy of the chunk, if rows point into it and outlive their pass */
};

struct row_format row_format__of(columns_t columns);

struct run_input {
	struct session *session;
	const struct printer *printer;
	const struct row_format *format;
	u64 horizon;
};

void run__load(struct run *run, const struct run_input *input, unsigned int worker,
	       const struct chunk *chunk);
void run__free(struct run *run);

/* The index of the first row, among those from `from` to `to`, that is not earlier than `time`. */
size_t run__find(const struct run *run, size_t from, size_t to, u64 time);

/* Fills a batch with rows that come from any run's `order`. */
void rows__to_batch(const struct row_format *format, const struct keyed *rows, size_t count,
		    struct batch *batch);
