// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"
#include "util/ui/dump.h"
#include "util/ui/report-command.h"

#define AT(member) offsetof(struct report_command, member)

static const struct option_spec specs[] = {
	{ 't', "field-separator", "SEP", option__separator, AT(style.separator),
	  "Put SEP between the columns" },
	{ 0, "mem-mode", NULL, option__flag, AT(report.mem_mode),
	  "Weigh samples as mem report does" },
	{ 'D', "dump-raw-trace", NULL, option__flag, AT(dump),
	  "Print each record, in hex and in words" },
	{ 0 },
};

static int dump(UNUSED const struct report_command *command, struct session *session, int fd,
		struct error *err)
{
	return dump__records(session, fd, err);
}

int cmd_report(int argc, char **argv, struct error *err)
{
	struct report_command command = report_command__new();
	const struct command_line line = {
		.command = "report",
		.description =
			"Adds up a recording's samples by command, binary and function, or by "
			"other keys.",
		.examples = "memperf report\n"
			    "memperf report -s dso,srcline -n --percent-limit 1\n"
			    "memperf report --no-children -g folded,count\n"
			    "memperf report --header-only -i old.data",
		.groups = (const struct option_group[]){ { specs, &command },
							 { report_option_specs, &command },
							 { session_option_specs, &command.session },
							 { 0 } },
		.lacking = REPORT_LACKING " -p -x -T",
	};
	int status = options__parse(&line, argc, argv, err);

	if (status > 0)
		status = report_command__run(&command, dump, err);
	report_command__free(&command);
	return status;
}
