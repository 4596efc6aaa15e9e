// SPDX-License-Identifier: GPL-2.0
/* The fields that say which code a sample was in. */
#include "util/sample/field-place.h"

/* `symoff` is a function with an offset before its label. */
enum {
	SYMOFF_OFFSET = FUNCTION_CPUMODE,
	SYMOFF_CPUMODE
};

/* Under -v, `symbol` also shows an address, and where the symbols came from. */
enum {
	VERBOSE_IP = FUNCTION_CPUMODE + 1,
	VERBOSE_MAPPING
};

#define VERBOSE_WIDTH 21

static void extract_dso(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			const struct batch *batch, struct field_values *values)
{
	dso_value__extract(batch, CODE_PLACE, values);
}

static void extract_symbol(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	bool of_branches = batch->filled & BIT(COL_BRANCH_FLAGS);

	function_value__extract(batch, CODE_PLACE, values);
	if (!(batch->filled & BIT(COL_IS_CALLER)))
		return;
	/* perf shows an unresolved caller or branch target by its address in memory. */
	for (size_t i = 0; i < batch->count; i++)
		if (!batch->column[COL_CODE_SYMBOL][i] &&
		    (of_branches || batch->column[COL_IS_CALLER][i]))
			values->part[FUNCTION_DSO_OR_ADDRESS][i] = batch->column[COL_IP][i];
}

static void extract_verbose_symbol(const struct field_use *use, unsigned int worker,
				   const struct batch *batch, struct field_values *values)
{
	extract_symbol(use, worker, batch, values);
	field__copy_column(values->part[VERBOSE_IP], batch, COL_IP);
	field__copy_column(values->part[VERBOSE_MAPPING], batch, COL_CODE_MAP);
}

static void print_verbose_symbol(const struct field_use *use, const struct field_value *value,
				 struct text *out)
{
	const struct mapping *mapping = (const struct mapping *)value->part[VERBOSE_MAPPING];

	text__printf(out, "%-#18lx %c ", place__dso_address(mapping, value->part[VERBOSE_IP]),
		     mapping ? dso__symtab_origin(mapping->dso) : '!');
	function_value__print(use, value, out);
}

static int verbose_symbol_width(const struct field_use *use, const struct field_value *value)
{
	return function_value__width(use, value) +
	       (function_value__is_named(value) ? VERBOSE_WIDTH : 0);
}

static void extract_iaddr(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			  const struct batch *batch, struct field_values *values)
{
	spot_value__extract(batch, CODE_PLACE, values);
}

static void extract_symoff(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	function_value__extract(batch, CODE_PLACE, values);
	field__copy_column(values->part[SYMOFF_CPUMODE], batch, COL_CPUMODE);
	for (size_t i = 0; i < batch->count; i++) {
		const struct symbol *symbol = batch__symbol(batch, COL_CODE_SYMBOL, i);
		u64 address = place__dso_address(batch__mapping(batch, COL_CODE_MAP, i),
						 batch->column[COL_IP][i]);

		values->part[SYMOFF_OFFSET][i] = address - (symbol ? symbol->start : 0);
	}
}

static void print_symoff(const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	struct field_value function = *value;

	if (!function_value__is_named(value)) {
		place__print_level(place__level(value->part[SYMOFF_CPUMODE]), out);
		place__print_hex(value->part[SYMOFF_OFFSET], 9, out);
		return;
	}
	function.part[FUNCTION_CPUMODE] = value->part[SYMOFF_CPUMODE];
	function_value__print(use, &function, out);
	text__string(out, "+0x");
	text__hex(out, value->part[SYMOFF_OFFSET], 0);
}

static int higher_offset_first(const struct field_value *a, const struct field_value *b)
{
	return compare_u64(b->part[SYMOFF_OFFSET] ^ BIT(63), a->part[SYMOFF_OFFSET] ^ BIT(63));
}

