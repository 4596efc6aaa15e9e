/* SPDX-License-Identifier: GPL-2.0 */
/* What the bytes of a contended line belong to. */
#pragma once

#include "util/analysis/sharing-judge.h"
#include "util/sample/type-finder.h"

/* One worker's means of naming data. */
struct namer {
	struct resolver *resolver;
	struct type_finder *types;
	unsigned int worker;
};

/* Fills in the allocation that each touch lies in. False if none lies in any. */
bool namer__find_allocations(const struct namer *namer, const struct access *accesses,
			     struct touch *touches, size_t count);

/* Whether the type of the data is known from this access, which depends on its instruction. */
bool namer__knows_type(const struct namer *namer, const struct access *access);

/* A struct that some access has shown to lie on a line. */
struct line_record {
	s64 start; /* counted from the start of the line */
	struct object object;
	struct data_access typed;
};

typedef VEC(struct line_record) line_records_t;

void namer__note_record(const struct namer *namer, line_records_t *records,
			const struct access *access, u32 line_size);

/*
 * Names a member after one access to it, or after the largest record around it: the code that takes
 * a lock knows only the lock. Adds its object to the line's if it is new.
 */
void namer__name_member(const struct namer *namer, const line_records_t *records,
			struct contended_line *line, struct sharing_member *member,
			const struct access *access);

/* Takes the string, and returns a copy that lasts as long as the line. */
const char *contended_line__keep(struct contended_line *line, char *string);
