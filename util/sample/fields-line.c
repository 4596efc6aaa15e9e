// SPDX-License-Identifier: GPL-2.0
/* The cache line of a sample's data. It is the same line in any process that shares the memory. */
#include "util/machine/memory-identity.h"
#include "util/sample/field-place.h"

enum {
	LINE_MEMORY,
	LINE_OFFSET,
	LINE_ADDRESS,
	LINE_MAPPING,
	LINE_SYMBOL
};

/* These put the kernel's lines before the processes', and unmapped ones last among each. */
#define UNMAPPED BIT(MEMORY_IDENTITY_BITS)
#define NOT_KERNEL BIT(MEMORY_IDENTITY_BITS + 1)

static void extract_line(const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	u64 line_size = use->recording->env->cacheline_size;

	field__copy_column(values->part[LINE_MAPPING], batch, COL_DATA_MAP);
	field__copy_column(values->part[LINE_SYMBOL], batch, COL_DATA_SYMBOL);
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, COL_DATA_MAP, i);
		u64 address = batch->column[COL_ADDR][i] & -line_size;
		struct memory_identity identity =
			memory_identity__of(batch__task(batch, i), mapping, address);

		/* No address at all is one value, whichever process lacks it. */
		if (!mapping && !address)
			identity.memory = 1;
		values->part[LINE_MEMORY][i] = identity.memory | (mapping ? 0 : UNMAPPED) |
					       (identity.memory ? NOT_KERNEL : 0);
		values->part[LINE_OFFSET][i] = address - identity.origin;
		values->part[LINE_ADDRESS][i] = address;
	}
}

static char line_level(const struct mapping *mapping)
{
	if (!mapping)
		return 'X';
	if (mapping__is_shared(mapping))
		return 's';
	return mapping->in_kernel ? 'k' : '.';
}

static void print_line(const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	const struct mapping *mapping = (const struct mapping *)value->part[LINE_MAPPING];
	const struct symbol *symbol = (const struct symbol *)value->part[LINE_SYMBOL];
	u64 address = place__dso_address(mapping, value->part[LINE_ADDRESS]);

	if (!value->part[LINE_ADDRESS] && use->timer_sampled) {
		text__string(out, "N/A");
		return;
	}
	place__print_level(line_level(mapping), out);
	if (symbol)
		place__print_symbol(mapping->dso, symbol, address, out);
	else
		place__print_hex(address, 16, out);
}

static int line_width(const struct field_use *use, const struct field_value *value)
{
	struct field_value spot = { .part = { [SPOT_MAPPING] = value->part[LINE_MAPPING],
					      [SPOT_SYMBOL] = value->part[LINE_SYMBOL] } };

	return spot_value__width(use, &spot) + !!value->part[LINE_SYMBOL];
}

static const struct field line = {
	.name = "dcacheline",
	.header = "Data Cacheline",
	.kind = FIELD_ADDRESS,
	.flags = FIELD_RAGGED | FIELD_BY_DATA_ADDRESS,
	.needs = DATA_PLACE_NEEDS | BIT(COL_TASK),
	.bits = { 64, 64, 64, 64, 64 },
	.nr_labels = 3,
	.extract = extract_line,
	.print = print_line,
	.width_of = line_width,
};

const struct field_set line_fields = { &line, 1 };
