// SPDX-License-Identifier: GPL-2.0
#include "util/ui/report-text.h"

#include "util/ui/report-table.h"

static void print_filtered_values(const struct report *report, struct text *out)
{
	vec__each(column, &report->plan.columns) {
		if (!column->only)
			continue;
		text__printf(out, "# %s: ", column->name);
		text__name(out, column->only, 0);
		text__char(out, '\n');
	}
}

static void print_caveats(const struct report *report, struct text *out)
{
	const struct losses *losses = &report->recording->losses;
	char *damage = losses__describe_damage(losses,
					       reader__shortfall(session__reader(report->session)));
	strings_t lines = { 0 };

	text__printf(out, "#\n# Total Lost Samples: %lu\n",
		     losses->samples - losses->filtered_samples);
	losses__describe(losses, &lines);
	if (damage)
		vec__push(&lines, damage);
	vec__each(line, &lines)
		text__printf(out, "# Note: %s\n", *line);
	strings__free(&lines);
	if (report->nr_without_address)
		text__printf(out,
			     "# Note: %lu SIMD operations access no memory, and are left out\n",
			     report->nr_without_address);
	timer_classes__describe(&report->timer_classes, out);
	text__string(out, "#\n");
}

static u64 whole_of_lanes(const struct report *report, const struct view *view, u32 measure)
{
	u64 whole = 0;

	for (u32 lane = 0; lane < view->nr_lanes; lane++)
		whole += report__whole(report, view, (struct sum_id){ measure, 0, lane });
	return whole;
}

static void print_short_count(u64 count, struct text *out)
{
	const char *unit = " KMG";
	double scaled = count;

	for (; scaled > 1000 && unit[1]; unit++)
		scaled /= 1000;
	text__printf(out, "%lu%c", (u64)scaled, *unit);
}

static void print_event_names(const struct report *report, const struct report_section *section,
			      struct text *out)
{
	bool named = section->grouped && !section->forced;

	text__string(out,
		     section->grouped || section->leader->nr_members > 1 ? "events '" : "event '");
	if (named) {
		text__name(out, section->leader->group_name ?: "anon group", 0);
		text__string(out, " { ");
	}
	vec__each(event, &section->events) {
		text__string(out, event == section->events.at ? "" : ", ");
		text__name(out, report->recording->events->all.at[*event]->name, 0);
	}
	text__string(out, named ? " }'" : "'");
}

static void print_summary(const struct report *report, const struct report_section *section,
			  const struct view *view, const char *time_filter, struct text *out)
{
	const struct report_options *options = report->options;
	u64 overhead = whole_of_lanes(report, view, report->plan.overhead);

	text__string(out, "# Samples: ");
	print_short_count(whole_of_lanes(report, view, report->plan.recorded_samples), out);
	text__string(out, " of ");
	print_event_names(report, section, out);
	if (time_filter)
		text__printf(out, " (time slices: %s)", time_filter);

	if (!options->mem_mode)
		text__printf(out, "\n# Event count (approx.): %lu", overhead);
	else if (env__is_timer_sampled(report->recording->env))
		text__string(out, "\n# Total weight : N/A");
	else
		text__printf(out, "\n# Total weight : %lu", overhead);
	if (options->mem_mode && report->plan.sort_order[0] &&
	    (options->sort || !options->fields || options->phys_addr || options->data_page_size))
		text__printf(out, "\n# Sort order   : %s", report->plan.sort_order);
	text__char(out, '\n');
	if (report->plan.names_objects)
		unnamed_objects__describe(&report->plan.unnamed, report->rows, section->events.at,
					  section->events.count, out);
	text__string(out, "#\n");
}

int report_text__write(const struct report *report, const struct report_style *style,
		       const char *time_filter, int fd, struct error *err)
{
	struct report_cells cells;
	struct text text = { 0 };
	int status = 0;

	report_cells__init(&cells, report, style);
	print_filtered_values(report, &text);
	if (!style->quiet)
		print_caveats(report, &text);
	for (size_t i = 0; !status && i < report->sections.count; i++) {
		struct report_views views;

		report_views__init(&views, report, &report->sections.at[i]);
		report_cells__fit(&cells, views.levels[views.nr_levels - 1]);
		if (!style->quiet) {
			print_summary(report, &report->sections.at[i], views.levels[0], time_filter,
				      &text);
			report_table__print_header(&cells, &views, &text);
		}
		status = text__flush(&text, fd, err)
				 ?: report_table__write_rows(&cells, &views, fd, err);
		text__string(&text, "\n\n");
		report_views__free(&views);
	}
	/* These two lines stand around a tip in perf. */
	if (!style->quiet)
		text__string(&text, "#\n#\n");
	status = status ?: text__flush(&text, fd, err);
	text__free(&text);
	report_cells__free(&cells);
	return status;
}
