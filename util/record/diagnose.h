/* SPDX-License-Identifier: GPL-2.0 */
/* Why recording is refused, and what to change. Each fills the error and returns -1. */
#pragma once

#include "util/record/plan.h"

/* No PMU samples memory. */
int diagnose_absence(const struct host *host, struct error *err);
/* perf_event_open() failed with `code`. */
int diagnose_open(const struct plan *plan, const struct planned_event *event, int code,
		  struct error *err);
/* Even the smallest rings could not be mapped, with `code`. */
int diagnose_mapping(int code, struct error *err);

/* Whether a seccomp filter applies to us, as in most containers. */
bool is_under_seccomp(void);
const char *capability_to_sample(const struct host *host);
