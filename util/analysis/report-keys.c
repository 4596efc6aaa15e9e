// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/report-keys.h"

#include <strings.h>

#include "util/pipeline/field-table.h"

#define IN_MODE(mode) COLUMN_PERCENT, BASE_OVERHEAD, &by_cpumode, PERF_RECORD_MISC_##mode

/* In perf's order, which settles what a short word means. */
static const struct quantity quantities[] = {
	{ "overhead", "Overhead", COLUMN_PERCENT, BASE_OVERHEAD, NULL, 0 },
	{ "latency", "Latency", COLUMN_PERCENT, BASE_LATENCY, NULL, 0 },
	{ "overhead_sys", "sys", IN_MODE(KERNEL) },
	{ "overhead_us", "usr", IN_MODE(USER) },
	{ "overhead_guest_sys", "guest sys", IN_MODE(GUEST_KERNEL) },
	{ "overhead_guest_us", "guest usr", IN_MODE(GUEST_USER) },
	{ "overhead_children", "Children", COLUMN_PERCENT, BASE_WITH_CHILDREN, NULL, 0 },
	{ "latency_children", "Latency", COLUMN_PERCENT, BASE_LATENCY_WITH_CHILDREN, NULL, 0 },
	{ "sample", "Samples", COLUMN_SUM, BASE_SAMPLES, NULL, 0 },
	{ "period", "Period", COLUMN_SUM, BASE_OVERHEAD, NULL, 0 },
	{ "weight1", "Weight1", COLUMN_AVERAGE, BASE_WEIGHT1, NULL, 0 },
	{ "weight2", "Weight2", COLUMN_AVERAGE, BASE_WEIGHT2, NULL, 0 },
	{ "weight3", "Weight3", COLUMN_AVERAGE, BASE_WEIGHT3, NULL, 0 },
	{ "ins_lat", "Weight2", COLUMN_AVERAGE, BASE_WEIGHT2, NULL, 0 },
	{ "retire_lat", "Weight3", COLUMN_AVERAGE, BASE_WEIGHT3, NULL, 0 },
	{ "p_stage_cyc", "Weight3", COLUMN_AVERAGE, BASE_WEIGHT3, NULL, 0 },
	{ "op", "Mem Op", COLUMN_BREAKDOWN, BASE_OVERHEAD, &by_op, 0 },
	{ "cache", "Cache", COLUMN_BREAKDOWN, BASE_OVERHEAD, &by_cache, 0 },
	{ "memory", "Memory", COLUMN_BREAKDOWN, BASE_OVERHEAD, &by_memory, 0 },
	{ "snoop", "Snoop", COLUMN_BREAKDOWN, BASE_OVERHEAD, &by_snoop, 0 },
	{ "dtlb", "D-TLB", COLUMN_BREAKDOWN, BASE_OVERHEAD, &by_dtlb, 0 },
};

static const char lacking[] = "comm_nodigit parent cgroup_id "
			      "ipc_null ipc_lbr srcline_from srcline_to addr_from "
			      "addr_to callchain_branch_predicted callchain_branch_abort "
			      "callchain_branch_cycles trace_fields";

const struct quantity *quantity__at(size_t index)
{
	return index < ARRAY_SIZE(quantities) ? &quantities[index] : NULL;
}

static const struct quantity *match_quantity(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		if (!strncasecmp(quantities[i].name, word, strlen(word)))
			return &quantities[i];
	return NULL;
}

static int reject_key(const char *word, bool for_sorting, struct error *err)
{
	const char *option = for_sorting ? "--sort" : "--fields";
	struct suggestion suggestion = { .typed = word };
	strings_t lacking_keys = { 0 };
	bool is_lacking;

	strings__split(&lacking_keys, lacking, " ");
	is_lacking = strings__contain(&lacking_keys, word);
	strings__free(&lacking_keys);
	if (is_lacking)
		return error__usage(err, "memperf lacks perf's %s key '%s'", option, word);

	error__usage(err, "unknown %s key '%s'", option, word);
	field_table__suggest(&suggestion);
	suggestion__consider(&suggestion, "sym");
	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		suggestion__consider(&suggestion, quantities[i].name);
	return suggestion__advise(&suggestion, "", err);
}

int report_key__parse(struct report_key *key, const char *word, bool for_sorting, struct error *err)
{
	const struct quantity *quantity = match_quantity(word);
	const struct field *field = field_table__match(word);

	if (!field && !quantity)
		return reject_key(word, for_sorting, err);
	/* `op` begins the name of a field too. */
	if (for_sorting && quantity && !strcasecmp(quantity->name, word))
		field = field_table__find(word);
	if (field && (for_sorting || !quantity))
		*key = (struct report_key){ .field = field };
	else
		*key = (struct report_key){ .quantity = quantity };
	return 0;
}
