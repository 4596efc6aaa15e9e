// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "util/ui/diff.h"

#define COST_WIDTH 10

/* Three digits and a unit. */
static void print_cost(const struct diff *diff, double cost, bool signs, struct text *out)
{
	static const char *const of_time[] = { " ns", " us", " ms", " s", NULL };
	static const char *const of_cycles[] = { "", " k", " M", " G", " T", " P", " E", NULL };
	const char *const *unit = diff->model.is_time ? of_time : of_cycles;
	size_t start = out->length;
	int decimals = 0;

	for (; fabs(cost) >= 999.5 && unit[1]; unit++) {
		cost /= 1000;
		decimals = (fabs(cost) < 99.95) + (fabs(cost) < 9.995);
	}
	text__printf(out, "%s%.*f%s", signs && cost > 0 ? "+" : "", decimals, cost,
		     cost ? *unit : "");
	text__pad_from(out, start, COST_WIDTH);
}

static void print_row(const struct diff *diff, const struct diff_row *row, struct text *out)
{
	u64 before = row->side[DIFF_BEFORE].cost, after = row->side[DIFF_AFTER].cost;

	print_cost(diff, before, false, out);
	print_cost(diff, after, false, out);
	print_cost(diff, diff_row__change(row), true, out);
	if (before && after)
		text__printf(out, " %+*.1f%%", COST_WIDTH - 2, diff_row__percent(row));
	else
		text__name(out, before ? "gone" : "new", COST_WIDTH);
	text__string(out, "  ");
	text__name(out, row->name, 0);
	text__char(out, '\n');
}

static void print_heading(const char *title, struct text *out)
{
	text__printf(out, "\n#%*s%*s%*s%*s  %s\n", COST_WIDTH - 1, "Before", COST_WIDTH, "After",
		     COST_WIDTH, "Change", COST_WIDTH, "", title);
}

static void print_table(const struct diff *diff, enum diff_table table, u64 most_rows,
			struct text *out)
{
	static const char *const titles[NR_DIFF_TABLES] = { "Function", "Object", "Level" };
	struct diff_row rest = { 0 };
	size_t count = 0;
	char *name;

	vec__each(row, &diff->tables[table]) {
		if (!row->side[DIFF_BEFORE].cost && !row->side[DIFF_AFTER].cost)
			continue;
		if (!count)
			print_heading(titles[table], out);
		if (count++ < most_rows) {
			print_row(diff, row, out);
			continue;
		}
		for (size_t side = 0; side < NR_DIFF_SIDES; side++)
			diff_amount__add(&rest.side[side], &row->side[side]);
	}
	if (count <= most_rows)
		return;
	rest.name = name = must_asprintf("(%zu more)", count - most_rows);
	print_row(diff, &rest, out);
	free(name);
}

static void print_input(const struct diff *diff, enum diff_side side, struct text *out)
{
	const struct diff_amount *total = &diff->total.side[side];

	text__string(out, side == DIFF_BEFORE ? "# Before: " : "# After : ");
	text__name(out, diff->inputs[side].path, 0);
	text__printf(out, ", %lu sample%s", total->nr_samples, total->nr_samples == 1 ? "" : "s");
	if (total->nr_measured < total->nr_samples)
		text__printf(out, ", of which %lu without a latency and left out",
			     total->nr_samples - total->nr_measured);
	text__char(out, '\n');
	vec__each(line, &diff->inputs[side].losses)
		text__printf(out, "#         %s\n", *line);
}

void diff__print(const struct diff *diff, u64 most_rows, struct text *out)
{
	struct diff_row total = diff->total;

	print_input(diff, DIFF_BEFORE, out);
	print_input(diff, DIFF_AFTER, out);
	text__string(out, diff->model.is_time ? "# Cost  : time, as the timer sampled it\n"
					      : "# Cost  : period times latency, in cycles\n");
	total.name = "Total";
	print_heading("All samples", out);
	print_row(diff, &total, out);
	for (size_t table = 0; table < NR_DIFF_TABLES; table++)
		print_table(diff, table, most_rows, out);
}
