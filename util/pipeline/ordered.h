/* SPDX-License-Identifier: GPL-2.0 */
/* Text for every sample, made on all cores and written in time order. */
#pragma once

#include "util/base/text.h"
#include "util/pipeline/session.h"

/* Both are 0 where there is none. */
struct preceding {
	u64 first_time; /* of the first row of all that has a time */
	u64 last_time;	/* the latest of the rows before the batch */
};

struct printer {
	columns_t needs;
	/*
	 * Optional: the records other than samples that take their place among the samples. Each
	 * is a row with an empty COL_EVENTS, with COL_RECORD, COL_TIME and COL_POSITION, and else
	 * 0.
	 */
	bool (*wants_record)(void *context, const struct record *record);
	bool in_file_order;

	/* Appends the text of a batch, whose rows are in order. Workers call it at once. */
	void (*print)(void *context, unsigned int worker, const struct batch *batch,
		      const struct preceding *preceding, struct text *out);
	void *context;
};

/* Reads the session to its end. Rows with the same time keep their order in the file. */
int ordered__print(struct session *session, const struct printer *printer, int fd,
		   struct error *err);
