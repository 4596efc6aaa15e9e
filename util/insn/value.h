/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of a register without running the program: it holds the address of an origin, plus
 * an offset, plus some multiple of a stride. The stride is what tells `p[i].b`, where it is the
 * size of *p, from `p->a[i]`, where it is the size of an element of `a`.
 */
#pragma once

#include "util/symbols/data-type.h"

enum origin {
	ORIGIN_ZERO,   /* a number, or a pointer of which nothing is known */
	ORIGIN_IMAGE,  /* address 0 of the binary */
	ORIGIN_FRAME,  /* the canonical frame address */
	ORIGIN_OBJECT, /* an object of `type` */
};

struct value {
	const struct data_type *type;
	s64 offset;
	u32 stride; /* 0 if the offset is exact */
	u8 origin;
	/* An unknown that a call returned, such as realloc(): it fits whatever pointer it meets. */
	bool is_untyped;
	/*
	 * Compilers multiply by 7 as `8 * i - i`. So within a block, a number may be marked as a
	 * constant plus `factor` times an unknown that this label stands for.
	 */
	u32 label;
	s32 factor;
};

#define VALUE_UNKNOWN ((struct value){ .stride = 1 })

static inline struct value value__number(s64 number)
{
	return (struct value){ .offset = number };
}

/* Unknown if `type` is NULL. */
static inline struct value value__object(const struct data_type *type, s64 offset)
{
	return type ? (struct value){ .type = type, .offset = offset, .origin = ORIGIN_OBJECT }
		    : VALUE_UNKNOWN;
}

static inline struct value value__unlabelled(struct value value)
{
	value.label = 0;
	value.factor = 0;
	return value;
}

bool value__equal(struct value a, struct value b);
struct value value__add(struct value a, struct value b);
struct value value__multiply(struct value a, struct value b);
/* What holds for both. Meeting a value with others, again and again, soon stops changing it. */
struct value value__meet(struct value old, struct value new);
/* Combines what was worked out with what DWARF says, keeping whichever tells more. */
struct value value__refine(struct value tracked, struct value declared);

struct object_part {
	u64 offset;
	bool index_is_unknown;
};

/*
 * Where in an object `size` bytes at an address of that object lie. False if the access makes no
 * sense for the type, which is how casts and stale knowledge are caught.
 */
bool value__locate(struct value address, u64 size, struct object_part *part);
