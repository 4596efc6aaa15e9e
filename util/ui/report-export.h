/* SPDX-License-Identifier: GPL-2.0 */
/* A report as CSV or JSON Lines: one table, with the event as a column. */
#pragma once

#include "util/analysis/report.h"
#include "util/ui/export.h"

/* The report must have been collected `for_export`, without groups or a hierarchy. */
int report_export__write(const struct report *report, enum export_format format, int fd,
			 struct error *err);
