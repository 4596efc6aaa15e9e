// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "tools/builtin.h"
#include "util/analysis/cost.h"
#include "util/record/recorder.h"
#include "util/ui/pager.h"
#include "util/ui/summary.h"

struct summary_command {
	struct session_options session;
	struct record_options record;
	const char *html;
	bool json;
	bool no_heap;
};

static int parse_format(void *target, const char *argument, struct error *err)
{
	*(bool *)target = !strcmp(argument, "json");
	if (*(bool *)target || !strcmp(argument, "text"))
		return 0;
	return error__set(err, "'%s' is neither text nor json", argument);
}

/* Not option__flag, which would take "--heap" from the recorder. */
static int parse_no_heap(void *target, UNUSED const char *argument, UNUSED struct error *err)
{
	*(bool *)target = true;
	return 0;
}

static int refuse_input(UNUSED void *target, UNUSED const char *argument, struct error *err)
{
	return error__set(err, "give either a recording to read or a command to record");
}

#define AT(member) offsetof(struct summary_command, member)

static const struct option_spec specs[] = {
	{ 0, "html", "FILE", option__string, AT(html), "Also write a page with charts and tables" },
	{ 0, "format", "FORMAT", parse_format, AT(json), "text or json (text)" },
	{ 0 },
};

static const struct option_spec recording_specs[] = {
	{ 0, "no-heap", NULL, parse_no_heap, AT(no_heap), "Do not track allocations" },
	{ 'i', "input", "FILE", refuse_input, 0, NULL },
	{ 0 },
};

/* The letters of reading and of recording clash, so "--" decides which are meant. */
static int find_separator(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--"))
			return i;
	return 0;
}

/* Returns 1, 0 after printing the help, or -1. */
static int parse(struct summary_command *command, int argc, char **argv, struct error *err)
{
	const struct option_group for_reading[] = { { specs, command },
						    { session_option_specs, &command->session },
						    { 0 } };
	const struct option_group for_recording[] = { { specs, command },
						      { recording_specs, command },
						      { mem_record_option_specs, &command->record },
						      { record_option_specs, &command->record },
						      { session_option_specs, &command->session },
						      { 0 } };
	int separator = find_separator(argc, argv);
	const struct command_line line = {
		.command = "mem summary",
		.operands = "[-- COMMAND...]",
		.description =
			"Says on one screen which data is slow, why, and what to try.\n"
			"With a command, it first records that as 'mem record --heap' would, and takes its "
			"options;\n--no-heap leaves the allocations untracked.",
		.examples = "memperf mem summary -- ./program\n"
			    "memperf mem summary --html page.html\n"
			    "memperf mem summary --ldlat 100 --pid 1234 -- sleep 10\n"
			    "memperf mem summary -i a.data -i b.data --format json",
		.groups = separator ? for_recording : for_reading,
	};
	int first = options__parse(&line, argc, argv, err);

	if (first <= 0)
		return first;
	if (first != (separator ? separator + 1 : argc)) {
		error__usage(err, "unexpected argument '%s'", argv[min_u64(first, argc - 1)]);
		return error__advise(err, "Put -i before a recording, or -- before a command.");
	}
	if (separator && first == argc)
		return error__usage(err, "no command follows --");
	if (!command->session.itrace || strcmp(command->session.itrace, COST_ITRACE) != 0)
		return error__usage(
			err,
			"a summary counts each SPE record once, as --itrace=" COST_ITRACE " does");
	command->record.command = separator ? &argv[first] : NULL;
	return 1;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !strcmp(a, b) || (!stat(a, &first) && !stat(b, &second) &&
				 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static int check_files(const struct summary_command *command, struct error *err)
{
	const strings_t *inputs = &command->session.inputs;
	const char *output = command->record.output;
	bool clashes = command->html && !inputs->count && is_same_file(command->html, output);
	struct stat status;

	vec__each(input, inputs)
		clashes |= command->html && is_same_file(command->html, *input);
	if (clashes)
		return error__usage(err, "--html %s would overwrite the recording", command->html);
	if (command->record.command &&
	    (!strcmp(output, "-") || (!stat(output, &status) && !S_ISREG(status.st_mode))))
		return error__usage(
			err, "the recording is read again for the summary, so -o must name a file");
	return 0;
}

/* Returns the command's exit status, or -1. */
static int record(struct summary_command *command, struct error *err)
{
	struct record_options *options = &command->record;
	bool attaches = options->pids.count || options->tids.count;
	size_t nr_variables = 0;
	char **own_environment;
	int status;

	options->heap = !command->no_heap && (options->heap || !attaches);
	vec__push(&command->session.inputs, must_strdup(options->output));

	/* Heap tracking changes the environment for the command, and a pager must not get that. */
	while (environ[nr_variables++])
		;
	own_environment = must_memdup(environ, nr_variables * sizeof(*environ));
	status = record__run(options, err);
	environ = own_environment;
	return status;
}

static int show(const struct summary_command *command, const struct summary *summary,
		struct error *err)
{
	struct pager pager = { .fd = STDOUT_FILENO };
	struct text text = { 0 };
	int status;

	if (command->html && summary__write_html(summary, command->html, err))
		return -1;
	if (command->json)
		json__print(summary__json(summary, false), true, &text);
	else
		summary__print(summary, &text);
	status = pager__start(&pager, COLOR_NEVER, err) ?: text__flush(&text, pager.fd, err);
	pager__finish(&pager);
	text__free(&text);
	return status;
}

static int summarise(const struct summary_command *command, struct error *err)
{
	const strings_t *inputs = &command->session.inputs;
	struct summary summary = summary__new(command->html);
	int status = EXIT_WHOLE;

	for (size_t i = 0; status >= 0 && i < (inputs->count ?: 1); i++)
		status = summary__add(&summary, &command->session,
				      inputs->count ? inputs->at[i] : NULL, err)
				 ?: status;
	if (status >= 0) {
		summary__finish(&summary);
		status = show(command, &summary, err) ?: status;
	}
	summary__free(&summary);
	return status;
}

static int run(struct summary_command *command, struct error *err)
{
	const struct record_options *options = &command->record;
	int of_command;

	if (check_files(command, err))
		return -1;
	of_command = options->command ? record(command, err) : 0;
	if (of_command < 0 || options->dry_run || strings__contain(&options->memory.tags, "list"))
		return of_command;
	if (of_command)
		notice("the command ended with status %d", of_command);
	return summarise(command, err) ?: of_command;
}

int cmd_mem_summary(int argc, char **argv, struct error *err)
{
	struct summary_command command = { .session.itrace = COST_ITRACE,
					   .record = record_options__defaults(RECORD_MEMORY) };
	int status = parse(&command, argc, argv, err);

	if (status > 0)
		status = run(&command, err);
	session_options__free(&command.session);
	record_options__free(&command.record);
	return status;
}
