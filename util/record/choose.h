/* SPDX-License-Identifier: GPL-2.0 */
/* Which events a recording command wants: those named, the memory events, or the timer. */
#pragma once

#include "util/record/options.h"

/* The timer sampler's event, if it is chosen, is the first. */
int choose_events(event_specs_t *events, bool *uses_timer, const struct host *host,
		  const struct record_options *options, struct error *err);
