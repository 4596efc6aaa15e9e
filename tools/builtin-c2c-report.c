// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/builtin.h"
#include "util/analysis/timer-classes.h"
#include "util/pipeline/inputs.h"
#include "util/ui/c2c-export.h"
#include "util/ui/diagnosis.h"
#include "util/ui/pager.h"

#define MOST_DIAGNOSED 10
#define BY_ARCHITECTURE NR_C2C_DISPLAYS

struct c2c_command {
	struct session_options session;
	struct c2c_view view;
	enum export_format format;
	struct export_tables export;
	u64 memory_mib;
	bool stats_only;
	bool show_all;
	bool stdio;
};

struct c2c_results {
	struct timer_classes classes;
	struct c2c_tables tables;
	struct sharing sharing;
};

static int find_name(const char *const *names, size_t count, const char *typed, struct error *err)
{
	struct suggestion suggestion = { .typed = typed };

	for (size_t i = 0; i < count; i++) {
		if (!strcmp(names[i], typed))
			return i;
		suggestion__consider(&suggestion, names[i]);
	}
	error__set(err, "unknown value '%s'", typed);
	return suggestion__advise(&suggestion, "", err);
}

static int parse_display(void *target, const char *argument, struct error *err)
{
	int display = find_name(c2c_display_names, NR_C2C_DISPLAYS, argument, err);

	if (display < 0)
		return error__advise(err, "Choose from tot, lcl, rmt and peer.");
	*(enum c2c_display *)target = display;
	return 0;
}

static int parse_keys(void *target, const char *argument, struct error *err)
{
	struct c2c_options *options = target;
	strings_t words = { 0 };
	int key = 0;

	options->nr_keys = 0;
	strings__split(&words, argument, ",");
	for (size_t i = 0; i < words.count && key >= 0; i++) {
		if (!strcmp(words.at[i], "offset"))
			continue;
		key = find_name(c2c_key_names, NR_C2C_KEYS, words.at[i], err);
		if (key >= 0 && !c2c_options__have_key(options, key))
			options->keys[options->nr_keys++] = key;
	}
	strings__free(&words);
	return key < 0 ? error__advise(err, "Choose from pid, tid, iaddr and dso.") : 0;
}

static int parse_node_detail(void *target, UNUSED const char *argument, UNUSED struct error *err)
{
	enum c2c_node_detail *detail = target;

	*detail = *detail == C2C_NODE_NUMBER ? C2C_NODE_SHARES : C2C_NODE_CPUS;
	return 0;
}

#define AT(member) offsetof(struct c2c_command, member)

static const struct option_spec specs[] = {
	{ 'd', "display", "KIND", parse_display, AT(view.tables.display),
	  "Rank by tot, lcl or rmt HITMs, or peer snoops" },
	{ 'c', "coalesce", "KEYS", parse_keys, AT(view.tables),
	  "Group a line's rows by pid, tid, iaddr, dso" },
	{ 'N', "node-info", NULL, parse_node_detail, AT(view.node_detail),
	  "Show shares by node; twice, the CPUs" },
	{ 0, "format", "FORMAT", option__document_format, AT(format), "text, json, csv or jsonl" },
	{ 0, "stats", NULL, option__flag, AT(stats_only), "Show only the statistics" },
	{ 0, "show-all", NULL, option__flag, AT(show_all), "Show every line and every verdict" },
	{ 0, "no-source", NULL, option__flag, AT(view.no_source),
	  "Leave out the Source:Line column" },
	{ 0, "full-symbols", NULL, option__flag, AT(view.full_symbols), "Do not cut long names" },
	{ 0, "double-cl", NULL, option__flag, AT(view.double_lines),
	  "Treat each pair of adjacent lines as one" },
	{ 0, "memory", "MIB", option__number, AT(memory_mib),
	  "Keep samples past this in a temporary file (64)" },
	{ 0, "stdio", NULL, option__flag, AT(stdio), "Print text, which is the only interface" },
	{ 0 },
};

static int analyze(struct c2c_command *command, struct access_log *log, struct c2c_results *results,
		   struct error *err)
{
	struct session *session = access_log__session(log);
	const struct recording *recording = session__recording(session);
	struct c2c_options *options = &command->view.tables;
	struct consumer consumer =
		timer_classes__before(&results->classes, recording, access_log__consumer(log));

