// SPDX-License-Identifier: GPL-2.0
/* The fields of a branch stack's entry, whose source is in the data columns of a made sample. */
#include "util/data/branch.h"
#include "util/sample/field-place.h"

/* An unresolved end is told apart by its address in memory, but shown by that in its binary. */
enum {
	END_SHOWN = FUNCTION_CPUMODE + 1
};

enum branch_field {
	DSO_FROM,
	DSO_TO,
	SYMBOL_FROM,
	SYMBOL_TO,
	MISPREDICT,
	ABORT,
	IN_TX,
	CYCLES
};

static enum branch_field which(const struct field_use *use)
{
	return use->field - branch_fields.fields;
}

static void extract_dso(const struct field_use *use, UNUSED unsigned int worker,
			const struct batch *batch, struct field_values *values)
{
	dso_value__extract(batch, which(use) == DSO_FROM ? DATA_PLACE : CODE_PLACE, values);
}

static void extract_end(const struct field_use *use, UNUSED unsigned int worker,
			const struct batch *batch, struct field_values *values)
{
	struct place_columns place = which(use) == SYMBOL_FROM ? DATA_PLACE : CODE_PLACE;

	function_value__extract(batch, place, values);
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, place.mapping, i);
		u64 *cpumode = &values->part[FUNCTION_CPUMODE][i];

		values->part[END_SHOWN][i] = values->part[FUNCTION_DSO_OR_ADDRESS][i];
		if (!values->part[FUNCTION_SYMBOL][i])
			values->part[FUNCTION_DSO_OR_ADDRESS][i] = batch->column[place.address][i];
		if (mapping)
			*cpumode = mapping->in_kernel ? PERF_RECORD_MISC_KERNEL
						      : PERF_RECORD_MISC_USER;
		else
			*cpumode = PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	}
}

static void print_end(const struct field_use *use, const struct field_value *value,
		      struct text *out)
{
	struct field_value shown = *value;

	shown.part[FUNCTION_DSO_OR_ADDRESS] = value->part[END_SHOWN];
	function_value__print(use, &shown, out);
}

static u64 flag_of(enum branch_field field, u64 flags)
{
	const u64 words[] = { 0, 0, flags };
	struct branch branch;

	memcpy(&branch, words, sizeof(branch));
	if (field == MISPREDICT)
		return branch.predicted ? 1 : 2 * branch.mispredicted;
	if (field == CYCLES)
		return branch.cycles;
	return field == ABORT ? branch.aborted : branch.in_transaction;
}

static void extract_flag(const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] = flag_of(which(use), batch->column[COL_BRANCH_FLAGS][i]);
}

static void print_flag(const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	static const char *const texts[][3] = {
		[MISPREDICT] = { "N/A", "N", "Y" },
		[ABORT] = { ".", "A" },
		[IN_TX] = { ".", "T" },
		[CYCLES] = { "-" },
	};

	if (which(use) == CYCLES && value->part[0])
		text__signed(out, (s16)value->part[0], 0); /* as perf does */
	else
		text__string(out, texts[which(use)][value->part[0]]);
}

#define DSO_FIELD(key, title, columns)                                                             \
	{                                                                                          \
		.name = (key), .header = (title), .flags = FIELD_OF_BRANCH, .needs = (columns),    \
		.extract = extract_dso, .compare = dso_value__compare_reversed, DSO_VALUE_MEMBERS, \
	}

#define END_FIELD(key, title, columns)                                                          \
	{                                                                                       \
		.name = (key), .header = (title), .flags = FIELD_OF_BRANCH | FIELD_RAGGED,      \
		.needs = (columns), .bits = { 64, 64, CPUMODE_BITS, 64 }, .nr_labels = 2,       \
		.extract = extract_end, .print = print_end, .compare = function_value__compare, \
		.width_of = function_value__width, .may_cut = function_value__may_cut,          \
	}

#define FLAG_FIELD(key, title)                                                                 \
	{                                                                                      \
		.name = (key), .header = (title), .flags = FIELD_OF_BRANCH | FIELD_DESCENDING, \
		.needs = BIT(COL_BRANCH_FLAGS), .bits = { 16 }, .extract = extract_flag,       \
		.print = print_flag,                                                           \
	}

static const struct field fields[] = {
	[DSO_FROM] = DSO_FIELD("dso_from", "Source Shared Object", DATA_PLACE_NEEDS),
	[DSO_TO] = DSO_FIELD("dso_to", "Target Shared Object", CODE_PLACE_NEEDS),
	[SYMBOL_FROM] = END_FIELD("symbol_from", "Source Symbol", DATA_PLACE_NEEDS),
	[SYMBOL_TO] = END_FIELD("symbol_to", "Target Symbol", CODE_PLACE_NEEDS),
	[MISPREDICT] = FLAG_FIELD("mispredict", "Branch Mispredicted"),
	[ABORT] = FLAG_FIELD("abort", "Transaction abort"),
	[IN_TX] = FLAG_FIELD("in_tx", "Branch in transaction"),
	[CYCLES] = FLAG_FIELD("cycles", "Basic Block Cycles"),
};

const struct field_set branch_fields = { fields, ARRAY_SIZE(fields) };
