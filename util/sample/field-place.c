// SPDX-License-Identifier: GPL-2.0
#include "util/sample/field-place.h"

#define LEVEL_WIDTH 4
#define OFFSET_WIDTH 18
#define UNRESOLVED_DSO_WIDTH 16

char place__level(u8 cpumode)
{
	static const char levels[] = "Hk.HguHH";

	return levels[cpumode & PERF_RECORD_MISC_CPUMODE_MASK];
}

void place__print_level(char level, struct text *out)
{
	text__append(out, (char[]){ '[', level, ']', ' ' }, LEVEL_WIDTH);
}

void place__print_hex(u64 address, int digits, struct text *out)
{
	if (address)
		text__string(out, "0x");
	text__hex_zeros(out, address, digits);
}

void place__print_symbol(struct dso *dso, const struct symbol *symbol, u64 address,
			 struct text *out)
{
	text__string(out, symbol__name(dso, symbol));
	if (!symbol->is_variable)
		return;
	text__string(out, address < symbol->start ? "-0x" : "+0x");
	text__hex(out, address < symbol->start ? symbol->start - address : address - symbol->start,
		  0);
}

int place__name_width(const char *name)
{
	struct text escaped = { 0 };
	size_t length = 0;

	while (name[length] >= ' ' && name[length] <= '~')
		length++;
	if (!name[length])
		return length;
	text__name(&escaped, name, 0);
	length = escaped.length;
	text__free(&escaped);
	return length;
}

static const char *dso_name(const struct field_use *use, u64 part)
{
	const struct dso *dso = (const struct dso *)part;

	return use->options.verbose ? dso->path : dso->name;
}

static int compare_dsos(const struct field_use *use, u64 a, u64 b)
{
	if (a == b || !a || !b)
		return !a - !b;
	return strcmp(dso_name(use, a), dso_name(use, b));
}

void dso_value__extract(const struct batch *batch, struct place_columns place,
			struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, place.mapping, i);

		values->part[0][i] = mapping ? (u64)mapping->dso : 0;
		values->part[1][i] = batch->column[place.symbol][i] != 0;
	}
}

void dso_value__print(const struct field_use *use, const struct field_value *value,
		      struct text *out)
{
	text__string(out, value->part[0] ? dso_name(use, value->part[0]) : "[unknown]");
}

int dso_value__compare(const struct field_use *use, const struct field_value *a,
		       const struct field_value *b)
{
	return compare_dsos(use, a->part[0], b->part[0]);
}

int dso_value__compare_reversed(const struct field_use *use, const struct field_value *a,
				const struct field_value *b)
{
	return dso_value__compare(use, b, a);
}

int dso_value__width(const struct field_use *use, const struct field_value *value)
{
	int width = value->part[0] ? place__name_width(dso_name(use, value->part[0])) : 0;

	if (value->part[1] || use->options.narrow_dsos)
		return width;
	return max_u64(width, UNRESOLVED_DSO_WIDTH);
}

void function_value__extract(const struct batch *batch, struct place_columns place,
			     struct field_values *values)
{
	size_t count = batch->count;

	field__copy_column(values->part[FUNCTION_SYMBOL], batch, place.symbol);
	field__copy_column(values->part[FUNCTION_CPUMODE], batch, COL_CPUMODE);
	for (size_t i = 0; i < count; i++) {
		const struct mapping *mapping = batch__mapping(batch, place.mapping, i);

		values->part[FUNCTION_DSO_OR_ADDRESS][i] =
			batch->column[place.symbol][i]
				? (u64)mapping->dso
				: place__dso_address(mapping, batch->column[place.address][i]);
	}
}

static const struct symbol *function_symbol(const struct field_value *value)
{
	return (const struct symbol *)value->part[FUNCTION_SYMBOL];
}

static const char *function_name(const struct field_value *value)
{
	return symbol__name((struct dso *)value->part[FUNCTION_DSO_OR_ADDRESS],
			    function_symbol(value));
}

