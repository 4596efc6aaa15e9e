// SPDX-License-Identifier: GPL-2.0
#include "util/ui/export.h"

#include <math.h>

#include "util/base/digits.h"
#include "util/base/utf8.h"

#define MILLION 1000000

static int parse_format(enum export_format *format, const char *argument, enum export_format last,
			struct error *err)
{
	static const char *const names[] = {
		[EXPORT_NONE] = "text", [EXPORT_CSV] = "csv",	  [EXPORT_JSONL] = "jsonl",
		[EXPORT_JSON] = "json", [EXPORT_PPROF] = "pprof",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if ((i <= EXPORT_JSONL || i == last) && !strcmp(names[i], argument)) {
			*format = i;
			return 0;
		}
	}
	return error__set(err, "'%s' is not text, csv, jsonl or %s", argument, names[last]);
}

int option__export_format(void *target, const char *argument, struct error *err)
{
	return parse_format(target, argument, EXPORT_PPROF, err);
}

int option__document_format(void *target, const char *argument, struct error *err)
{
	return parse_format(target, argument, EXPORT_JSON, err);
}

static void quote_ascii(enum export_format format, char character, struct text *out)
{
	if (format == EXPORT_JSONL && (character < ' ' || character == 0x7f)) {
		text__printf(out, "\\u%04x", character);
		return;
	}
	if (format == EXPORT_JSONL && (character == '"' || character == '\\'))
		text__char(out, '\\');
	else if (character == '"')
		text__char(out, '"');
	text__char(out, character);
}

/* A spreadsheet would take such a cell for a formula, quoted or not. */
static bool starts_formula(enum export_format format, char first)
{
	return format == EXPORT_CSV && first && strchr("=+-@\t\r", first);
}

static void quote(const struct export_row *row)
{
	struct text *out = row->out;
	size_t length = out->length - row->value_start;
	u8 *value = must_memdup(out->data + row->value_start, length);

	out->length = row->value_start;
	text__string(out, starts_formula(row->format, value[0]) ? "\"'" : "\"");
	for (size_t i = 0; i < length;) {
		size_t size = utf8__character_size(value + i, length - i);

		if (size == 1)
			quote_ascii(row->format, value[i], out);
		else if (size)
			text__append(out, value + i, size);
		else
			text__string(out, REPLACEMENT_CHARACTER);
		i += size ?: 1;
	}
	text__char(out, '"');
	free(value);
}

static bool is_plain(enum export_format format, const u8 *value, size_t length)
{
	u8 also_special = format == EXPORT_CSV ? ',' : '\\';
	bool special = starts_formula(format, *value);

	for (size_t i = 0; i < length; i++)
		special |= (u8)(value[i] - ' ') > '~' - ' ' || value[i] == '"' ||
			   value[i] == also_special;
	return !special;
}

static size_t count_digits(const char *at, const char *end)
{
	size_t count = 0;

	while (at + count < end && at[count] >= '0' && at[count] <= '9')
		count++;
	return count;
}

/* Takes the leading zeros off a decimal number, which JSON forbids. Returns 0 for anything else. */
static size_t tidy_number(char *value, size_t length)
{
	char *end = value + length, *digits = value + (*value == '-');
	size_t whole = count_digits(digits, end), zeros = 0;
	const char *rest = digits + whole;

	if (rest + 1 < end && *rest == '.')
		rest += 1 + count_digits(rest + 1, end);
	if (!whole || rest != end)
		return 0;
	while (zeros + 1 < whole && digits[zeros] == '0')
		zeros++;
	if (zeros)
		memmove(digits, digits + zeros, end - digits - zeros);
	return length - zeros;
}

void export_row__end_json(struct export_row *row)
{
	struct text *out = row->out;
	size_t length = out->length - row->value_start;
	char *value = text__room(out, 2) - length;

	if (!length) {
		text__string(out, "null");
		return;
	}
	memmove(value + 1, value, length);
	value[0] = value[length + 1] = '"';
	out->length += 2;
}

void export_row__end_cell(struct export_row *row, enum field_kind kind)
{
	struct text *out = row->out;
	size_t length = out->length - row->value_start;
	char *value = text__room(out, 0) - length;

	if (length && kind == FIELD_NUMBER)
		out->length = row->value_start + tidy_number(value, length);
	if (length && kind != FIELD_NUMBER && !is_plain(row->format, (const u8 *)value, length))
		quote(row);
	else
		export_row__end_digits(row, kind);
}

void export_row__end(struct export_row *row)
{
	if (row->format == EXPORT_JSONL)
		text__string(row->out, row->nr_cells ? "}" : "{}");
	text__char(row->out, '\n');
	row->nr_cells = 0;
}

void export_row__heading(struct export_row *row, const char *name)
{
	export_row__begin_cell(row, name);
	text__string(row->out, name);
}

void export_row__string(struct export_row *row, const char *name, const char *value,
			enum field_kind kind)
{
	export_row__begin_cell(row, name);
	text__string(row->out, value ?: "");
	export_row__end_cell(row, kind);
}

/* A whole number keeps its ".0", so that a reader gives the column one type. */
void export__fraction(struct text *out, double value)
{
	u64 millionths = fabs(value) < 1e12 ? llround(fabs(value) * MILLION) : 0;
	char *end;

	if (fabs(value) >= 1e12) {
		text__printf(out, "%.1f", value);
		return;
	}
	if (value < 0 && millionths)
		text__char(out, '-');
	digits__append_decimal(out, millionths / MILLION, 0);
	text__char(out, '.');
	end = digits__exactly(text__room(out, DIGITS_ROOM), millionths % MILLION, 6);
	while (end[-1] == '0' && end[-2] != '.')
		end--;
	text__end_at(out, end);
}

void export__trim_from(struct text *out, size_t start)
{
	size_t first = start;

	if (out->length == start)
		return;
	while (out->length > start && out->data[out->length - 1] == ' ')
		out->length--;
	while (first < out->length && (out->data[first] == ' ' || out->data[first] == '\n'))
		first++;
	memmove(out->data + start, out->data + first, out->length - first);
	out->length -= first - start;
}
