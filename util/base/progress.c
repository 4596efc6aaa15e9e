// SPDX-License-Identifier: GPL-2.0
#include "util/base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_DRAW_DELAY (NSEC_PER_SEC / 2)
#define DRAW_INTERVAL (NSEC_PER_SEC / 10)
#define FULL_BAR "########################################"
#define ERASE_LINE "\r\033[K"

static u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

struct progress progress__start(void)
{
	return (struct progress){ .next_draw = isatty(STDERR_FILENO) ? now() + FIRST_DRAW_DELAY
								     : UINT64_MAX };
}

void progress__show(struct progress *progress, const char *activity, u64 done, u64 total)
{
	int width = strlen(FULL_BAR);

	if (progress->next_draw == UINT64_MAX || now() < progress->next_draw)
		return;
	if (total)
		fprintf(stderr, ERASE_LINE "%-9s [%-*.*s] %3lu%%", activity, width,
			(int)(width * done / total), FULL_BAR, 100 * done / total);
	else
		fprintf(stderr, ERASE_LINE "%-9s %lu MB", activity, done / MIB);
	progress->next_draw = now() + DRAW_INTERVAL;
	progress->is_drawn = true;
}

void progress__clear(struct progress *progress)
{
	if (progress->is_drawn)
		fputs(ERASE_LINE, stderr);
	progress->is_drawn = false;
}
