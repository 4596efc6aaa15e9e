// SPDX-License-Identifier: GPL-2.0
/*
 * The tables can run to millions of rows. They are cut into pieces, which the workers turn into
 * text a few at a time, to be written in order.
 */
#include "util/ui/c2c-columns.h"

#define ENTRIES_PER_PIECE 512
#define PIECES_PER_WORKER 8
#define SHORT_SYMBOL_WIDTH 30

/* A place in a table. Row 0 is the line itself. */
struct position {
	size_t line;
	size_t row;
};

struct piece {
	struct position start;
	struct position end;
	struct text text;
};

struct printer {
	const struct c2c_tables *tables;
	struct c2c_entry model;
	struct c2c_layout layout;
	struct c2c_labels *labels;
	int (*label_widths)[NR_C2C_LABELS]; /* for each line */
	struct pool *pool;
	bool pareto;
	struct piece *pieces;
	size_t nr_pieces;
};

static void measure_line(void *context, size_t index, unsigned int worker)
{
	struct printer *printer = context;
	const struct c2c_line *line = printer->tables->lines.at[index];
	int widths[NR_C2C_LABELS] = { [C2C_LABEL_SOURCE] = strlen(C2C_SOURCE_HEADER) };

	for (size_t i = 0; i < line->nr_rows + line->nr_quiet_rows; i++) {
		struct c2c_label labels[NR_C2C_LABELS];

		c2c_labels__get(printer->labels, worker,
				i < line->nr_rows ? &line->rows[i].origin
						  : &line->quiet_rows[i - line->nr_rows],
				labels);
		for (enum c2c_label_kind kind = 0; kind < NR_C2C_LABELS; kind++)
			widths[kind] = max_u64(widths[kind], labels[kind].width);
	}
	if (!printer->model.view->full_symbols) {
		widths[C2C_LABEL_SYMBOL] = min_u64(widths[C2C_LABEL_SYMBOL], SHORT_SYMBOL_WIDTH);
		widths[C2C_LABEL_SOURCE] = min_u64(widths[C2C_LABEL_SOURCE], SHORT_SYMBOL_WIDTH);
	}
	memcpy(printer->label_widths[index], widths, sizeof(widths));
}

static void printer__advance(const struct printer *printer, struct position *position)
{
	if (!printer->pareto ||
	    position->row++ == printer->tables->lines.at[position->line]->nr_rows)
		*position = (struct position){ .line = position->line + 1 };
}

static void print_pareto_line(const struct printer *printer, const struct c2c_entry *entry,
			      struct text *out)
{
	static const char rule[] =
		"  ----------------------------------------------------------------------\n";

	if (entry->index)
		text__char(out, '\n');
	else
		c2c_columns__print_header(&printer->layout.of_pareto_rows, entry->label_widths,
					  out);
	text__string(out, rule);
	c2c_columns__print(&printer->layout.of_pareto_lines, entry, out);
	text__string(out, rule);
}

static void print_piece(void *context, size_t index, unsigned int worker)
{
	const struct printer *printer = context;
	struct piece *piece = &printer->pieces[index];
	struct c2c_entry entry = printer->model;
	struct text text = piece->text;

	for (struct position at = piece->start;
	     at.line < piece->end.line || at.row < piece->end.row; printer__advance(printer, &at)) {
		entry.index = at.line;
		entry.line = printer->tables->lines.at[at.line];
		entry.row = at.row ? &entry.line->rows[at.row - 1] : NULL;
		entry.label_widths = printer->label_widths[at.line];
		if (!printer->pareto) {
			c2c_columns__print(&printer->layout.of_lines, &entry, &text);
		} else if (!entry.row) {
			print_pareto_line(printer, &entry, &text);
		} else {
			c2c_labels__get(printer->labels, worker, &entry.row->origin, entry.labels);
			c2c_columns__print(&printer->layout.of_pareto_rows, &entry, &text);
		}
	}
	piece->text = text;
}

/* Returns the number of pieces, from `at` onwards, that are to be printed next. */
static size_t printer__cut(struct printer *printer, struct position *at)
{
	size_t count = 0, nr_lines = printer->tables->lines.count;

	for (; count < printer->nr_pieces && at->line < nr_lines; count++) {
		printer->pieces[count].start = *at;
		for (size_t i = 0; i < ENTRIES_PER_PIECE && at->line < nr_lines; i++)
			printer__advance(printer, at);
		printer->pieces[count].end = *at;
	}
	return count;
}

static int printer__write_table(struct printer *printer, int fd, struct error *err)
{
	struct text *heading = &printer->pieces[0].text;
	struct position at = { 0 };

	text__char(heading, '\n');
	c2c__print_title(heading, printer->pareto ? "      Shared Cache Line Distribution Pareto"
						  : "           Shared Data Cache Line Table");
	text__string(heading, "#\n");
	if (!printer->pareto)
		c2c_columns__print_header(&printer->layout.of_lines, NULL, heading);
	if (text__flush(heading, fd, err))
		return -1;
	for (size_t count; (count = printer__cut(printer, &at));) {
		pool__run(printer->pool, count, print_piece, printer);
		for (size_t i = 0; i < count; i++)
			if (text__flush(&printer->pieces[i].text, fd, err))
				return -1;
	}
	return 0;
}

int c2c__write_tables(int fd, const struct c2c_tables *tables, const struct c2c_view *view,
		      struct session *session, struct error *err)
{
	const struct env *env = session__recording(session)->env;
	struct printer printer = {
		.tables = tables,
		.model.view = view,
		.model.env = env,
		.model.timer_sampled = env__is_timer_sampled(env),
		.model.nr_displayed = c2c_totals__sum(&tables->totals,
						      c2c_display__counters(view->tables.display)),
		.layout = c2c_layout__new(tables, view),
		.label_widths = must_calloc(tables->lines.count, sizeof(*printer.label_widths)),
		.pool = session__pool(session),
		.nr_pieces = PIECES_PER_WORKER * pool__workers(session__pool(session)),
	};
	int status;

	printer.labels = c2c_labels__new(session, printer.layout.labels);
	printer.pieces = must_calloc(printer.nr_pieces, sizeof(*printer.pieces));
	status = printer__write_table(&printer, fd, err);
	if (!status) {
		pool__run(printer.pool, tables->lines.count, measure_line, &printer);
		printer.pareto = true;
		status = printer__write_table(&printer, fd, err);
	}
	for (size_t i = 0; i < printer.nr_pieces; i++)
		text__free(&printer.pieces[i].text);
	free(printer.pieces);
	free(printer.label_widths);
	c2c_labels__free(printer.labels);
	c2c_layout__free(&printer.layout);
	return status;
}
