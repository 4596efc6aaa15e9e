/* SPDX-License-Identifier: GPL-2.0 */
/* Lists, numbers and names as people type them. */
#pragma once

#include "util/base/error.h"
#include "util/base/vec.h"

/* Owns its strings. */
typedef VEC(char *) strings_t;

/* Appends the items between `separators`, trimmed of white space; empty ones are left out. */
void strings__split(strings_t *strings, const char *list, const char *separators);
bool strings__contain(const strings_t *strings, const char *wanted);
void strings__free(strings_t *strings);

static inline bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

bool ends_with(const char *string, const char *suffix);

/* The whole string as a decimal or 0x number; white space around it is fine. */
bool parse_u64(const char *string, u64 *value);

/* Finds the candidate nearest to a misspelt word. Starts as { .typed = word }. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while nothing is near */
	size_t distance;
};

void suggestion__consider(struct suggestion *suggestion, const char *candidate);
/* Advises the best candidate, if any, with `prefix` before it. Returns -1. */
int suggestion__advise(const struct suggestion *suggestion, const char *prefix, struct error *err);
