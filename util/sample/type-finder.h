/* SPDX-License-Identifier: GPL-2.0 */
/* The type of the data that a sample touched, and the place within it. */
#pragma once

#include "util/machine/mapping.h"
#include "util/symbols/data-type.h"

struct type_finder;

struct data_access {
	/*
	 * The global or stack variable's type, or the type that a pointer leads to. Equal types
	 * from different compilation units have different addresses: compare names and sizes.
	 */
	const struct data_type *type;
	const char *variable;  /* NULL for data reached through a pointer */
	u64 offset;	       /* the object begins this far before the address, unless... */
	bool index_is_unknown; /* ...this is set: then it is the offset in an array's element 0 */
	bool is_pseudo;	       /* "(stack operation)" or "(stack canary)", which have no members */
};

struct type_finder *type_finder__new(unsigned int nr_workers);
void type_finder__free(struct type_finder *finder);

/*
 * False if the type is not known. Either mapping may be NULL. Workers may call it at once; after
 * the first sample of an instruction or a variable it costs a hash lookup.
 */
bool type_finder__find(struct type_finder *finder, unsigned int worker, const struct mapping *code,
		       u64 ip, const struct mapping *data, u64 addr, struct data_access *access);

/* Recovers an unknown index from where the address lies in its heap allocation, if that fits. */
void data_access__place_in(struct data_access *access, u64 offset, u64 allocation_size);

/* The member that was touched: its path, offset and size. False in padding. Free the path. */
static inline bool data_access__member(const struct data_access *access, struct data_member *member)
{
	return data_type__member(access->type, access->variable, access->offset,
				 access->index_is_unknown ? FOLD_ALL : FOLD_NONE, member);
}
