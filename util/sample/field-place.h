/* SPDX-License-Identifier: GPL-2.0 */
/* What the fields that name code, data or the ends of a branch have in common. */
#pragma once

#include "util/sample/field.h"

/* The columns that say where an address is. */
struct place_columns {
	enum column address;
	enum column mapping;
	enum column symbol;
};

#define CODE_PLACE ((struct place_columns){ COL_IP, COL_CODE_MAP, COL_CODE_SYMBOL })
#define DATA_PLACE ((struct place_columns){ COL_ADDR, COL_DATA_MAP, COL_DATA_SYMBOL })
#define CODE_PLACE_NEEDS (BIT(COL_IP) | BIT(COL_CODE_MAP) | BIT(COL_CODE_SYMBOL) | BIT(COL_CPUMODE))
#define DATA_PLACE_NEEDS \
	(BIT(COL_ADDR) | BIT(COL_DATA_MAP) | BIT(COL_DATA_SYMBOL) | BIT(COL_CPUMODE))

#define CPUMODE_BITS 3
#define UNRESOLVED_WIDTH 22 /* "[.] 0x" and 16 digits */

/* "[k] ", "[.] " and so on. */
void place__print_level(char level, struct text *out);
char place__level(u8 cpumode);
/* printf's %#.*lx, which leaves the 0x off a zero. */
void place__print_hex(u64 address, int digits, struct text *out);
/* A function's name, or a variable's with the offset of a dso address from its start. */
void place__print_symbol(struct dso *dso, const struct symbol *symbol, u64 address,
			 struct text *out);
int place__name_width(const char *name);

static inline u64 place__dso_address(const struct mapping *mapping, u64 address)
{
	return mapping ? mapping__dso_address(mapping, address) : address;
}

/* Values that are a binary: its struct dso, and whether the address had a symbol. */
void dso_value__extract(const struct batch *batch, struct place_columns place,
			struct field_values *values);
void dso_value__print(const struct field_use *use, const struct field_value *value,
		      struct text *out);
field_compare_fn dso_value__compare;
/* perf lists the binaries of data and of branches from Z to A. */
field_compare_fn dso_value__compare_reversed;
int dso_value__width(const struct field_use *use, const struct field_value *value);

#define DSO_VALUE_MEMBERS                                             \
	.bits = { 64, 1 }, .nr_labels = 1, .print = dso_value__print, \
	.width_of = dso_value__width, .may_cut = field__always

/* Values that are a function: a symbol and its dso, or else no symbol and an address. */
enum {
	FUNCTION_SYMBOL,
	FUNCTION_DSO_OR_ADDRESS,
	FUNCTION_CPUMODE
};

void function_value__extract(const struct batch *batch, struct place_columns place,
			     struct field_values *values);
void function_value__print(const struct field_use *use, const struct field_value *value,
			   struct text *out);
/* By binary and place. */
field_compare_fn function_value__compare;
/* By name. Those without one tie, and come last. */
field_compare_fn function_value__order;
int function_value__width(const struct field_use *use, const struct field_value *value);
bool function_value__is_named(const struct field_value *value);
bool function_value__may_cut(const struct field_value *value);

/* Values that are one address, labelled with what is there. */
enum {
	SPOT_ADDRESS,
	SPOT_MAPPING,
	SPOT_SYMBOL,
	SPOT_CPUMODE
};

void spot_value__extract(const struct batch *batch, struct place_columns place,
			 struct field_values *values);
void spot_value__print(const struct field_use *use, const struct field_value *value,
		       struct text *out);
int spot_value__width(const struct field_use *use, const struct field_value *value);

#define SPOT_VALUE_MEMBERS                                                           \
	.kind = FIELD_ADDRESS, .bits = { 64, 64, 64, CPUMODE_BITS }, .nr_labels = 3, \
	.print = spot_value__print, .width_of = spot_value__width
