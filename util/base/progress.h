/* SPDX-License-Identifier: GPL-2.0 */
/* A progress bar on stderr, if that is a terminal and the work has taken long enough to need one.
 */
#pragma once

#include "util/base/types.h"

struct progress {
	u64 next_draw; /* in nanoseconds; UINT64_MAX for never */
	bool is_drawn;
};

struct progress progress__start(void);
/* From one thread at a time. A total of 0 is unknown, and shows the bytes done instead of a bar. */
void progress__show(struct progress *progress, const char *activity, u64 done, u64 total);
/* Call it before anything else is printed. */
void progress__clear(struct progress *progress);
