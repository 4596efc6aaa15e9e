/* SPDX-License-Identifier: GPL-2.0 */
/* Standard output for a person: through their pager, and in colour, on a terminal only. */
#pragma once

#include <sys/types.h>

#include "util/base/options.h"

enum color_mode {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

#define COLOR_RED "\033[31m"
#define COLOR_GREEN "\033[32m"
#define COLOR_RESET "\033[m"

option_parse_fn option__color_mode; /* enum color_mode, for --stdio-color */

struct pager {
	int fd; /* where to write */
	bool color;
	pid_t pid; /* 0 without a pager */
};

/*
 * The pager is $PERF_PAGER, $PAGER or less; an empty one, or "cat", means none. Start it when
 * there is something to show, and print notices after pager__finish().
 */
int pager__start(struct pager *pager, enum color_mode mode, struct error *err);
/* Waits until the user has left the pager. */
void pager__finish(struct pager *pager);