bool function_value__is_named(const struct field_value *value)
{
	return function_symbol(value);
}

bool function_value__may_cut(const struct field_value *value)
{
	return function_symbol(value) && !function_symbol(value)->is_inlined;
}

void function_value__print(UNUSED const struct field_use *use, const struct field_value *value,
			   struct text *out)
{
	place__print_level(place__level(value->part[FUNCTION_CPUMODE]), out);
	if (function_symbol(value))
		text__string(out, function_name(value));
	else
		place__print_hex(value->part[FUNCTION_DSO_OR_ADDRESS], 16, out);
	if (function_symbol(value) && function_symbol(value)->is_inlined)
		text__string(out, INLINED_MARK);
}

/* An inlined function has the extent of its holder. */
static int compare_symbols(const struct symbol *a, const struct symbol *b)
{
	if (a->start != b->start || a->size != b->size)
		return compare_u64(a->start, b->start) ?: compare_u64(a->size, b->size);
	if (!a->is_inlined || !b->is_inlined)
		return a->is_inlined - b->is_inlined;
	return strcmp(a->raw_name, b->raw_name);
}

int function_value__compare(const struct field_use *use, const struct field_value *a,
			    const struct field_value *b)
{
	const struct symbol *first = function_symbol(a), *second = function_symbol(b);
	u64 a_place = a->part[FUNCTION_DSO_OR_ADDRESS], b_place = b->part[FUNCTION_DSO_OR_ADDRESS];

	if (!first && !second)
		return compare_u64(a_place ^ BIT(63), b_place ^ BIT(63));
	if (!first || !second)
		return first ? -1 : 1;
	return compare_dsos(use, a_place, b_place) ?: compare_symbols(first, second);
}

int function_value__order(UNUSED const struct field_use *use, const struct field_value *a,
			  const struct field_value *b)
{
	if (!function_symbol(a) || !function_symbol(b))
		return !function_symbol(a) - !function_symbol(b);
	return strcmp(function_name(a), function_name(b));
}

int function_value__width(UNUSED const struct field_use *use, const struct field_value *value)
{
	if (!function_symbol(value))
		return UNRESOLVED_WIDTH;
	return LEVEL_WIDTH + place__name_width(function_name(value));
}

void spot_value__extract(const struct batch *batch, struct place_columns place,
			 struct field_values *values)
{
	field__copy_column(values->part[SPOT_ADDRESS], batch, place.address);
	field__copy_column(values->part[SPOT_MAPPING], batch, place.mapping);
	field__copy_column(values->part[SPOT_SYMBOL], batch, place.symbol);
	field__copy_column(values->part[SPOT_CPUMODE], batch, COL_CPUMODE);
}

void spot_value__print(const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	const struct mapping *mapping = (const struct mapping *)value->part[SPOT_MAPPING];
	const struct symbol *symbol = (const struct symbol *)value->part[SPOT_SYMBOL];
	u64 address = value->part[SPOT_ADDRESS];

	if (!address && use->timer_sampled) {
		text__string(out, "N/A");
		return;
	}
	place__print_level(place__level(value->part[SPOT_CPUMODE]), out);
	if (symbol)
		place__print_symbol(mapping->dso, symbol, mapping__dso_address(mapping, address),
				    out);
	else
		place__print_hex(address, 16, out);
}

int spot_value__width(UNUSED const struct field_use *use, const struct field_value *value)
{
	const struct mapping *mapping = (const struct mapping *)value->part[SPOT_MAPPING];
	const struct symbol *symbol = (const struct symbol *)value->part[SPOT_SYMBOL];

	if (!symbol)
		return UNRESOLVED_WIDTH;
	return LEVEL_WIDTH + place__name_width(symbol__name(mapping->dso, symbol)) + OFFSET_WIDTH;
}
