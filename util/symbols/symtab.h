/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of one binary, by address. Once sealed, any number of threads may search it. */
#pragma once

#include "util/symbols/dso.h"

struct symtab_entry {
	struct symbol symbol;
	const char *shown_name; /* set on first use */
	u32 enclosing;		/* one plus the index of an earlier entry that covers its start */
	u8 type;		/* STT_ */
	u8 binding;		/* STB_ */
	bool size_is_guessed;
};

/* Starts as { 0 }. */
struct symtab {
	VEC(struct symtab_entry) entries;
	u64 *starts;	    /* of the entries, dense for the search */
	struct arena names; /* for those that no mapped file holds */
	bool demangles;
};

/* `name` must outlast the table. */
void symtab__add(struct symtab *symtab, u64 start, u64 size, const char *name, u8 type, u8 binding);
/* Sorts, extends symbols without a size to the next one, and keeps one name for each address. */
void symtab__settle(struct symtab *symtab);
/* Sorts, and prepares for searches. May be repeated after more additions. */
void symtab__seal(struct symtab *symtab);
void symtab__free(struct symtab *symtab);

/* The innermost symbol around an address, or NULL. */
struct symtab_entry *symtab__find(const struct symtab *symtab, u64 address);
const char *symtab__name(const struct symtab *symtab, const struct symbol *symbol);
