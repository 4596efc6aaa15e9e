// SPDX-License-Identifier: GPL-2.0
/*
 * The weights of a sample. As in perf, the "local" field of each shows it as sampled, and the other
 * groups by the same number but shows the row's total.
 */
#include "util/sample/field.h"

static void print_weight(const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	if (use->timer_sampled)
		text__string(out, "N/A");
	else
		text__unsigned(out, value->part[0], 0);
}

static const char *local_ins_lat_header(enum arch arch)
{
	return arch == ARCH_PPC64 ? "Finish Cyc" : NULL;
}

static const char *ins_lat_header(enum arch arch)
{
	return arch == ARCH_PPC64 ? "Global Finish_cyc" : NULL;
}

static const char *local_p_stage_header(enum arch arch)
{
	if (arch == ARCH_X86_64 || arch == ARCH_I386)
		return "Local Retire Latency";
	return arch == ARCH_PPC64 ? "Dispatch Cyc" : NULL;
}

static const char *p_stage_header(enum arch arch)
{
	if (arch == ARCH_X86_64 || arch == ARCH_I386)
		return "Retire Latency";
	return arch == ARCH_PPC64 ? "Global Dispatch_cyc" : NULL;
}

#define WEIGHT_FIELD(key, title, column, extra_flags, header_hook)                  \
	{                                                                           \
		.name = (key), .header = (title), .kind = FIELD_NUMBER,             \
		.width = (column) == COL_WEIGHT ? 12 : 13,                          \
		.flags = FIELD_DESCENDING | FIELD_FIXED_WIDTH | (extra_flags),      \
		.needs = BIT(column), .bits = { (column) == COL_WEIGHT ? 64 : 16 }, \
		.extract = field__extract_needs, .print = print_weight,             \
		.header_for = (header_hook),                                        \
	}

static const struct field fields[] = {
	WEIGHT_FIELD("local_weight", "Local Weight", COL_WEIGHT, 0, NULL),
	WEIGHT_FIELD("weight", "Weight", COL_WEIGHT, FIELD_TOTALLED, NULL),
	WEIGHT_FIELD("local_ins_lat", "Local INSTR Latency", COL_WEIGHT2, 0, local_ins_lat_header),
	WEIGHT_FIELD("ins_lat", "INSTR Latency", COL_WEIGHT2, FIELD_TOTALLED, ins_lat_header),
	WEIGHT_FIELD("local_p_stage_cyc", "Local Pipeline Stage Cycle", COL_WEIGHT3, 0,
		     local_p_stage_header),
	WEIGHT_FIELD("p_stage_cyc", "Pipeline Stage Cycle", COL_WEIGHT3, FIELD_TOTALLED,
		     p_stage_header),
	WEIGHT_FIELD("local_retire_lat", "Local Pipeline Stage Cycle", COL_WEIGHT3, 0, NULL),
	WEIGHT_FIELD("retire_lat", "Pipeline Stage Cycle", COL_WEIGHT3, FIELD_TOTALLED, NULL),
};

const struct field_set cost_fields = { fields, ARRAY_SIZE(fields) };
