/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What DWARF says of a binary's variables and where its functions keep them. Addresses are the
 * linker's, and registers have their DWARF numbers. One thread at a time uses a `struct variables`,
 * and the types last as long as it does.
 */
#pragma once

#include "util/symbols/data-type.h"
#include "util/symbols/dso.h"

struct variables;

/* NULL if the binary has no DWARF. */
struct variables *variables__open(struct dso *dso);
void variables__close(struct variables *variables);

/* ARCH_OTHER for code that cannot be followed. */
enum arch variables__arch(const struct variables *variables);
/* Whether a number in the code can be the address of one of its variables. */
bool variables__is_absolute_address(const struct variables *variables, u64 number);

struct variable {
	const char *name;
	const struct data_type *type;
	u64 vaddr;
};

/* The variable around a fixed address. The unit with the code at `near` is searched first. */
bool variables__at(struct variables *variables, u64 vaddr, u64 near, struct variable *variable);

/* What the pointer at an offset in a type leads to. NULL if there is none. */
const struct data_type *variables__target_at(struct variables *variables,
					     const struct data_type *type, u64 offset);

/* Stands for the canonical frame address: the stack pointer before the call. */
#define REGISTER_CFA 255

/* From `start` up to `end`, an object of this type lies at the register's value plus `offset`. */
struct object_place {
	u64 start;
	u64 end;
	const struct data_type *type;
	bool is_variable;     /* or a part of one; otherwise a variable points to it */
	const char *variable; /* its name, if it is a whole variable */
	s64 offset;
	u32 reg;
};

struct code_range {
	u64 start;
	u64 end;
	const u8 *bytes;
};

struct typed_call {
	u64 return_address;
	const struct data_type *target; /* of the pointer that it returns */
};

struct function {
	VEC(struct code_range) code; /* by address; the compiler may split off cold parts */
	u64 entry;
	const struct data_type *result;	 /* or NULL */
	VEC(struct object_place) places; /* outer scopes first */
	VEC(struct typed_call) calls;
};

/* An address that stands for the function with the code at `vaddr`. */
bool variables__find_entry(struct variables *variables, u64 vaddr, u64 *entry);
/* Leaves it empty if there is no function there. */
void variables__describe_function(struct variables *variables, u64 vaddr,
				  struct function *function);
void function__free(struct function *function);

/* What the pointer that the function at `entry` returns leads to, or NULL. */
const struct data_type *variables__returned_by(struct variables *variables, u64 entry);
/* Before the instruction at `vaddr`, the canonical frame address is a register plus an offset. */
bool variables__frame_rule(struct variables *variables, u64 vaddr, u32 *reg, s64 *offset);
