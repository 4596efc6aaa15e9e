/* SPDX-License-Identifier: GPL-2.0 */
/* The cells of a report's rows, as perf writes them. */
#pragma once

#include "util/analysis/report.h"
#include "util/base/ranges.h"

struct report_style {
	const char *separator; /* NULL for aligned columns */
	ranges_t widths;       /* of the first columns, each a range of one number */
	bool color;
	bool quiet;
};

/* Of a field's value, escaped. */
struct cell_text {
	u32 start;
	u32 length;
	int width;
	bool may_cut;
};

struct cell_column {
	const struct report_column *plan;
	const struct field_use *use; /* these three are for a field */
	struct cell_text *texts;     /* by value id; NULL if the values are not listed */
	struct text bytes;
	bool is_plain; /* a cell is one of `texts` and blanks */

	/* The rest is of the section at hand. */
	int width;
	int lane_width;
	u8 *slots_shown; /* of a breakdown: for each lane, a BIT() for each slot */
};

struct report_cells {
	const struct report *report;
	const struct report_style *style;
	VEC(struct cell_column) columns; /* elided ones too */
	bool timer_sampled;
};

/* Makes the text of every listed value. */
void report_cells__init(struct report_cells *cells, const struct report *report,
			const struct report_style *style);
void report_cells__free(struct report_cells *cells);

/* Makes the columns wide enough for the rows of a view. */
void report_cells__fit(struct report_cells *cells, const struct view *view);

/* A column's header has two lines if any column is a breakdown; `line` is 0 for the upper. */
void report_cells__header(const struct report_cells *cells, const struct cell_column *column,
			  const struct view *view, int line, struct text *out);

/* `aligned` is for a cell that another follows. Workers may call this at once. */
void report_cells__append(const struct report_cells *cells, const struct cell_column *column,
			  const struct view *view, size_t row, bool aligned, struct text *out);

typedef VEC(const struct cell_column *) cell_columns_t;

/* These cells of a row, each after its gap or separator. */
void report_cells__append_all(const struct report_cells *cells, const cell_columns_t *columns,
			      const struct view *view, size_t row, bool ends_line,
			      struct text *out);

/* printf's "%*.2f%%", after `prefix`, and both in the colour that the share deserves. */
void text__percent(struct text *out, const char *prefix, double percent, int width, bool color);

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : 0;
}
