/* SPDX-License-Identifier: GPL-2.0 */
/* Tells during a run which values of a field will share a row. Not thread-safe. */
#pragma once

#include "util/sample/field.h"

/* Starts as { 0 }, and serves one field. */
struct value_classes {
	struct table by_parts;
	void *by_comparison; /* a tsearch() tree of the first value of each class */
};

/* A number that is the same for values that compare equal, and almost surely for no others. */
u64 value_classes__find(struct value_classes *classes, const struct field_use *use,
			const struct field_value *value);
void value_classes__free(struct value_classes *classes);
