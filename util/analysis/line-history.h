/* SPDX-License-Identifier: GPL-2.0 */
/* The accesses to one line in time order, or a bounded part of them. */
#pragma once

#include "util/analysis/access-log.h"

#define LINE_HISTORY_MOST (64 * KIB)

/* Starts as { 0 }. */
struct line_history {
	VEC(struct access) accesses;
	u64 cutoff; /* 0 while every access is kept */
};

void line_history__thin_and_add(struct line_history *history, const struct access *access);

/* Accesses may come in any order, and the result is the same. */
static inline void line_history__add(struct line_history *history, const struct access *access)
{
	if (unlikely(history->cutoff || history->accesses.count == 2 * LINE_HISTORY_MOST))
		line_history__thin_and_add(history, access);
	else
		vec__push(&history->accesses, *access);
}

void line_history__finish(struct line_history *history);
void line_history__free(struct line_history *history);
