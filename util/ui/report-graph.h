/* SPDX-License-Identifier: GPL-2.0 */
/* The call graph under a row of a report. */
#pragma once

#include "util/ui/report-cells.h"

/* `row` is of the last level. */
void report_graph__print(const struct report_cells *cells, const struct report_views *views,
			 size_t row, struct text *out);
