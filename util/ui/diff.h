/* SPDX-License-Identifier: GPL-2.0 */
/* The output of mem diff. */
#pragma once

#include "util/analysis/diff.h"
#include "util/ui/export.h"

/* Shows the first `most_rows` of each table. */
void diff__print(const struct diff *diff, u64 most_rows, struct text *out);
int diff__export(const struct diff *diff, u64 most_rows, enum export_format format, int fd,
		 struct error *err);
