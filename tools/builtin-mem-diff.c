// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "tools/builtin.h"
#include "util/ui/diff.h"
#include "util/ui/pager.h"

#define ROWS_OF_TEXT 10

struct diff_command {
	struct session_options session;
	enum export_format format;
	u64 most_rows; /* 0 for the format's default */
	double limit;
};

static int parse_limit(void *target, const char *argument, struct error *err)
{
	double *limit = target;
	char *end;

	*limit = strtod(argument, &end);
	if (end == argument || end[*end == '%'] || !isfinite(*limit))
		return error__set(err, "'%s' is not a percentage", argument);
	return 0;
}

static int parse_rows(void *target, const char *argument, struct error *err)
{
	u64 *rows = target;

	if (option__number(rows, argument, err))
		return -1;
	*rows = *rows ?: UINT64_MAX;
	return 0;
}

#define AT(member) offsetof(struct diff_command, member)

static const struct option_spec specs[] = {
	{ 0, "fail-above", "PERCENT", parse_limit, AT(limit),
	  "Exit with 4 if the total cost grew by more" },
	{ 0, "top", "N", parse_rows, AT(most_rows),
	  "Show N rows of each table; 0 is all (10 in text)" },
	{ 0, "format", "FORMAT", option__document_format, AT(format), "text, json, csv or jsonl" },
	{ 0 },
};

/* Options may come between and after the operands. Returns as options__parse() does. */
static int parse_options(struct diff_command *command, int argc, char **argv, struct error *err)
{
	const struct command_line line = {
		.command = "mem diff",
		.operands = "BEFORE AFTER",
		.description = "Shows how the cost of memory accesses changed, by function, object "
			       "and level.",
		.examples = "memperf mem diff perf.data.old perf.data\n"
			    "memperf mem diff --fail-above 5 main.data branch.data\n"
			    "memperf mem diff --format json before.data after.data",
		.groups =
			(const struct option_group[]){ { specs, command },
						       { session_option_specs, &command->session },
						       { 0 } },
	};
	int operand;

	while ((operand = options__parse(&line, argc, argv, err)) > 0 && operand < argc) {
		vec__push(&command->session.inputs, must_strdup(argv[operand]));
		argv += operand;
		argc -= operand;
	}
	if (operand <= 0)
		return operand;
	if (command->session.inputs.count != NR_DIFF_SIDES)
		return error__usage(err, "mem diff takes two recordings: BEFORE AFTER");
	if (command->session.itrace)
		return error__usage(
			err, "mem diff counts each SPE record once, so it takes no --itrace");
	command->session.itrace = COST_ITRACE;
	return operand;
}

static int show(const struct diff_command *command, const struct diff *diff, struct error *err)
{
	struct text text = { 0 };
	struct pager pager;
	int status;

	if (pager__start(&pager, COLOR_NEVER, err))
		return -1;
	if (command->format) {
		status = diff__export(diff, command->most_rows ?: UINT64_MAX, command->format,
				      pager.fd, err);
	} else {
		diff__print(diff, command->most_rows ?: ROWS_OF_TEXT, &text);
		status = text__flush(&text, pager.fd, err);
	}
	pager__finish(&pager);
	text__free(&text);
	return status;
}

static int conclude(const struct diff_command *command, const struct diff *diff, int status)
{
	const struct diff_input *before = &diff->inputs[DIFF_BEFORE];
	const struct diff_input *after = &diff->inputs[DIFF_AFTER];
	double percent = diff_row__percent(&diff->total);

	if (strcmp(before->events, after->events) != 0)
		notice("the events differ, so the costs may not be comparable: '%s' and '%s'",
		       before->events, after->events);
	if (percent <= command->limit)
		return status;
	notice("the total cost changed by %+.2f%%, which is above the limit of %+g%%", percent,
	       command->limit);
	return EXIT_REGRESSED;
}

int cmd_mem_diff(int argc, char **argv, struct error *err)
{
	struct diff_command command = { .limit = INFINITY };
	struct diff diff = { 0 };
	int status = parse_options(&command, argc, argv, err);

	if (status > 0) {
		status = diff__collect(&diff, &command.session, err);
		if (status >= 0)
			status = show(&command, &diff, err) ?: conclude(&command, &diff, status);
	}
	diff__free(&diff);
	session_options__free(&command.session);
	return status;
}
