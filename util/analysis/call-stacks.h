/* SPDX-License-Identifier: GPL-2.0 */
/* Brings recorded call chains into rows: as a field, and as extra samples for the callers. */
#pragma once

#include "util/analysis/rows.h"

/* A stack is a list of these. Stacks share their tails. */
struct frame {
	const struct frame *next;
	struct dso *dso;	     /* or NULL */
	const struct symbol *symbol; /* or NULL */
	u64 address;		     /* 0 where the symbol stands for all of its addresses */
	u64 dso_address;
	const struct source_line
		*line; /* where the address has several, as functions are inlined */
	u64 depth;     /* the length of the list from here */
};

struct call_stack_options {
	bool keeps_stacks; /* fill COL_STACK */
	bool adds_callers; /* each function on the stack gets a sample, with the rest of the stack
			    */
	bool caller_first; /* stacks run from the outermost frame inward */
	bool by_address;
	bool with_inlined;
	bool hide_unresolved;
	u64 max_depth;
	u64 other_fields; /* a BIT() for each of the rows' fields that is not a key of the report */
};

/* Its value is a `const struct frame *`, or NULL. Equal stacks may have different values. */
extern const struct field stack_field;
extern const struct measure measure_stack_depth;

struct call_stacks *call_stacks__new(struct session *session, struct rows *rows,
				     const struct call_stack_options *options);
/* The frames go with it. */
void call_stacks__free(struct call_stacks *stacks);
/* Takes the place of the rows' own consumer. */
struct consumer call_stacks__consumer(struct call_stacks *stacks);
