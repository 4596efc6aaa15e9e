/* SPDX-License-Identifier: GPL-2.0 */
/* A finished summary as text, as a JSON document, and as a page. */
#pragma once

#include "util/analysis/summary.h"
#include "util/ui/json.h"

#define SUMMARY_MOST_LINES 60
#define SUMMARY_COLUMNS 100

void summary__print(const struct summary *summary, struct text *out);

/*
 * Documentation/memperf-mem-summary.md has the schema. For a page, it also has the heat maps, and
 * long names are cut, which bounds its size.
 */
json_t *summary__json(const struct summary *summary, bool for_page);

/* Writes the page in place of whatever is at `path`. */
int summary__write_html(const struct summary *summary, const char *path, struct error *err);
