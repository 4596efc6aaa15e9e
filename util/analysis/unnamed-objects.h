/* SPDX-License-Identifier: GPL-2.0 */
/* How many samples touched data that nothing names, and why. */
#pragma once

#include "util/analysis/rows.h"

/* Indexes in a rows_spec. */
struct unnamed_objects {
	unsigned int kind_field;
	unsigned int samples;
};

/* Makes the rows keep what the description needs. `samples` is the measure that counts them. */
struct unnamed_objects unnamed_objects__plan(struct rows_spec *spec, unsigned int samples);

/* Appends a "# Unnamed data" line for these events, and one more for each reason. */
void unnamed_objects__describe(const struct unnamed_objects *unnamed, const struct rows *rows,
			       const u32 *events, size_t nr_events, struct text *out);
