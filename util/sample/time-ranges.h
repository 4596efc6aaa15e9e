/* SPDX-License-Identifier: GPL-2.0 */
/* The argument of --time. */
#pragma once

#include "util/base/ranges.h"
#include "util/data/env.h"

/*
 * Appends ranges of nanoseconds for "START,STOP" in seconds, where either may be left out, or for
 * shares of the recording's duration, as in "10%/2" and "0%-10%". There may be several.
 */
int time_ranges__parse(ranges_t *ranges, const char *text, const struct env *env,
		       struct error *err);
