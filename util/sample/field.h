/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A property of a sample that users can name. One table of these serves --sort, -F and the
 * exports. A field turns samples into small integers, so that they can be grouped without making
 * a string, and turns those integers into text once per distinct value.
 */
#pragma once

#include "util/base/text.h"
#include "util/sample/batch.h"
#include "util/sample/recording.h"

#define FIELD_MAX_PARTS 3

struct field_value {
	u64 part[FIELD_MAX_PARTS];
};

/* The values of a batch's samples, part by part. */
struct field_values {
	u64 part[FIELD_MAX_PARTS][BATCH_CAPACITY];
};

/* What a field's functions work with. */
struct field_use {
	const struct field *field;
	struct recording *recording;
	void *state; /* from the field's `open`; shared by all workers */
};

enum field_kind {
	FIELD_TEXT,
	FIELD_NUMBER, /* prints as a decimal number, or as N/A where it was not measured */
	FIELD_ADDRESS,
};

struct field {
	const char *name;
	const char *header; /* of its column in a report */
	enum field_kind kind;
	int width; /* the least width of that column */
	columns_t needs;

	/*
	 * The bits that each part of a value uses; 0 ends the list. Samples are grouped by all
	 * parts but the last `nr_labels`, which only serve `print`: a group takes them from its
	 * earliest sample.
	 */
	u8 bits[FIELD_MAX_PARTS];
	u8 nr_labels;

	/* Optional, for caches and interned values. */
	void *(*open)(struct recording *recording, unsigned int nr_workers);
	void (*close)(void *state);

	/* Fills the parts for the batch's samples. Workers call it at once. */
	void (*extract)(const struct field_use *use, unsigned int worker, const struct batch *batch,
			struct field_values *values);
	/* Appends the value, neither padded nor escaped. Workers may call it at once. */
	void (*print)(const struct field_use *use, const struct field_value *value,
		      struct text *out);
	/*
	 * Negative if `a` comes first in a report. It may not depend on pointers or on the order of
	 * interning, which differ from run to run. NULL orders by the parts, as numbers.
	 */
	int (*compare)(const struct field_use *use, const struct field_value *a,
		       const struct field_value *b);
};

/* The fields that one folder contributes. util/pipeline/field-table.c lists the sets. */
struct field_set {
	const struct field *fields;
	size_t count;
};
