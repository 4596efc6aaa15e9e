// SPDX-License-Identifier: GPL-2.0
#include "util/ui/report-table.h"

#include "util/pipeline/ordered-output.h"
#include "util/ui/report-graph.h"

#define LEVEL_INDENT 3
#define ROWS_PER_PIECE 256
#define GRAPHS_PER_PIECE 16

static const char *gap(const struct report_cells *cells)
{
	return cells->style->separator ?: "  ";
}

static bool has_hierarchy(const struct report_cells *cells)
{
	return cells->report->options->hierarchy && cells->report->plan.nr_levels;
}

/* The room that the deepest level's indentation takes. */
static int full_indent(const struct report_cells *cells)
{
	return cells->style->separator ? 0 : (cells->report->plan.nr_levels - 1) * LEVEL_INDENT;
}

static bool is_at_level(const struct cell_column *column, unsigned int level)
{
	return column->plan->level == level;
}

enum header_line {
	TITLES,
	NAMES,
	DOTS
};

static void print_flat_header_line(const struct report_cells *cells, const struct view *view,
				   enum header_line line, struct text *out)
{
	const char *before = "# ";

	vec__each(column, &cells->columns) {
		if (column->plan->elided)
			continue;
		text__string(out, before);
		if (line == DOTS)
			text__repeat(out, '.', column->width);
		else
			report_cells__header(cells, column, view, line == NAMES, out);
		before = gap(cells);
	}
	text__string(out, line == DOTS ? "\n#\n" : "\n");
}

static bool has_breakdown(const struct report_cells *cells)
{
	vec__each(column, &cells->columns)
		if (column->plan->kind == COLUMN_BREAKDOWN)
			return true;
	return false;
}

/* Appends "Command / Symbol", and returns how far the widest level reaches. */
static size_t print_level_names(const struct report_cells *cells, struct text *out)
{
	size_t start = out->length, reach = 0;

	for (unsigned int level = 1; level <= cells->report->plan.nr_levels; level++) {
		size_t width = (level - 1) * LEVEL_INDENT;
		const char *joint = "";

		text__string(out, level > 1 ? " / " : "");
		vec__each(column, &cells->columns) {
			const char *header = column->plan->header;

			if (!is_at_level(column, level))
				continue;
			text__printf(out, "%s%s", joint, header + strspn(header, " "));
			width += strlen(joint) + column->width;
			joint = "+";
		}
		reach = max_u64(reach, width);
	}
	return max_u64(reach, out->length - start);
}

static void print_quantity_headers(const struct report_cells *cells, const struct view *view,
				   enum header_line line, struct text *out)
{
	text__string(out, "# ");
	text__repeat(out, ' ', full_indent(cells));
	vec__each(column, &cells->columns) {
		if (is_at_level(column, 0)) {
			report_cells__header(cells, column, view, line == NAMES, out);
			text__string(out, gap(cells));
		}
	}
}

static void print_hierarchy_header(const struct report_cells *cells, const struct view *view,
				   struct text *out)
{
	const char *joint = "";
	size_t reach;

	if (has_breakdown(cells)) {
		print_quantity_headers(cells, view, TITLES, out);
		text__char(out, '\n');
	}
	print_quantity_headers(cells, view, NAMES, out);
	reach = print_level_names(cells, out);
	text__string(out, "\n# ");
	text__repeat(out, '.', full_indent(cells));
	vec__each(column, &cells->columns) {
		if (is_at_level(column, 0)) {
			text__string(out, joint);
			text__repeat(out, '.', column->width);
			joint = cells->style->separator ?: "..";
		}
	}
	text__string(out, gap(cells));
	text__repeat(out, '.', reach);
	text__string(out, "\n#\n");
}

void report_table__print_header(const struct report_cells *cells, const struct report_views *views,
				struct text *out)
{
	if (has_hierarchy(cells)) {
		print_hierarchy_header(cells, views->levels[0], out);
		return;
	}
	if (has_breakdown(cells))
		print_flat_header_line(cells, views->levels[0], TITLES, out);
	print_flat_header_line(cells, views->levels[0], NAMES, out);
	if (!cells->style->separator)
		print_flat_header_line(cells, views->levels[0], DOTS, out);
}

/* A row of a hierarchy. */
struct entry {
	u32 row;
	u8 depth;
	bool children_hidden;
};

struct table_writer {
	const struct report_cells *cells;
	const struct report_views *views;
	cell_columns_t leading;	   /* the columns that every row has */
	VEC(struct entry) entries; /* only for a hierarchy */
	size_t count;
	size_t rows_per_piece;
	struct ordered_output *output;
};

