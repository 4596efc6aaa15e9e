// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"
#include "util/ui/dump.h"
#include "util/ui/report-command.h"

#define AT(member) offsetof(struct report_command, member)

static int parse_type(void *target, const char *argument, struct error *err)
{
	strings_t words = { 0 };
	int status = 0;
	u64 ops = 0;

	strings__split(&words, argument, ",");
	vec__each(word, &words) {
		if (!strcmp(*word, "load"))
			ops |= PERF_MEM_OP_LOAD;
		else if (!strcmp(*word, "store"))
			ops |= PERF_MEM_OP_STORE;
		else
			status = error__set(err, "'%s' is neither load nor store", *word);
	}
	strings__free(&words);
	*(u64 *)target = ops == (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE) ? 0 : ops;
	return status ?: ops ? 0 : error__set(err, "the list is empty");
}

static const struct option_spec specs[] = {
	{ 't', "type", "OPS", parse_type, AT(session.filter.mem_ops),
	  "load, store, or load,store (all)" },
	{ 'p', "phys-data", NULL, option__flag, AT(report.phys_addr), "Add physical addresses" },
	{ 0, "data-page-size", NULL, option__flag, AT(report.data_page_size),
	  "Add the data's page size" },
	{ 'T', "type-profile", NULL, option__flag, AT(report.type_profile),
	  "Group by the data's type" },
	{ 'x', "field-separator", "SEP", option__separator, AT(style.separator),
	  "Put SEP between the columns" },
	{ 'D', "dump-raw-samples", NULL, option__flag, AT(dump), "Print one line for each sample" },
	{ 0 },
};

static int dump(const struct report_command *command, struct session *session, int fd,
		struct error *err)
{
	const struct mem_dump_options options = {
		.separator = command->style.separator,
		.phys_addr = command->report.phys_addr,
		.data_page_size = command->report.data_page_size,
	};

	return dump__mem_samples(session, &options, fd, err);
}

int cmd_mem_report(int argc, char **argv, struct error *err)
{
	struct report_command command = report_command__new();
	const struct command_line line = {
		.command = "mem report",
		.description = "Adds up the latency of a recording's memory accesses by code, data "
			       "and level.",
		.examples = "memperf mem report -s mem,sym\n"
			    "memperf mem report -t load -s symbol_daddr,srcline --percent-limit 1\n"
			    "memperf mem report -F overhead,cache,memory,snoop,sym\n"
			    "memperf mem report -D -x ,",
		.groups = (const struct option_group[]){ { specs, &command },
							 { report_option_specs, &command },
							 { session_option_specs, &command.session },
							 { 0 } },
		.lacking = REPORT_LACKING,
	};
	int status;

	command.report.mem_mode = command.report.show_samples = true;
	status = options__parse(&line, argc, argv, err);
	command.style.quiet |= command.dump;
	if (command.dump && !command.session.itrace)
		command.session.itrace = "M";
	if (status > 0)
		status = report_command__run(&command, dump, err);
	report_command__free(&command);
	return status;
}
