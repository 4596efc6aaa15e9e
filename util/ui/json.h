/* SPDX-License-Identifier: GPL-2.0 */
/* What the JSON documents add to jansson. A json_t that is passed in is taken over. */
#pragma once

#include <jansson.h>

#include "util/base/text.h"

/* An object that begins with "schema" and "version". Make it before any other value. */
json_t *json__document(const char *schema, int version);

/* Any bytes; those that are not UTF-8 are replaced. NULL gives null. */
json_t *json__text(const char *string);
/* "0x7f00...", since many readers hold only 53 bits of a number. */
json_t *json__address(u64 address);
/* An integer; past the largest signed one, a real. */
json_t *json__unsigned(u64 number);
/* Null if `whole` is 0. */
json_t *json__percent(double part, double whole);

/* Appends the document, indented or on one line, and a newline. */
void json__print(json_t *document, bool indented, struct text *out);
