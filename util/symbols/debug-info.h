/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's DWARF, indexed by address; for this folder only. Addresses are the linker's. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "util/symbols/binary.h"

/* Nesting beyond this is damage. */
#define MAX_DIE_DEPTH 128

struct span {
	u64 start;
	u64 end;
	u64 reach; /* the highest end of this span and those before it */
	size_t owner;
};

typedef VEC(struct span) spans_t;

/* Call once all are added. */
void spans__sort(spans_t *spans);
/* The span around an address that starts last, or NULL. */
const struct span *spans__find(const spans_t *spans, u64 address);

typedef VEC(Dwarf_Die) dies_t;

/* A compilation unit. */
struct unit {
	Dwarf_Die die;	   /* has the line table */
	u64 discarded_end; /* see unit__is_ambiguous() */
	/* Filled by unit__index(). The owners of the spans are indexes in `dies`. */
	bool is_indexed;
	dies_t dies;
	spans_t functions;
	spans_t variables;    /* the first byte of those with a fixed address */
	struct table classes; /* that it defines, by a hash of their qualified names */
};

/* A handle of libdw, which one thread uses at a time. */
struct debug_reader {
	pthread_mutex_t lock;
	const struct debug_info *info;
	Dwarf *dwarf;
	Dwarf *supplement;
	struct unit **units; /* by number, made on demand */
	size_t nr_units;
	struct names names;
};

/* NULL if it has no DWARF. */
struct debug_info *binary__debug_info(struct binary *binary);
void debug_info__free(struct debug_info *info);

/* Locks a reader that suits the unit with this code, and gives that unit. NULL if there is none. */
struct debug_reader *debug_info__lock_at(struct debug_info *info, u64 vaddr, struct unit **unit);
void debug_reader__unlock(struct debug_reader *reader);
/* A reader of one's own, for types, which refer to each other across units. */
struct debug_reader *debug_reader__new(struct debug_info *info);
void debug_reader__free(struct debug_reader *reader);

struct unit *debug_reader__unit(struct debug_reader *reader, size_t number);
/* C++ compilers describe a class in full only in the unit that has its virtual table. */
bool debug_reader__find_definition(struct debug_reader *reader, Dwarf_Die *declaration,
				   Dwarf_Die *definition);
/* The unit with the code at an address, or NULL. */
struct unit *debug_reader__unit_at(struct debug_reader *reader, u64 vaddr);

/*
 * Linkers leave the lines of code that they discard at address 0, where they mix with those of a
 * position-independent program's first functions.
 */
static inline bool unit__is_ambiguous(const struct unit *unit, u64 vaddr)
{
	return vaddr < unit->discarded_end;
}

void unit__index(struct unit *unit);
/* The function with the code at an address, or NULL. */
Dwarf_Die *unit__function(struct unit *unit, u64 vaddr);
/* Appends the function at an address, then the blocks and inlined calls around it, inward. */
void unit__scopes(struct unit *unit, u64 vaddr, dies_t *scopes);

/* Declares nothing: `child` is a Dwarf_Die. */
#define die__each_child(child, parent)                        \
	for (int end_ = dwarf_child(parent, &(child)); !end_; \
	     end_ = dwarf_siblingof(&(child), &(child)))

/* These follow DW_AT_abstract_origin and DW_AT_specification. */
bool die__number(Dwarf_Die *die, unsigned int attribute, u64 *value);
const char *die__string(Dwarf_Die *die, unsigned int attribute);
bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
bool die__is_cplusplus(Dwarf_Die *die);
