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
	EXPORT_JSON,
	EXPORT_PPROF,
};

/* Of Documentation/exports.md. It changes when a column goes, or changes its meaning. */
#define EXPORT_VERSION "1"

/* enum export_format, for --format. Both take text, csv and jsonl. */
option_parse_fn option__export_format;	 /* and pprof */
option_parse_fn option__document_format; /* and json */

/* Starts as { format, out } with EXPORT_CSV or EXPORT_JSONL, and serves for one row after another.
 */
struct export_row {
	enum export_format format;
	struct text *out;
	size_t nr_cells;
	size_t value_start;
};

/* The name needs no quoting, and CSV does not use it. */
static inline void export_row__begin_cell(struct export_row *row, const char *name)
{
	struct text *out = row->out;

	if (row->nr_cells++)
		text__char(out, ',');
	else if (row->format == EXPORT_JSONL)
		text__char(out, '{');
	if (row->format == EXPORT_JSONL) {
		text__char(out, '"');
		text__string(out, name);
		text__string(out, "\":");
	}
	row->value_start = out->length;
}

/* Makes a JSON string of a value that needs no escapes, or null of an empty one. */
void export_row__end_json(struct export_row *row);
/* An empty value is null, and so is a number that is not one, such as "N/A". */
void export_row__end_cell(struct export_row *row, enum field_kind kind);

/* The same for a decimal or 0x number that is known to be well formed, which spares a scan. */
static inline void export_row__end_digits(struct export_row *row, enum field_kind kind)
{
	if (row->format == EXPORT_JSONL &&
	    (kind != FIELD_NUMBER || row->out->length == row->value_start))
		export_row__end_json(row);
}

void export_row__end(struct export_row *row);

/* A whole cell. NULL is null. */
void export_row__string(struct export_row *row, const char *name, const char *value,
			enum field_kind kind);

/* A cell of the row of names that CSV begins with. */
void export_row__heading(struct export_row *row, const char *name);

/* Appends a number with up to six decimals. */
void export__fraction(struct text *out, double value);
/* Takes the blanks off both ends of what was appended since `start`. */
void export__trim_from(struct text *out, size_t start);
