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

#define FIELD_MAX_PARTS 5

struct field_value {
	u64 part[FIELD_MAX_PARTS];
};

/* The values of a batch's samples, part by part. */
struct field_values {
	u64 part[FIELD_MAX_PARTS][BATCH_CAPACITY];
};

/* The user's wishes that bear on values and their text. All zero is the default. */
struct field_options {
	u64 time_quantum; /* in nanoseconds */
	bool nanoseconds;
	bool verbose;
	bool narrow_dsos; /* an unresolved row does not widen a column of binaries */
};

/* What a field's functions work with. */
struct field_use {
	const struct field *field;
	struct recording *recording;
	void *state; /* from the field's `open`; shared by all workers */
	struct field_options options;
	bool timer_sampled;
};

enum field_kind {
	FIELD_TEXT,
	FIELD_NUMBER, /* prints as a decimal number, or as N/A where it was not measured */
	FIELD_ADDRESS,
};

enum field_flag {
	FIELD_DESCENDING = BIT(0),  /* without `compare`, the highest number comes first */
	FIELD_FIXED_WIDTH = BIT(1), /* a long text overflows the column and does not widen it */
	FIELD_RIGHT_ALIGNED = BIT(2),
	FIELD_RAGGED = BIT(3),	  /* not padded at the end of a line */
	FIELD_TOTALLED = BIT(4),  /* a report shows the number times the samples of the row */
	FIELD_OF_BRANCH = BIT(5), /* only for the entries of branch stacks */
	FIELD_BY_DATA_ADDRESS = BIT(6),
};

/*
 * Negative if `a` comes first in a report. It may not depend on pointers or on the order of
 * interning, which differ from run to run.
 */
typedef int field_compare_fn(const struct field_use *use, const struct field_value *a,
			     const struct field_value *b);

struct field {
	const char *name;
	const char *header; /* of its column in a report */
	enum field_kind kind;
	int width; /* the least width of that column */
	unsigned int flags;
	columns_t needs;

	/*
	 * The bits that each part of a value uses; 0 ends the list. The last `nr_labels` parts do
	 * not tell values apart. A row has the value of its earliest sample.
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
	 * Values that compare equal share a row, so `extract` may be finer than need be. NULL
	 * compares the parts as numbers, and suits fields that have a great many values.
	 */
	field_compare_fn *compare;

	/* The rest is optional, and mostly there to print what perf prints. */

	/* Orders rows in place of `compare`, which then only breaks the last ties. */
	field_compare_fn *order;
	/* The room that a value asks for, where that is not the length of its text. */
	int (*width_of)(const struct field_use *use, const struct field_value *value);
	/* Whether a column that is too narrow cuts the value short. */
	bool (*may_cut)(const struct field_value *value);
	/* What a report uses in place of this field under -v. */
	const struct field *verbose_form;
	/* Where the header depends on the recording. NULL leaves `header`. */
	const char *(*header_for)(enum arch arch);
};

/* The fields that one folder contributes. util/pipeline/field-table.c lists the sets. */
struct field_set {
	const struct field *fields;
	size_t count;
};

extern const struct field_set code_fields, task_fields, cost_fields, data_fields, data_src_fields,
	line_fields, branch_fields, source_fields, type_fields, trace_fields;

struct field_use field__open(const struct field *field, struct recording *recording,
			     const struct field_options *options, unsigned int nr_workers);
void field_use__close(struct field_use *use);

unsigned int field__nr_parts(const struct field *field);
const char *field__header(const struct field *field, const struct env *env);

/* A part as a number that orders values where there is no `compare`. Kernel addresses lead. */
static inline u64 field__order_of_part(const struct field *field, u64 part)
{
	if (field->kind == FIELD_ADDRESS)
		part ^= BIT(63);
	return field->flags & FIELD_DESCENDING ? ~part : part;
}

static inline void field__copy_column(u64 *part, const struct batch *batch, enum column column)
{
	memcpy(part, batch->column[column], batch->count * sizeof(*part));
}

struct field_value field_values__at(const struct field *field, const struct field_values *values,
				    size_t i);

/* An `extract` whose parts are the columns of `needs`, in the order of enum column. */
void field__extract_needs(const struct field_use *use, unsigned int worker,
			  const struct batch *batch, struct field_values *values);
/* A `print` and a `compare` for values whose first part is a string. */
void field__print_string(const struct field_use *use, const struct field_value *value,
			 struct text *out);
field_compare_fn field__compare_strings;
/* A `may_cut`. */
bool field__always(const struct field_value *value);
