/* SPDX-License-Identifier: GPL-2.0 */
/* Names in a recording are bytes, which are usually but not always UTF-8. */
#pragma once

#include "util/base/text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define UTF8_LONGEST 4

/* The size of the well-formed character at `at`, which has `left` bytes; else 0. */
size_t utf8__character_size(const u8 *at, size_t left);
/* The length of the longest start of a string that has at most `most` bytes and cuts no character.
 */
size_t utf8__fit(const char *string, size_t most);
/* Appends the bytes, with REPLACEMENT_CHARACTER for each that is not well-formed. */
void text__utf8(struct text *text, const char *bytes, size_t length);
