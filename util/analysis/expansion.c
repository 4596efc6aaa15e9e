// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/expansion.h"

columns_t expansion__needs(const struct consumer *next)
{
	return (next->needs & ~EXPANDED_COLUMNS) | BIT(COL_EVENTS) | BIT(COL_RECORD) |
	       BIT(COL_TASK) | BIT(COL_STEP) | BIT(COL_POSITION);
}

void expansion__init(struct expansion *expansion, struct session *session, unsigned int worker,
		     const struct consumer *next)
{
	expansion->next = *next;
	expansion->worker = worker;
	expansion->resolver = session__resolver(session, worker);
	expansion->events = session__recording(session)->events;
	expansion->batch.filled = next->needs | BIT(COL_IS_CALLER) | BIT(COL_CALLER_LINE);
}

size_t expansion__add(struct expansion *expansion, const struct batch *from, size_t i,
		      size_t ordinal)
{
	struct batch *batch = &expansion->batch;

	if (batch->count == BATCH_CAPACITY)
		expansion__flush(expansion);
	for (columns_t left = batch->filled & from->filled; left; left &= left - 1)
		batch->column[__builtin_ctzl(left)][batch->count] =
			from->column[__builtin_ctzl(left)][i];
	/* Still within the record, so each made sample has a place of its own in the order. */
	batch->column[COL_POSITION][batch->count] = from->column[COL_POSITION][i] + ordinal;
	batch->column[COL_IS_CALLER][batch->count] = ordinal > 0;
	batch->column[COL_CALLER_LINE][batch->count] = 0;
	return batch->count++;
}

void expansion__set_place(struct expansion *expansion, size_t index, struct place_columns columns,
			  const struct place *place)
{
	struct batch *batch = &expansion->batch;

	batch->column[columns.address][index] = place->address;
	batch->column[columns.mapping][index] = (u64)place->location.mapping;
	batch->column[columns.symbol][index] = (u64)place->location.symbol;
}

void expansion__flush(struct expansion *expansion)
{
	if (expansion->batch.count)
		expansion->next.consume(expansion->next.context, expansion->worker,
					&expansion->batch);
	expansion->batch.count = 0;
}
