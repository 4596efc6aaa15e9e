/* SPDX-License-Identifier: GPL-2.0 */
/* One light walk over a part of a span's record headers, which survives damage. */
#pragma once

#include "util/base/text.h"
#include "util/data/reader.h"
#include "util/sample/source.h"

/* What every walk over one span shares. */
struct terrain {
	const struct span *span;
	const struct event_list *events;
	u16 usual_size;	 /* of a sample, if that alone shows where its time is; else 0 */
	u16 time_offset; /* in such a sample, or 0 */
};

/* A record that the index has to act on. A copy follows, since its page is given back. */
struct finding {
	u64 offset; /* in the span */
	u64 extent; /* as much of it as exists, with its payload */
};

/* Starts as { 0 }, and may be used for one walk after another. */
struct walk {
	size_t start;
	size_t end;	      /* where the next walk should start */
	chunks_t chunks;      /* they have no source yet */
	struct text findings; /* each at a multiple of 8 */
	u64 skipped_bytes;
	u64 cut_bytes;
};

struct terrain terrain__of(const struct span *span, const struct event_list *events);

/* The first offset, from `from`, where a record seems to start; else `limit`. */
size_t terrain__find_record(const struct terrain *terrain, size_t from, size_t limit);

/* Covers the records that start from `start` and before `limit`. */
void walk__run(struct walk *walk, const struct terrain *terrain, size_t start, size_t limit);
void walk__free(struct walk *walk);
