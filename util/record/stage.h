/* SPDX-License-Identifier: GPL-2.0 */
/* Work on records between the rings and the file: the timer sampler, filters, the heap tracer. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/data/event.h"

/*
 * The recorder works in rounds. It takes what every ring holds, shows each stage all the side-band
 * records of the round, and only then passes each sample through the stages, in order. Any
 * function may be NULL.
 */
struct stage {
	/*
	 * Once the events are open, before anything is written. `events` has their ids, and the
	 * attributes as they will be in the file. Records appended to `out` go first in the file.
	 */
	int (*start)(struct stage *stage, const struct event_list *events, struct text *out,
		     struct error *err);
	/* A record that is not a sample, the recorder's own descriptions of running tasks too. */
	void (*observe)(struct stage *stage, const struct record *record);
	/* Returns the sample, another that is valid until the next call, or NULL to drop it. */
	const struct record *(*rewrite)(struct stage *stage, const struct record *sample);
	void (*free)(struct stage *stage);
};

/* The stages of a recording, in order. Starts as { 0 }. */
typedef VEC(struct stage *) stages_t;

int stages__start(const stages_t *stages, const struct event_list *events, struct text *out,
		  struct error *err);
/* Passes one round of records through the stages, and appends what remains of it to `out`. */
void stages__run(const stages_t *stages, const struct text *round, struct text *out);
void stages__free(stages_t *stages);
