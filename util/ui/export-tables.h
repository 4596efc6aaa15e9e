/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A result that is several tables. As JSON it is an object with a member for each. As CSV or JSON
 * Lines it is one table that has the columns of all, and a column `table` to tell them apart.
 * Rows are written as they come, since there may be millions.
 */
#pragma once

#include "util/ui/export.h"

/* Appends a cell's value as it is, or nothing for null. */
typedef void export_cell_fn(const void *subject, u32 detail, struct text *out);

struct export_cell {
	const char *name;
	u32 tables; /* a BIT() for each that has it */
	enum field_kind kind;
	export_cell_fn *print;
	u32 detail;
};

struct export_schema {
	const char *name;
	const char *const *tables; /* the first has exactly one row */
	size_t nr_tables;
	const struct export_cell *cells;
	size_t nr_cells;
};

struct export_tables {
	const struct export_schema *schema;
	enum export_format format;
	int fd;
	struct text text;
	u32 table; /* of the last row */
	bool has_rows;
	int status;
	struct error *err;
};

struct export_tables export_tables__begin(const struct export_schema *schema,
					  enum export_format format, int fd, struct error *err);
/* Tables come in their order. Does nothing once a write has failed, and `status` is -1. */
void export_tables__row(struct export_tables *tables, u32 table, const void *subject);
int export_tables__end(struct export_tables *tables);
