/* SPDX-License-Identifier: GPL-2.0 */
/* The type of the data that a sample touched, and the place within it. */
#pragma once

#include "util/machine/mapping.h"
#include "util/symbols/data-type.h"

struct type_finder;

/* The types that it gives last as long as it does. */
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
