/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of c2c's tables: which there are, their headers and their cells. */
#pragma once

#include "util/ui/c2c-labels.h"
#include "util/ui/c2c.h"

#define C2C_SOURCE_HEADER "Source:Line"

struct c2c_column;

/* What a table's cells are made from: a line, or one of its rows. */
struct c2c_entry {
	const struct c2c_view *view;
	const struct env *env;
	bool timer_sampled;
	size_t index;
	const struct c2c_line *line;
	const struct c2c_row *row; /* NULL for the line itself */
	u64 nr_displayed;	   /* snoops in the whole recording */
	const int *label_widths;
	struct c2c_label labels[NR_C2C_LABELS];
};

/* Appends a cell, which is then padded on the left. */
typedef void c2c_cell_fn(const struct c2c_column *column, const struct c2c_entry *entry,
			 struct text *out);

struct c2c_column {
	const char *above; /* the header's first line; NULL under one that spans several columns */
	const char *header;
	int width; /* 0 for a label, whose width each line sets */
	c2c_cell_fn *print;
	u32 what;    /* counters, or a kind of latency or label */
	bool dashed; /* `above` is to be centred in dashes over this and the next two columns */
};

typedef VEC(struct c2c_column) c2c_columns_t;

struct c2c_layout {
	c2c_columns_t of_lines;
	c2c_columns_t of_pareto_lines;
	c2c_columns_t of_pareto_rows;
	unsigned int labels; /* a bit for each kind that is shown */
};

struct c2c_layout c2c_layout__new(const struct c2c_tables *tables, const struct c2c_view *view);
void c2c_layout__free(struct c2c_layout *layout);

/* `label_widths` may be NULL for columns that have no labels. */
void c2c_columns__print_header(const c2c_columns_t *columns, const int *label_widths,
			       struct text *out);
void c2c_columns__print(const c2c_columns_t *columns, const struct c2c_entry *entry,
			struct text *out);
