// SPDX-License-Identifier: GPL-2.0
#include "util/heap/merge.h"

#include "util/data/pages.h"

/* A thread's later block comes later in the log. */
static bool is_earlier(const struct log_cursor *a, const struct log_cursor *b)
{
	return a->event.ticks != b->event.ticks ? a->event.ticks < b->event.ticks
						: a->block < b->block;
}

void log_merge__add(struct log_merge *merge, const struct log_block *block, size_t size)
{
	struct log_cursor cursor = {
		.event.ticks = block->first_ticks,
		.block = block,
		.at = block->events,
		.end = block->events +
		       min_u64(block->used, size - offsetof(struct log_block, events)),
	};
	size_t place = merge->cursors.count;

	if (!log_event__decode(&cursor.event, &cursor.at, cursor.end))
		return;
	vec__push(&merge->cursors, cursor);
	for (; place && is_earlier(&cursor, &merge->cursors.at[(place - 1) / 2]);
	     place = (place - 1) / 2)
		merge->cursors.at[place] = merge->cursors.at[(place - 1) / 2];
	merge->cursors.at[place] = cursor;
}

void log_merge__advance(struct log_merge *merge)
{
	struct log_cursor *cursors = merge->cursors.at;

	if (!log_event__decode(&cursors->event, &cursors->at, cursors->end)) {
		pages__release(cursors->block, cursors->end - (const u8 *)cursors->block);
		*cursors = cursors[--merge->cursors.count];
	}
	for (size_t place = 0, child; (child = 2 * place + 1) < merge->cursors.count;
	     place = child) {
		struct log_cursor later;

		child += child + 1 < merge->cursors.count &&
			 is_earlier(&cursors[child + 1], &cursors[child]);
		if (!is_earlier(&cursors[child], &cursors[place]))
			break;
		later = cursors[place];
		cursors[place] = cursors[child];
		cursors[child] = later;
	}
}
