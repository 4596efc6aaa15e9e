// SPDX-License-Identifier: GPL-2.0
#include "util/ui/diff.h"
#include "util/ui/export-field.h"
#include "util/ui/export-tables.h"

struct subject {
	const struct diff *diff;
	const struct diff_row *row;
	bool is_level;
};

static void print_host(const void *subject, u32 side, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, s->diff->inputs[side].host);
}

static void print_build_id(const void *subject, u32 side, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, s->row->side[side].build_id ?: "");
}

static void print_name(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;
	size_t start = out->length;

	text__string(out, s->row->name);
	if (s->is_level)
		export__drop_unmeasured(out, start);
}

static void print_unit(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, cost_model__unit(&s->diff->model));
}

/* No samples cost nothing, but the cost of samples without a latency is not known. */
static bool is_known(const struct diff_amount *amount)
{
	return amount->nr_measured || !amount->nr_samples;
}

static void print_cost(const void *subject, u32 side, struct text *out)
{
	const struct subject *s = subject;

	if (is_known(&s->row->side[side]))
		text__unsigned(out, s->row->side[side].cost, 0);
}

static void print_samples(const void *subject, u32 side, struct text *out)
{
	const struct subject *s = subject;

	text__unsigned(out, s->row->side[side].nr_samples, 0);
}

static void print_change(const void *subject, u32 in_percent, struct text *out)
{
	const struct diff_row *row = ((const struct subject *)subject)->row;
	const struct diff_amount *before = &row->side[DIFF_BEFORE], *after = &row->side[DIFF_AFTER];

	if (!is_known(before) || !is_known(after))
		return;
	if (!in_percent)
		text__signed(out, after->cost - before->cost, 0);
	else if (before->cost)
		export__fraction(out, diff_row__percent(row));
}

/* The total comes before the tables of enum diff_table. */
#define TABLE(table) (1 + (table))
#define ALL (BIT(TABLE(NR_DIFF_TABLES)) - 1)

static const struct export_cell cells[] = {
	{ "host_before", ALL, FIELD_TEXT, print_host, DIFF_BEFORE },
	{ "host_after", ALL, FIELD_TEXT, print_host, DIFF_AFTER },
	{ "build_id_before", ALL, FIELD_TEXT, print_build_id, DIFF_BEFORE },
	{ "build_id_after", ALL, FIELD_TEXT, print_build_id, DIFF_AFTER },
	{ "symbol", BIT(TABLE(DIFF_FUNCTIONS)), FIELD_TEXT, print_name, 0 },
	{ "object", BIT(TABLE(DIFF_OBJECTS)), FIELD_TEXT, print_name, 0 },
	{ "mem", BIT(TABLE(DIFF_LEVELS)), FIELD_TEXT, print_name, 0 },
	{ "unit", ALL, FIELD_TEXT, print_unit, 0 },
	{ "cost_before", ALL, FIELD_NUMBER, print_cost, DIFF_BEFORE },
	{ "cost_after", ALL, FIELD_NUMBER, print_cost, DIFF_AFTER },
	{ "change", ALL, FIELD_NUMBER, print_change, false },
	{ "change_percent", ALL, FIELD_NUMBER, print_change, true },
	{ "sample_before", ALL, FIELD_NUMBER, print_samples, DIFF_BEFORE },
	{ "sample_after", ALL, FIELD_NUMBER, print_samples, DIFF_AFTER },
};

int diff__export(const struct diff *diff, u64 most_rows, enum export_format format, int fd,
		 struct error *err)
{
	static const char *const names[] = { "total", "functions", "objects", "levels" };
	static const struct export_schema schema = { "memperf-diff", names, ARRAY_SIZE(names),
						     cells, ARRAY_SIZE(cells) };
	struct export_tables out = export_tables__begin(&schema, format, fd, err);

	export_tables__row(&out, 0, &(struct subject){ diff, &diff->total, false });
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++)
		for (size_t i = 0; i < min_u64(diff->tables[table].count, most_rows); i++)
			export_tables__row(&out, TABLE(table),
					   &(struct subject){ diff, &diff->tables[table].at[i],
							      table == DIFF_LEVELS });
	return export_tables__end(&out);
}
