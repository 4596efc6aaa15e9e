/* SPDX-License-Identifier: GPL-2.0 */
/* The events of a process's blocks, in order of time. */
#pragma once

#include "util/base/vec.h"
#include "util/heap/log.h"

struct log_cursor {
	struct log_event event;
	const struct log_block *block;
	const u8 *at;
	const u8 *end;
};

/* Starts as { 0 }. */
struct log_merge {
	VEC(struct log_cursor) cursors; /* a binary heap, earliest first */
};

/* `size` is the block's, as checked against the log. */
void log_merge__add(struct log_merge *merge, const struct log_block *block, size_t size);
/* The earliest event and its block, or NULL at the end. */
static inline const struct log_cursor *log_merge__peek(const struct log_merge *merge)
{
	return merge->cursors.count ? merge->cursors.at : NULL;
}

void log_merge__advance(struct log_merge *merge);
