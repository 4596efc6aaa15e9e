/* SPDX-License-Identifier: GPL-2.0 */
/* The text of evlist. */
#pragma once

#include "util/base/text.h"
#include "util/data/reader.h"

struct evlist_options {
	bool verbose;
	bool frequency;
	bool groups;
	bool trace_fields;
};

void evlist__print(struct text *out, struct reader *reader, const struct evlist_options *options);
