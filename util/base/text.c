// SPDX-License-Identifier: GPL-2.0
#include "util/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/base/digits.h"
#include "util/base/file.h"
#include "util/base/memory.h"

#define FIRST_CAPACITY 256

void text__grow(struct text *text, size_t extra)
{
	text->capacity = max_u64(text->length + extra + FIRST_CAPACITY, 2 * text->capacity);
	text->data = must_realloc(text->data, text->capacity, 1);
}

void text__free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

void text__printf(struct text *text, const char *format, ...)
{
	for (size_t room = FIRST_CAPACITY / 2;;) {
		char *at = text__room(text, room);
		va_list args;
		int length;

		va_start(args, format);
		length = vsnprintf(at, room, format, args);
		va_end(args);
		if (length < 0)
			out_of_memory();
		if ((size_t)length < room) {
			text->length += length;
			return;
		}
		room = length + 1UL;
	}
}

static inline void pad_with(struct text *text, size_t start, int width, char fill)
{
	long length = text->length - start;
	long missing = abs(width) - length;

	text__repeat(text, fill, missing);
	if (width > 0 && missing > 0) {
		memmove(text->data + start + missing, text->data + start, length);
		memset(text->data + start, fill, missing);
	}
}

/* digits.h pads only on the left, and only so far. */
static inline size_t digits_width(int width)
{
	return width > 0 && width <= DIGITS_MAX_WIDTH ? width : 0;
}

static inline void end_number(struct text *text, const char *end, int width, char fill)
{
	size_t start = text->length;

	text__end_at(text, end);
	if (unlikely(!digits_width(width)))
		pad_with(text, start, width, fill);
}

static inline void add_decimal(struct text *text, u64 value, int width, char fill)
{
	char *at = text__room(text, DIGITS_ROOM);

	end_number(text, digits__decimal(at, value, digits_width(width), fill), width, fill);
}

static inline void add_hex(struct text *text, u64 value, int width, char fill)
{
	char *at = text__room(text, DIGITS_ROOM);

	end_number(text, digits__hex(at, value, digits_width(width), fill), width, fill);
}

void text__unsigned(struct text *text, u64 value, int width)
{
	add_decimal(text, value, width, ' ');
}

void text__unsigned_zeros(struct text *text, u64 value, int width)
{
	add_decimal(text, value, width, '0');
}

void text__signed(struct text *text, s64 value, int width)
{
	size_t start = text->length;

	if (value < 0)
		text__char(text, '-');
	add_decimal(text, value < 0 ? -(u64)value : (u64)value, 0, ' ');
	pad_with(text, start, width, ' ');
}

void text__hex(struct text *text, u64 value, int width)
{
	add_hex(text, value, width, ' ');
}

void text__hex_zeros(struct text *text, u64 value, int width)
{
	add_hex(text, value, width, '0');
}

void text__pad_from(struct text *text, size_t start, int width)
{
	pad_with(text, start, width, ' ');
}

/* How many bytes the control character at `at` has: C0, DEL, or C1 in UTF-8. Else 0. */
static inline size_t control_length(const u8 *at, const u8 *end)
{
	if (*at < 0x20 || *at == 0x7f)
		return 1;
	return *at == 0xc2 && at + 1 < end && at[1] >= 0x80 && at[1] < 0xa0 ? 2 : 0;
}

/* Eight bytes at once: one below a space borrows from its top bit, and DEL carries into it. */
static inline bool is_plain_ascii(u64 bytes)
{
	const u64 each = 0x0101010101010101;

	return !((bytes | (bytes - ' ' * each) | (bytes + each)) & 0x80 * each);
}

static void add_escape(struct text *text, u8 byte)
{
	if (byte == '\n')
		text__string(text, "\\n");
	else if (byte == '\t')
		text__string(text, "\\t");
	else if (byte == '\r')
		text__string(text, "\\r");
	else
		text__printf(text, "\\x%02x", byte);
}

void text__escape_from(struct text *text, size_t start)
{
	const u8 *end = (const u8 *)text__room(text, 0);
	size_t size;
	u8 *raw;

	while (text->length - start >= sizeof(u64) && is_plain_ascii(load_u64(text->data + start)))
		start += sizeof(u64);
	while (start < text->length && !control_length((const u8 *)text->data + start, end))
		start++;
	if (start == text->length)
		return;

	size = text->length - start;
	raw = must_memdup(text->data + start, size);
	text->length = start;
	for (size_t i = 0; i < size;) {
		size_t control = control_length(raw + i, raw + size);

		if (!control)
			text__char(text, raw[i++]);
		while (control--)
			add_escape(text, raw[i++]);
	}
	free(raw);
}

void text__name(struct text *text, const char *name, int width)
{
	size_t start = text->length;

	text__string(text, name);
	text__escape_from(text, start);
	text__pad_from(text, start, width);
}

const char *text__cstring(struct text *text)
{
	*text__room(text, 1) = '\0';
	return text->data;
}

int text__flush(struct text *text, int fd, struct error *err)
{
	size_t length = text->length;

	text->length = 0;
	if (file__write_all(fd, text->data, length))
		return error__system(err, "cannot write the output");
	return 0;
}
