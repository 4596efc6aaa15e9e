/* SPDX-License-Identifier: GPL-2.0 */
/* From the text that a field has in a report to a value that a program can use as it is. */
#pragma once

#include "util/ui/export.h"

/* Rewrites what was appended since `start`. It leaves nothing of a value that is not known. */
typedef void export_tidy_fn(struct text *out, size_t start);

struct export_form {
	export_tidy_fn *tidy;
	enum field_kind kind;
};

struct export_form export_form__of(const struct field *field);

/* For "N/A". */
export_tidy_fn export__drop_unmeasured;

/* Whether every row begins with this field, asked for or not. */
bool export__leads_rows(const struct field *field);
