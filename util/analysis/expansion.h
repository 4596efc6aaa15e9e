/* SPDX-License-Identifier: GPL-2.0 */
/* What consumers that turn each sample into several have in common. */
#pragma once

#include "util/pipeline/session.h"
#include "util/sample/batch-parts.h"
#include "util/sample/field-place.h"

/* One worker's batch of made samples, on its way to the next consumer. */
struct expansion {
	struct consumer next;
	unsigned int worker;
	struct resolver *resolver;
	const struct event_list *events;
	struct batch batch;
};

/* The columns that only an expansion fills. */
#define EXPANDED_COLUMNS (BIT(COL_STACK) | BIT(COL_IS_CALLER) | BIT(COL_BRANCH_FLAGS))

/* What an expansion needs of its own samples, to serve `next`. */
columns_t expansion__needs(const struct consumer *next);
void expansion__init(struct expansion *expansion, struct session *session, unsigned int worker,
		     const struct consumer *next);

/* Appends the `ordinal`th sample made from sample `i`, as a copy of it, and returns its index. */
size_t expansion__add(struct expansion *expansion, const struct batch *from, size_t i,
		      size_t ordinal);

/* An address, and what is there. */
struct place {
	u64 address;
	struct location location;
};

void expansion__set_place(struct expansion *expansion, size_t index, struct place_columns columns,
			  const struct place *place);
void expansion__flush(struct expansion *expansion);
