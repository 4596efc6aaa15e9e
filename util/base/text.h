/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A growing buffer of output. Numbers have their own appenders because printf would be most of
 * the cost of `script`. A width is a minimum, as in printf: positive pads on the left, negative
 * on the right.
 */
#pragma once

#include "util/base/error.h"

/* Starts as { 0 }. Not NUL-terminated; see text__cstring(). */
struct text {
	char *data;
	size_t length;
	size_t capacity;
};

void text__grow(struct text *text, size_t extra);
void text__free(struct text *text);

/* Returns room for `extra` bytes at the end. The caller adds what it used to `length`. */
static inline char *text__room(struct text *text, size_t extra)
{
	if (unlikely(text->capacity - text->length <= extra))
		text__grow(text, extra);
	return text->data + text->length;
}

static inline void text__append(struct text *text, const void *bytes, size_t length)
{
	if (length)
		memcpy(text__room(text, length), bytes, length);
	text->length += length;
}

static inline void text__string(struct text *text, const char *string)
{
	text__append(text, string, strlen(string));
}

static inline void text__char(struct text *text, char character)
{
	*text__room(text, 1) = character;
	text->length++;
}

/* A count below one appends nothing. */
static inline void text__repeat(struct text *text, char character, long count)
{
	if (count <= 0)
		return;
	memset(text__room(text, count), character, count);
	text->length += count;
}

PRINTF_LIKE(2) void text__printf(struct text *text, const char *format, ...);
void text__unsigned(struct text *text, u64 value, int width);	    /* %*lu */
void text__signed(struct text *text, s64 value, int width);	    /* %*ld */
void text__unsigned_zeros(struct text *text, u64 value, int width); /* %0*lu */
void text__hex(struct text *text, u64 value, int width);	    /* %*lx */
void text__hex_zeros(struct text *text, u64 value, int width);	    /* %0*lx */

/* Pads what was appended since `start` to `width`. */
void text__pad_from(struct text *text, size_t start, int width);
/* Rewrites the control characters appended since `start` as \n, \t, \r or \xNN. */
void text__escape_from(struct text *text, size_t start);
/* Appends a name from a recording for a terminal: escaped, then padded. */
void text__name(struct text *text, const char *name, int width);

/* The contents with a NUL after them, valid until the next change. */
const char *text__cstring(struct text *text);
/* Writes the contents to `fd` and empties the buffer. */
int text__flush(struct text *text, int fd, struct error *err);
