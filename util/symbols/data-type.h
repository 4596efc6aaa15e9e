/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of a C, C++ or Rust type. It never changes, so any thread may read it. */
#pragma once

#include "util/base/vec.h"

enum type_kind {
	TYPE_SCALAR,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_RECORD,
	TYPE_UNION,
};

struct type_member {
	const char *name;
	const struct data_type *type;
	u64 offset;
	u64 size; /* of a bit field, the bytes that it touches */
};

struct data_type {
	const char *name; /* "struct order", "pthread_mutex_t", "int[8]", "char*" */
	u64 size;
	enum type_kind kind;
	bool is_open_ended; /* an array with no bound, or a record that ends in one */
	const struct data_type *element;
	/* Those of base classes and of unnamed structs and unions are listed as its own. */
	const struct type_member *members;
	size_t nr_members;
};

static inline bool data_type__is_record(const struct data_type *type)
{
	return type->kind == TYPE_RECORD || type->kind == TYPE_UNION;
}

/* A library's type with one private member, such as std::atomic's, whose name says nothing. */
bool data_type__is_wrapper(const struct data_type *type);

/* A part of an object that has no smaller parts. */
struct data_member {
	char *path; /* "stats[3].hits"; "{a|b}" where members overlap; "" for a whole scalar */
	u64 offset;
	u64 size;
};

typedef VEC(struct data_member) data_members_t;

/*
 * Appends, by offset, the members that overlap the bytes from `from` up to `to`. Padding is left
 * out. Paths begin with `variable`, which may be NULL.
 */
void data_type__members(const struct data_type *type, const char *variable, u64 from, u64 to,
			data_members_t *members);
void data_members__free(data_members_t *members);

/* Stands for every array in data_type__fold() and data_type__member(). */
#define FOLD_ALL 0
#define FOLD_NONE UINT64_MAX

/* The same place in the first element, for each array of more than `longest` elements. */
u64 data_type__fold(const struct data_type *type, u64 offset, u64 longest);
/* The member at an offset, with "[]" for those arrays; false in padding. Free its path. */
bool data_type__member(const struct data_type *type, const char *variable, u64 offset, u64 longest,
		       struct data_member *member);

/* One step inward, to the member or element at `*offset`. NULL if there is none, or several. */
const struct data_type *data_type__enter(const struct data_type *type, u64 *offset);
/* Whether the byte at an offset is data, and not padding or beyond the end. */
bool data_type__covers(const struct data_type *type, u64 offset);

/* The data that an instruction or a sample touches. */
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