static int compare_symoff(const struct field_use *use, const struct field_value *a,
			  const struct field_value *b)
{
	return function_value__compare(use, a, b) ?: higher_offset_first(a, b);
}

static int order_symoff(const struct field_use *use, const struct field_value *a,
			const struct field_value *b)
{
	return function_value__order(use, a, b) ?: higher_offset_first(a, b);
}

static void print_addr(UNUSED const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	place__print_hex(value->part[0], 1, out);
}

/* A size is kept plus one, to leave 0 for "unknown". */
static void extract_symbol_size(UNUSED const struct field_use *use, UNUSED unsigned int worker,
				const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct symbol *symbol = batch__symbol(batch, COL_CODE_SYMBOL, i);

		values->part[0][i] = symbol ? symbol->size + 1 : 0;
	}
}

static void extract_dso_size(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			     const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, COL_CODE_MAP, i);

		values->part[0][i] = mapping ? mapping->end - mapping->start + 1 : 0;
	}
}

static void print_size(UNUSED const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	if (value->part[0])
		text__unsigned(out, value->part[0] - 1, 0);
	else
		text__string(out, "unknown");
}

static const struct field verbose_symbol = {
	.name = "symbol",
	.header = "Symbol",
	.flags = FIELD_RAGGED,
	.needs = CODE_PLACE_NEEDS,
	.bits = { 64, 64, CPUMODE_BITS, 64, 64 },
	.nr_labels = 3,
	.extract = extract_verbose_symbol,
	.print = print_verbose_symbol,
	.compare = function_value__compare,
	.order = function_value__order,
	.width_of = verbose_symbol_width,
};

static const struct field fields[] = {
	{
		.name = "dso",
		.header = "Shared Object",
		.needs = CODE_PLACE_NEEDS,
		.extract = extract_dso,
		.compare = dso_value__compare,
		DSO_VALUE_MEMBERS,
	},
	{
		.name = "symbol",
		.header = "Symbol",
		.flags = FIELD_RAGGED,
		.needs = CODE_PLACE_NEEDS,
		.extract = extract_symbol,
		.order = function_value__order,
		.bits = { 64, 64, CPUMODE_BITS },
		.nr_labels = 1,
		.print = function_value__print,
		.compare = function_value__compare,
		.width_of = function_value__width,
		.may_cut = function_value__may_cut,
		.verbose_form = &verbose_symbol,
	},
	{
		.name = "symbol_size",
		.header = "Symbol size",
		.kind = FIELD_NUMBER,
		.flags = FIELD_RIGHT_ALIGNED,
		.needs = BIT(COL_CODE_SYMBOL),
		.bits = { 64 },
		.extract = extract_symbol_size,
		.print = print_size,
	},
	{
		.name = "dso_size",
		.header = "DSO size",
		.kind = FIELD_NUMBER,
		.flags = FIELD_RIGHT_ALIGNED,
		.needs = BIT(COL_CODE_MAP),
		.bits = { 64 },
		.extract = extract_dso_size,
		.print = print_size,
	},
	{
		.name = "addr",
		.header = "Address",
		.kind = FIELD_ADDRESS,
		.width = 18,
		.needs = BIT(COL_IP),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_addr,
	},
	{
		.name = "symoff",
		.header = "Symbol Offset",
		.flags = FIELD_RAGGED | FIELD_FIXED_WIDTH,
		.needs = CODE_PLACE_NEEDS,
		.bits = { 64, 64, 64, CPUMODE_BITS },
		.nr_labels = 1,
		.extract = extract_symoff,
		.print = print_symoff,
		.compare = compare_symoff,
		.order = order_symoff,
	},
	{
		.name = "symbol_iaddr",
		.header = "Code Symbol",
		.flags = FIELD_RAGGED,
		.needs = CODE_PLACE_NEEDS,
		.extract = extract_iaddr,
		SPOT_VALUE_MEMBERS,
	},
};

const struct field_set code_fields = { fields, ARRAY_SIZE(fields) };
