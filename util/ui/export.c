// SPDX-License-Identifier: GPL-2.0
#include "util/ui/export.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

int option__export_format(void *target, const char *argument, struct error *err)
{
	static const char *const names[] = {
		[EXPORT_NONE] = "text",
		[EXPORT_CSV] = "csv",
		[EXPORT_JSONL] = "jsonl",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(names[i], argument)) {
			*(enum export_format *)target = i;
			return 0;
		}
	}
	return error__set(err, "'%s' is not text, csv or jsonl", argument);
}

/* The size of the well-formed UTF-8 character at `at`, which is not ASCII; else 0. */
static size_t character_size(const u8 *at, size_t left)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t size = __builtin_clz(~((u32)*at << 24));
	u32 code;

	if (size < 2 || size > 4 || size > left)
		return 0;
	code = *at & 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	return code >= least[size] && code <= 0x10ffff && (code & ~0x7ffU) != 0xd800 ? size : 0;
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
		size_t size = value[i] < 0x80 ? 1 : character_size(value + i, length - i);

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

void export_row__begin_cell(struct export_row *row, const char *name)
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

void export_row__end_cell(struct export_row *row, enum field_kind kind)
{
	struct text *out = row->out;
	size_t length = out->length - row->value_start;
	char *value = text__room(out, 2) - length;

	if (length && kind == FIELD_NUMBER)
		length = tidy_number(value, length);
	out->length = row->value_start + length;
	if (!length) {
		if (row->format == EXPORT_JSONL)
			text__string(out, "null");
	} else if (kind == FIELD_NUMBER) {
		return;
	} else if (!is_plain(row->format, (const u8 *)value, length)) {
		quote(row);
	} else if (row->format == EXPORT_JSONL) {
		memmove(value + 1, value, length);
		value[0] = value[length + 1] = '"';
		out->length += 2;
	}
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
