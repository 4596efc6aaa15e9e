/* SPDX-License-Identifier: GPL-2.0 */
/* One copy of each distinct string, so that equal names have equal addresses. Not thread-safe. */
#pragma once

#include "util/base/memory.h"
#include "util/base/table.h"

/* Starts as { 0 }. */
struct names {
	struct table by_hash;
	struct arena arena;
};

/* Takes at most `most` bytes, and stops at a NUL. */
const char *names__intern(struct names *names, const char *string, size_t most);
void names__free(struct names *names);
