// SPDX-License-Identifier: GPL-2.0
/* The fields that say which data a sample touched. */
#include "util/sample/data-src.h"
#include "util/sample/field-place.h"

static void extract_daddr(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			  const struct batch *batch, struct field_values *values)
{
	spot_value__extract(batch, DATA_PLACE, values);
}

/* A data object is as wide as its name whether or not the address has a symbol. */
static void extract_data_dso(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			     const struct batch *batch, struct field_values *values)
{
	struct place_columns place = DATA_PLACE;

	place.symbol = COL_DATA_MAP;
	dso_value__extract(batch, place, values);
}

static void print_phys_addr(UNUSED const struct field_use *use, const struct field_value *value,
			    struct text *out)
{
	place__print_level(place__level(value->part[1]), out);
	place__print_hex(value->part[0], 16, out);
}

static void extract_phys_addr(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			      const struct batch *batch, struct field_values *values)
{
	field__copy_column(values->part[0], batch, COL_PHYS_ADDR);
	field__copy_column(values->part[1], batch, COL_CPUMODE);
}

static void print_page_size(UNUSED const struct field_use *use, const struct field_value *value,
			    struct text *out)
{
	page_size__print(value->part[0], out);
}

static void print_precision(UNUSED const struct field_use *use, const struct field_value *value,
			    struct text *out)
{
	text__string(out, precision__name(value->part[0]));
}

static const struct field fields[] = {
	{
		.name = "symbol_daddr",
		.header = "Data Symbol",
		.flags = FIELD_RAGGED | FIELD_BY_DATA_ADDRESS,
		.needs = DATA_PLACE_NEEDS,
		.extract = extract_daddr,
		SPOT_VALUE_MEMBERS,
	},
	{
		.name = "dso_daddr",
		.header = "Data Object",
		.flags = FIELD_BY_DATA_ADDRESS,
		.needs = BIT(COL_DATA_MAP),
		.extract = extract_data_dso,
		.compare = dso_value__compare_reversed,
		DSO_VALUE_MEMBERS,
	},
	{
		.name = "phys_daddr",
		.header = "Data Physical Address",
		.kind = FIELD_ADDRESS,
		.width = UNRESOLVED_WIDTH,
		.flags = FIELD_BY_DATA_ADDRESS,
		.needs = BIT(COL_PHYS_ADDR) | BIT(COL_CPUMODE),
		.bits = { 64, CPUMODE_BITS },
		.nr_labels = 1,
		.extract = extract_phys_addr,
		.print = print_phys_addr,
	},
	{
		.name = "data_page_size",
		.header = "Data Page Size",
		.width = 22,
		.needs = BIT(COL_DATA_PAGE_SIZE),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_page_size,
	},
	{
		.name = "code_page_size",
		.header = "Code Page Size",
		.needs = BIT(COL_CODE_PAGE_SIZE),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_page_size,
	},
	{
		.name = "precision",
		.header = "Precision",
		.needs = BIT(COL_PRECISION),
		.bits = { 8 },
		.extract = field__extract_needs,
		.print = print_precision,
	},
};

const struct field_set data_fields = { fields, ARRAY_SIZE(fields) };