/* Returns whether any of the rows is shown. */
static bool list_entries(struct table_writer *writer, unsigned int depth, size_t first, size_t end)
{
	const struct report_views *views = writer->views;
	size_t count_before = writer->entries.count;

	for (size_t row = first; row < end; row++) {
		const struct view *below;
		size_t at = writer->entries.count;

		if (!report__reaches_limit(writer->cells->report, views->levels[depth], row))
			continue;
		vec__push(&writer->entries, (struct entry){ .row = row, .depth = depth });
		if (depth + 1 == views->nr_levels)
			continue;
		below = views->levels[depth + 1];
		if (!list_entries(writer, depth + 1, view__first_child(below, row),
				  view__first_child(below, row + 1)))
			writer->entries.at[at].children_hidden = true;
	}
	return writer->entries.count > count_before;
}

static void print_flat_row(const struct table_writer *writer, size_t row, struct text *out)
{
	const struct view *view = writer->views->levels[0];

	view__prefetch_after(view, row);
	if (!report__reaches_limit(writer->cells->report, view, row))
		return;
	report_cells__append_all(writer->cells, &writer->leading, view, row, true, out);
	text__char(out, '\n');
	if (writer->views->stacks)
		report_graph__print(writer->cells, writer->views, row, out);
}

static void drop_leading_spaces(struct text *out, size_t start)
{
	size_t spaces = strspn(text__cstring(out) + start, " ");

	out->length -= spaces;
	memmove(out->data + start, out->data + start + spaces, out->length - start);
}

static void print_no_entry(const struct table_writer *writer, unsigned int depth, struct text *out)
{
	const struct report_cells *cells = writer->cells;

	if (!cells->style->separator)
		text__repeat(out, ' ', full_indent(cells) + (depth + 1) * LEVEL_INDENT);
	vec__each(column, &writer->leading)
		text__repeat(out, ' ', (*column)->width + 2);
	text__printf(out, "  no entry >= %.2f%%\n", (float)cells->report->options->percent_limit);
}

static void print_entry(const struct table_writer *writer, const struct entry *entry,
			struct text *out)
{
	const struct report_cells *cells = writer->cells;
	const struct report_views *views = writer->views;
	const struct view *view = views->levels[entry->depth];

	text__repeat(out, ' ', entry->depth * LEVEL_INDENT);
	report_cells__append_all(cells, &writer->leading, view, entry->row, false, out);
	text__repeat(out, ' ', full_indent(cells));
	vec__each(column, &cells->columns) {
		size_t start = out->length + strlen(gap(cells));

		if (!is_at_level(column, entry->depth + 1))
			continue;
		text__string(out, gap(cells));
		report_cells__append(cells, column, view, entry->row, false, out);
		drop_leading_spaces(out, start);
	}
	text__char(out, '\n');
	if (entry->children_hidden)
		print_no_entry(writer, entry->depth, out);
	if (views->stacks && entry->depth + 1U == views->nr_levels)
		report_graph__print(cells, views, entry->row, out);
}

static void write_piece(void *context, size_t piece, UNUSED unsigned int worker)
{
	const struct table_writer *writer = context;
	size_t end = min_u64((piece + 1) * writer->rows_per_piece, writer->count);
	struct text *out = ordered_output__begin(writer->output, piece);

	if (!out)
		return;
	for (size_t i = piece * writer->rows_per_piece; i < end; i++) {
		if (writer->entries.count)
			print_entry(writer, &writer->entries.at[i], out);
		else
			print_flat_row(writer, i, out);
	}
	ordered_output__end(writer->output, piece);
}

int report_table__write_rows(const struct report_cells *cells, const struct report_views *views,
			     int fd, struct error *err)
{
	struct pool *pool = session__pool(cells->report->session);
	struct table_writer writer = {
		.cells = cells,
		.views = views,
		.count = views->levels[0]->count,
		.rows_per_piece = views->stacks ? GRAPHS_PER_PIECE : ROWS_PER_PIECE,
		.output = ordered_output__new(fd, pool__workers(pool)),
	};
	int status;

	vec__each(column, &cells->columns)
		if (has_hierarchy(cells) ? is_at_level(column, 0) : !column->plan->elided)
			vec__push(&writer.leading, column);
	if (has_hierarchy(cells)) {
		list_entries(&writer, 0, 0, writer.count);
		writer.count = writer.entries.count;
	}
	pool__run(pool, (writer.count + writer.rows_per_piece - 1) / writer.rows_per_piece,
		  write_piece, &writer);
	status = ordered_output__settle(writer.output, err);
	ordered_output__free(writer.output);
	vec__free(&writer.leading);
	vec__free(&writer.entries);
	return status;
}
