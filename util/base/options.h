/* SPDX-License-Identifier: GPL-2.0 */
/* Command lines in perf's style, from tables that also give --help. */
#pragma once

#include "util/base/error.h"

/* `target` is the member at the option's offset. `argument` is NULL if there is none. */
typedef int option_parse_fn(void *target, const char *argument, struct error *err);

struct option_spec {
	char letter;	      /* or 0 */
	const char *name;     /* or NULL; both missing end a table */
	const char *argument; /* its name in the help: NULL for none, "[NAME]" if optional */
	option_parse_fn *parse;
	size_t offset;
	const char *help; /* NULL for another spelling that the help leaves out */
};

option_parse_fn option__flag;	/* bool; the name with or without "no-" clears it */
option_parse_fn option__string; /* const char * */
option_parse_fn option__number; /* u64 */
option_parse_fn option__list;	/* strings_t, from a,b,c or file://PATH */
option_parse_fn option__ranges; /* ranges_t */

/* A table, and the struct that its offsets lead into. */
struct option_group {
	const struct option_spec *specs;
	void *values;
};

struct command_line {
	const char *command;  /* "mem report" */
	const char *operands; /* for the usage line; NULL if the command takes none */
	const char *description;
	const char *examples; /* one per line */
	/* Ends with { 0 }. Where two groups have a letter or a name, the earlier one has it. */
	const struct option_group *groups;
	/* perf's options that memperf lacks, to be refused by name: "-b --branch-stack --tui". */
	const char *lacking;
};

/*
 * Parses argv[1] onwards, up to "--" or the first operand. Returns the index of the first operand
 * (argc if there is none), 0 after printing the help, or -1.
 */
int options__parse(const struct command_line *line, int argc, char **argv, struct error *err);
