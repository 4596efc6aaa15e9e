/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows for other programs: CSV (RFC 4180) or JSON Lines. A caller begins a cell, appends its value
 * as it is, and ends the cell, which quotes it.
 */
#pragma once

#include "util/base/options.h"
#include "util/base/text.h"
#include "util/sample/field.h"

enum export_format {
	EXPORT_NONE, /* text for people */
	EXPORT_CSV,
	EXPORT_JSONL,
};

option_parse_fn option__export_format; /* enum export_format, for --format */

/* Starts as { format, out }, and serves for one row after another. */
struct export_row {
	enum export_format format;
	struct text *out;
	size_t nr_cells;
	size_t value_start;
};

/* The name needs no quoting. */
void export_row__begin_cell(struct export_row *row, const char *name);
/* An empty value is null, and so is a number that is not one, such as "N/A". */
void export_row__end_cell(struct export_row *row, enum field_kind kind);
void export_row__end(struct export_row *row);

/* A cell of the row of names that CSV begins with. */
void export_row__heading(struct export_row *row, const char *name);
