/* SPDX-License-Identifier: GPL-2.0 */
/* The variable, allocation or region that a data address belongs to. */
#pragma once

#include "util/base/text.h"
#include "util/sample/field.h"
#include "util/sample/resolver.h"

enum object_kind {
	OBJECT_GLOBAL,
	OBJECT_HEAP,
	OBJECT_STACK,
	OBJECT_FILE, /* a mapped file, or a part of a binary that no symbol covers */
	/* Nothing names the rest. */
	OBJECT_ANONYMOUS,
	OBJECT_KERNEL,
	OBJECT_UNMAPPED,
	OBJECT_NO_ADDRESS,
	NR_OBJECT_KINDS
};

/* What a report groups by: all allocations from one site have one name. */
struct object_name {
	enum object_kind kind;
	struct dso *dso; /* of a global, a file or anonymous memory */
	union {
		const struct symbol *symbol;
		const struct heap_site *site;
		const struct thread *thread; /* NULL for a stack that a later thread has reused */
		const void *identity;
	};
};

struct object {
	struct object_name name;
	u64 start; /* the address of its offset 0; for a file, of the file's first byte */
	u64 size;  /* 0 if unknown */
	const struct allocation *allocation; /* which one, for OBJECT_HEAP */
};

#define OBJECT_NEEDS                                                                         \
	(BIT(COL_TASK) | BIT(COL_STEP) | BIT(COL_TIME) | BIT(COL_ADDR) | BIT(COL_DATA_MAP) | \
	 BIT(COL_DATA_SYMBOL))

/* For a batch that has the columns of OBJECT_NEEDS. */
struct object batch__object(const struct batch *batch, size_t i, const struct timeline *timeline);
/* For any address, also after the run. */
struct object resolver__object(struct resolver *resolver, const struct task *task, step_t step,
			       u64 time, u64 address);

static inline bool object_kind__is_named(enum object_kind kind)
{
	return kind < OBJECT_ANONYMOUS;
}

/* "global", "heap", "stack"... */
const char *object_kind__text(enum object_kind kind);
/* Why objects of a kind that is not named are not, with the remedy if there is one. */
const char *object_kind__why_unnamed(enum object_kind kind, const struct env *env);

/* "table", "heap: main (bank.c:41)", "stack: worker/1002", "file: db.idx", "[anon]". Not escaped.
 */
void object_name__print(const struct object_name *name, struct text *out);
/* "bank.c:41", or "bank+0x11d9" where the line is not known. */
void heap_site__print_place(const struct heap_site *site, struct text *out);

/* object, object_offset and object_kind. */
extern const struct field_set object_fields;
struct object_name object_name__of_value(const struct field_value *object);
