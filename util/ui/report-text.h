/* SPDX-License-Identifier: GPL-2.0 */
/* A whole report as perf's text. */
#pragma once

#include "util/ui/report-cells.h"

/* `time_filter` is the argument of --time, or NULL. */
int report_text__write(const struct report *report, const struct report_style *style,
		       const char *time_filter, int fd, struct error *err);
