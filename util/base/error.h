/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that can fail takes a `struct error *` last, fills it, and returns -1 or NULL.
 * Callers add what they were doing, and main() prints it once.
 */
#pragma once

#include "util/base/types.h"

enum exit_status {
	EXIT_WHOLE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_PARTIAL = 3,   /* a result was printed, but the recording is cut short or damaged */
	EXIT_REGRESSED = 4, /* mem diff --fail-above */
};

struct error {
	char message[1024]; /* what failed and why, on one line */
	char advice[2048];  /* what to try; may be empty or have several lines */
	int code;	    /* the errno behind it, or 0 */
	enum exit_status status;
};

/* All of these return -1. */
PRINTF_LIKE(2) int error__set(struct error *err, const char *format, ...);
/* Appends the text of errno. */
PRINTF_LIKE(2) int error__system(struct error *err, const char *format, ...);
/* The command line is at fault. */
PRINTF_LIKE(2) int error__usage(struct error *err, const char *format, ...);
/* Puts "context: " before the message. */
PRINTF_LIKE(2) int error__wrap(struct error *err, const char *format, ...);
/* Adds a line of advice. */
PRINTF_LIKE(2) int error__advise(struct error *err, const char *format, ...);

void error__print(const struct error *err);

/* One line on stderr about something that does not stop the job. Control characters are escaped. */
PRINTF_LIKE(1) void notice(const char *format, ...);
