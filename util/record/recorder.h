/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a recording. */
#pragma once

#include "util/record/options.h"

/*
 * Does all that the options ask, --dry-run and "-e list" too. Returns the command's exit status,
 * 0 without a command, or -1. It forks and blocks signals, so call it before any thread starts.
 */
int record__run(const struct record_options *options, struct error *err);

/* The whole of a recording command; `line` gives the words of its help. */
int record__command(enum record_purpose purpose, const struct command_line *line, int argc,
		    char **argv, struct error *err);
