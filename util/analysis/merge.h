/* SPDX-License-Identifier: GPL-2.0 */
/* One report of several recordings, whose events and rows are matched by name. */
#pragma once

#include "util/analysis/report.h"

struct merge;

/* The options outlive the merge. */
struct merge *merge__new(const struct report_options *options,
			 const struct session_options *session_options);
void merge__free(struct merge *merge);

/* Reads every input. Returns the exit status, or -1. */
int merge__collect(struct merge *merge, struct error *err);
/* Once collected. It goes with the merge. */
const struct report *merge__report(const struct merge *merge);
