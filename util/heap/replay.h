/* SPDX-License-Identifier: GPL-2.0 */
/* The finishing pass: which allocations did samples hit? */
#pragma once

#include "util/base/text.h"
#include "util/heap/clock.h"

/*
 * Reads the samples of the recording at `path`, which need not be finished, replays the mapped log
 * beside them, and appends the extension records of the allocations that they hit to `out`.
 */
int heap__replay(const char *path, const u8 *log, size_t log_size, struct tick_clock *clock,
		 struct text *out, struct error *err);
