/* SPDX-License-Identifier: GPL-2.0 */
/* Values that mean the same in every recording: names in place of pointers and addresses. */
#pragma once

#include "util/analysis/call-stacks.h"
#include "util/base/names.h"

/* Starts as merged_values__new(). */
struct merged_values {
	struct names names;
	struct table by_key;
	struct table functions;
	struct table frames;
	struct table translated_frames;
	struct arena arena;
	struct text text;
};

struct merged_values merged_values__new(void);
void merged_values__free(struct merged_values *values);

/* Whether the field's values must be translated. If not, they are the same numbers everywhere. */
bool field__is_local(const struct field *field);
/* The field that shows and compares the translated values of a local one. */
struct field field__by_name(const struct field *local);

/* A translated stack still points into the recording; any other value outlives it. */
struct field_value merged_values__translate(struct merged_values *values,
					    const struct field_use *use,
					    const struct field_value *value);
