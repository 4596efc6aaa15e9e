/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers as text, all digits at once and with no branch on their count. Each function writes at
 * `at`, which needs DIGITS_ROOM bytes, pads on the left to a width of at most 16, and returns the
 * end of the number.
 */
#pragma once

#include <endian.h>

#include "util/base/text.h"

#define DIGITS_ROOM 48
#define DIGITS_MAX_WIDTH 16

#define EIGHT_DIGITS 100000000UL

/* A byte for each digit of a value below EIGHT_DIGITS, the first one lowest. */
static ALWAYS_INLINE u64 digits__spread(u64 value)
{
	u64 fours = value / 10000 | value % 10000 << 32;
	/* These products divide every lane at once, by 100 and then by 10. */
	u64 hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	u64 twos = hundreds | (fours - 100 * hundreds) << 16;
	u64 tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

/* The last `count` of the eight digits. */
static ALWAYS_INLINE char *digits__store(char *at, u64 spread, size_t count)
{
	u64 characters = htole64((spread | 0x3030303030303030) >> 8 * (8 - count));

	memcpy(at, &characters, sizeof(characters));
	return at + count;
}

/* Exactly `count` digits, at most eight, of a value that has no more. */
static ALWAYS_INLINE char *digits__exactly(char *at, u64 value, size_t count)
{
	return digits__store(at, digits__spread(value), count);
}

static ALWAYS_INLINE char *digits__short(char *at, u64 value, size_t width, char fill)
{
	u64 spread = digits__spread(value);
	size_t count = 8 - (size_t)__builtin_ctzl(spread | BIT(56)) / 8;

	if (width)
		memset(at, fill, DIGITS_MAX_WIDTH);
	return digits__store(at + max_u64(width, count) - count, spread, count);
}

static ALWAYS_INLINE char *digits__decimal(char *at, u64 value, size_t width, char fill)
{
	u64 high = value / EIGHT_DIGITS;

	if (likely(value < EIGHT_DIGITS))
		return digits__short(at, value, width, fill);
	if (high < EIGHT_DIGITS)
		at = digits__short(at, high, max_u64(width, 8) - 8, fill);
	else
		at = digits__exactly(digits__short(at, high / EIGHT_DIGITS, 0, fill),
				     high % EIGHT_DIGITS, 8);
	return digits__exactly(at, value % EIGHT_DIGITS, 8);
}

static ALWAYS_INLINE char *digits__hex(char *at, u64 value, size_t width, char fill)
{
	typedef u64 words_t __attribute__((vector_size(16)));
	typedef s8 bytes_t __attribute__((vector_size(16)));
	size_t count = 16 - (size_t)__builtin_clzl(value | 1) / 4;
	words_t bytes = { htobe64(value << 4 * (16 - count)) };
	bytes_t digits = __builtin_shufflevector((bytes_t)(bytes >> 4), (bytes_t)bytes, 0, 16, 1,
						 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23) &
			 0xf;

	digits += '0' + ((digits > 9) & ('a' - '0' - 10));
	if (width)
		memset(at, fill, DIGITS_MAX_WIDTH);
	at += max_u64(width, count);
	memcpy(at - count, &digits, sizeof(digits));
	return at;
}

/* Takes in what was written to the text's room, up to `end`. */
static ALWAYS_INLINE void text__end_at(struct text *text, const char *end)
{
	text->length = end - text->data;
}

/* text__unsigned() and text__hex() for a hot loop, where the width is a constant. */
static ALWAYS_INLINE void digits__append_decimal(struct text *text, u64 value, size_t width)
{
	text__end_at(text, digits__decimal(text__room(text, DIGITS_ROOM), value, width, ' '));
}

static ALWAYS_INLINE void digits__append_hex(struct text *text, u64 value, size_t width)
{
	text__end_at(text, digits__hex(text__room(text, DIGITS_ROOM), value, width, ' '));
}
