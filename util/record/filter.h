/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples a recording keeps: --filter, and what the plan wants that a PMU cannot select. */
#pragma once

#include "util/record/counters.h"

/* Fills in the event's `filter` once its attributes are settled, or says why it cannot be done. */
int filter__plan(const struct plan *plan, struct planned_event *event, struct error *err);

/*
 * Before the events are enabled. Gives each filter to the kernel if it will take it, and appends
 * stages for the rest.
 */
int filters__install(const struct plan *plan, const struct counters *counters, stages_t *stages,
		     struct error *err);