	if (options->display == BY_ARCHITECTURE)
		options->display =
			recording->env->arch == ARCH_ARM64 ? C2C_DISPLAY_PEER : C2C_DISPLAY_TOTAL;
	if (command->show_all)
		options->lines = C2C_LINES_ALL;
	if (command->stats_only)
		options->lines = C2C_LINES_NONE;
	if (session__run(session, &consumer, err))
		return -1;
	if (!command->stats_only &&
	    sharing__analyze(&results->sharing, log, command->show_all ? SIZE_MAX : MOST_DIAGNOSED,
			     err))
		return -1;
	return c2c_tables__build(&results->tables, log, options, err);
}

static int print(const struct c2c_command *command, struct session *session,
		 const struct c2c_results *results, struct error *err)
{
	struct text text = { 0 };
	struct pager pager;
	int status;

	if (pager__start(&pager, COLOR_NEVER, err))
		return -1;
	timer_classes__describe(&results->classes, &text);
	c2c__print_statistics(&text, &results->tables, &command->view,
			      session__recording(session)->events);
	status = text__flush(&text, pager.fd, err);
	if (!status && !command->stats_only) {
		text__char(&text, '\n');
		c2c__print_title(&text, "                    Diagnosis");
		diagnosis__print(&text, &results->sharing);
		status = c2c__write_tables(pager.fd, &results->tables, &command->view, session, err)
				 ?: text__flush(&text, pager.fd, err);
	}
	pager__finish(&pager);
	text__free(&text);
	return status;
}

static int report(struct c2c_command *command, struct session *session, struct error *err)
{
	struct recording *recording = session__recording(session);
	struct access_log *log = access_log__new(
		session, recording->env->cacheline_size << command->view.double_lines,
		min_u64(command->memory_mib, SIZE_MAX / MIB) * MIB);
	struct c2c_results results = { 0 };
	int status = analyze(command, log, &results, err);

	if (!status && command->format) {
		c2c_export__add(&command->export, recording, &command->view, &results.tables,
				&results.sharing);
		status = command->export.status;
	} else if (!status) {
		status = print(command, session, &results, err);
	}
	sharing__free(&results.sharing);
	c2c_tables__free(&results.tables);
	access_log__free(log);
	return status;
}

/* What -d means by default depends on each recording. */
static int report_input(void *context, struct session *session, struct error *err)
{
	struct c2c_command *command = context;
	enum c2c_display display = command->view.tables.display;
	int status = report(command, session, err);

	command->view.tables.display = display;
	return status;
}

static int report_all(struct c2c_command *command, struct error *err)
{
	bool is_flat = command->format == EXPORT_CSV || command->format == EXPORT_JSONL;
	int status;

	if (command->session.inputs.count > 1 && !is_flat) {
		error__usage(err, "cache lines have no names by which to merge several recordings");
		return error__advise(err, "'memperf mem summary' merges their findings, and "
					  "--format csv or jsonl lists the lines of each.");
	}
	command->export = export_tables__begin(&c2c_schema, command->format, STDOUT_FILENO, err);
	status = inputs__read(&command->session, report_input, command, err);
	if (status < 0)
		command->export.status = -1;
	return export_tables__end(&command->export) ?: status;
}

int cmd_c2c_report(int argc, char **argv, struct error *err)
{
	struct c2c_command command = {
		.session.itrace = "M",
		.view.tables = { .display = BY_ARCHITECTURE, .keys = { C2C_KEY_IP }, .nr_keys = 1 },
		.memory_mib = ACCESS_LOG_DEFAULT_MEMORY / MIB,
	};
	const struct command_line line = {
		.command = "c2c report",
		.description =
			"Shows the cache lines that threads contend for, says whether that is "
			"false or true\nsharing, and what to change.",
		.examples = "memperf c2c record ./server && memperf c2c report\n"
			    "memperf c2c report -c tid,iaddr -NN\n"
			    "memperf c2c report --double-cl --pid 4242",
		.groups = (const struct option_group[]){ { specs, &command },
							 { session_option_specs, &command.session },
							 { 0 } },
		.lacking = "-g --call-graph -M --disassembler-style --objdump --stitch-lbr -v "
			   "--verbose",
	};
	int status = options__parse(&line, argc, argv, err);

	if (status > 0)
		status = report_all(&command, err);
	session_options__free(&command.session);
	return status;
}
