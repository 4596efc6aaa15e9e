// SPDX-License-Identifier: GPL-2.0
#include "util/sample/origin-fields.h"

static void extract_host(const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] = (u64)(use->recording->env->hostname ?: "");
}

static void extract_binary(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, COL_CODE_MAP, i);

		values->part[0][i] = mapping && mapping->dso->build_id.size ? (u64)mapping->dso : 0;
	}
}

void dso__print_build_id(const struct dso *dso, struct text *out)
{
	if (dso)
		text__string(out, build_id__text(&dso->build_id).hex);
}

static void print_build_id(UNUSED const struct field_use *use, const struct field_value *value,
			   struct text *out)
{
	dso__print_build_id((const struct dso *)value->part[0], out);
}

static int compare_build_ids(UNUSED const struct field_use *use, const struct field_value *a,
			     const struct field_value *b)
{
	const struct dso *first = (const struct dso *)a->part[0];
	const struct dso *second = (const struct dso *)b->part[0];

	if (!first || !second)
		return !first - !second;
	return memcmp(first->build_id.bytes, second->build_id.bytes, BUILD_ID_MAX_SIZE);
}

static const struct field fields[] = {
	{
		.name = "host",
		.header = "Host",
		.bits = { 64 },
		.extract = extract_host,
		.print = field__print_string,
		.compare = field__compare_strings,
	},
	{
		.name = "build_id",
		.header = "Build ID",
		.needs = BIT(COL_CODE_MAP),
		.bits = { 64 },
		.extract = extract_binary,
		.print = print_build_id,
		.compare = compare_build_ids,
	},
};

const struct field_set origin_fields = { fields, ARRAY_SIZE(fields) };
