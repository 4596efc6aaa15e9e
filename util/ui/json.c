// SPDX-License-Identifier: GPL-2.0
#include "util/ui/json.h"

#include <math.h>

#include "util/base/memory.h"
#include "util/base/utf8.h"

#define PERCENT_STEPS 1e4

json_t *json__document(const char *schema, int version)
{
	json_set_alloc_funcs(must_malloc, free);
	return json_pack("{ss si}", "schema", schema, "version", version);
}

json_t *json__text(const char *string)
{
	struct text valid = { 0 };
	json_t *value;

	if (!string)
		return json_null();
	text__utf8(&valid, string, strlen(string));
	value = json_string(text__cstring(&valid));
	text__free(&valid);
	return value;
}

json_t *json__address(u64 address)
{
	return json_sprintf("0x%lx", address);
}

json_t *json__unsigned(u64 number)
{
	return number <= INT64_MAX ? json_integer(number) : json_real(number);
}

json_t *json__percent(double part, double whole)
{
	return whole ? json_real(round(100 * PERCENT_STEPS * part / whole) / PERCENT_STEPS)
		     : json_null();
}

static int append(const char *bytes, size_t size, void *out)
{
	text__append(out, bytes, size);
	return 0;
}

void json__print(json_t *document, bool indented, struct text *out)
{
	json_dump_callback(document, append, out,
			   JSON_REAL_PRECISION(15) | (indented ? JSON_INDENT(2) : JSON_COMPACT));
	text__char(out, '\n');
	json_decref(document);
}
