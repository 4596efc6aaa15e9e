/* SPDX-License-Identifier: GPL-2.0 */
/* The column headers and the rows of one section of a report, flat or as a hierarchy. */
#pragma once

#include "util/ui/report-cells.h"

void report_table__print_header(const struct report_cells *cells, const struct report_views *views,
				struct text *out);
int report_table__write_rows(const struct report_cells *cells, const struct report_views *views,
			     int fd, struct error *err);
