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

struct extent {
	u64 start;
	u64 size;
};

/* Starts as { 0 }. */
struct symtab {
	VEC(struct symtab_entry) entries;
	/* For the search: the entries' addresses, dense, and where each stretch of addresses
	 * begins. */
	struct extent *extents;
	u32 *first_in_bucket;
	u32 last_bucket;
	u32 bucket_shift;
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

/* The entry that covers an address, among number `position` (from 1) and those that enclose it. */
static inline u32 symtab__cover(const struct symtab *symtab, u32 position, u64 address)
{
	while (unlikely(position && address - symtab->extents[position - 1].start >=
					    symtab->extents[position - 1].size))
		position = symtab->entries.at[position - 1].enclosing;
	return position;
}

/* The innermost symbol around an address, or NULL. Addresses come at random, so it hardly branches.
 */
static inline struct symtab_entry *symtab__find(const struct symtab *symtab, u64 address)
{
	const struct extent *last = symtab->extents;
	const u32 *bucket;
	u32 position;

	if (!last || address < last->start)
		return NULL;
	bucket = &symtab->first_in_bucket[min_u64((address - last->start) >> symtab->bucket_shift,
						  symtab->last_bucket)];
	last += bucket[0];
	for (u32 count = bucket[1] - bucket[0] + 1; unlikely(count > 3); count -= count / 2)
		last += last[count / 2].start <= address ? count / 2 : 0;
	last += (last[1].start <= address) + (last[2].start <= address);
	position = symtab__cover(symtab, min_u64(last - symtab->extents + 1, symtab->entries.count),
				 address);
	return position ? &symtab->entries.at[position - 1] : NULL;
}

const char *symtab__name(const struct symtab *symtab, const struct symbol *symbol);
