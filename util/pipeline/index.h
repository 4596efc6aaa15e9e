/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts spans into chunks, and hands their side-band records to the timeline. */
#pragma once

#include "util/base/progress.h"
#include "util/data/reader.h"
#include "util/sample/source.h"

struct index {
	struct recording *recording;
	struct env *env;
	struct pool *pool;
	struct progress *progress;
	struct source *plain;
	struct source *trace; /* NULL if there is none, or none to be read */
	bool keeps_payloads;  /* see session__keep_payloads() */

	size_t nr_attr_records;
	chunks_t chunks;   /* in file order; the session takes them from the front */
	u64 round_ends[2]; /* the positions after the last FINISHED_ROUND but one, and the last */
	u64 end;	   /* the position after the last span */
};

void index__add_span(struct index *index, const struct span *span);
/* Adds the chunks of the trace, for the spans added since the last call. */
void index__cut_trace(struct index *index, bool is_last);
