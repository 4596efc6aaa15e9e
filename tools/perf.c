// SPDX-License-Identifier: GPL-2.0
/* Finds the command, runs it, and prints its error. */
#include <signal.h>
#include <stdio.h>

#include "tools/builtin.h"
#include "util/analysis/report-keys.h"
#include "util/base/words.h"
#include "util/pipeline/field-table.h"
#include "util/ui/script-fields.h"

struct command {
	const char *family; /* "mem", "c2c", or NULL */
	const char *name;
	command_fn *run;
	const char *purpose;
};

static const struct command commands[] = {
	{ "mem", "summary", cmd_mem_summary, "Say on one screen which data is slow, and why" },
	{ "mem", "record", cmd_mem_record, "Sample a program's loads and stores" },
	{ "mem", "report", cmd_mem_report, "Group memory samples by level, code and data" },
	{ "mem", "diff", cmd_mem_diff, "Show what changed between two recordings" },
	{ "mem", "doctor", cmd_mem_doctor, "Show what this machine can sample" },
	{ "c2c", "record", cmd_c2c_record, "Sample for the analysis of cache-line sharing" },
	{ "c2c", "report", cmd_c2c_report, "Find contended cache lines and diagnose them" },
	{ NULL, "record", cmd_record, "Sample any event" },
	{ NULL, "report", cmd_report, "Group samples of any event" },
	{ NULL, "script", cmd_script, "Print every sample" },
	{ NULL, "evlist", cmd_evlist, "List a recording's events" },
	{ NULL, "buildid-list", cmd_buildid_list, "List a recording's binaries" },
};

static bool in_family(const struct command *command, const char *family)
{
	return !strcmp(command->family ?: "", family ?: "");
}

static bool is_family(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].family && in_family(&commands[i], word))
			return true;
	return false;
}

/* As in perf, three letters are enough within a family: "mem rec", "c2c rep". */
static const struct command *find_command(const char *family, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct command *command = &commands[i];
		bool may_be_short = family && strlen(word) >= 3;

		if (in_family(command, family) && starts_with(command->name, word) &&
		    (may_be_short || !strcmp(command->name, word)))
			return command;
	}
	return NULL;
}

static int list_commands(const char *family)
{
	printf("Usage: memperf COMMAND [OPTIONS]\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct command *command = &commands[i];
		char words[32];

		if (family && !in_family(command, family))
			continue;
		snprintf(words, sizeof(words), "%s%s%s", command->family ?: "",
			 command->family ? " " : "", command->name);
		printf("  %-14s %s\n", words, command->purpose);
	}
	printf("\nExamples:\n"
	       "  memperf mem summary -- ./program\n"
	       "  memperf mem report --help\n");
	return EXIT_WHOLE;
}

/* This and the next serve completion. */
static int list_keys(void)
{
	for (size_t i = 0; quantity__at(i); i++)
		puts(quantity__at(i)->name);
	for (size_t i = 0; field_table__at(i); i++)
		puts(field_table__at(i)->name);
	return EXIT_WHOLE;
}

static int list_script_fields(void)
{
	for (unsigned int bit = 0; bit < FIRST_EXTRA_BIT; bit++)
		puts(script_field__name(BIT(bit)));
	for (size_t i = 0; field_table__at(i); i++)
		puts(field_table__at(i)->name);
	return EXIT_WHOLE;
}

static int reject_command(const char *family, const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (in_family(&commands[i], family))
			suggestion__consider(&suggestion, commands[i].name);
		else if (!family)
			suggestion__consider(&suggestion, commands[i].family);
	}
	error__usage(err, "unknown command '%s'", word);
	suggestion__advise(&suggestion, "", err);
	return error__advise(err, "See 'memperf --help'.");
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

/* perf takes options on either side of the second word, as in "mem -t load record". */
static int run_family(int argc, char **argv, struct error *err)
{
	const char *family = argv[0];

	if (argc == 1 || asks_for_help(argv[1]))
		return list_commands(family);
	for (int i = 1; i < argc; i++) {
		const struct command *command = find_command(family, argv[i]);
		bool follows_option = argv[i - 1][0] == '-';

		if (command) {
			argv[0] = argv[i];
			memmove(&argv[i], &argv[i + 1], (argc - i) * sizeof(*argv));
			return command->run(argc - 1, argv, err);
		}
		if (argv[i][0] != '-' && !follows_option)
			return reject_command(family, argv[i], err);
	}
	return error__usage(err, "'%s' needs a command, such as 'record' or 'report'", family);
}

static int run(int argc, char **argv, struct error *err)
{
	const struct command *command;

	if (!argc || (argc == 1 && asks_for_help(argv[0])))
		return list_commands(NULL);
	if (asks_for_help(argv[0])) {
		memmove(&argv[0], &argv[1], (argc - 1) * sizeof(*argv));
		argv[argc - 1] = "--help";
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-v") ||
	    !strcmp(argv[0], "version")) {
		puts("memperf version " MEMPERF_VERSION);
		return EXIT_WHOLE;
	}
	if (!strcmp(argv[0], "--list-keys"))
		return list_keys();
	if (!strcmp(argv[0], "--list-fields"))
		return list_script_fields();
	if (is_family(argv[0]))
		return run_family(argc, argv, err);
	command = find_command(NULL, argv[0]);
	return command ? command->run(argc, argv, err) : reject_command(NULL, argv[0], err);
}

static void do_nothing(UNUSED int number)
{
}

int main(int argc, char **argv)
{
	struct error err = { .status = EXIT_FAILED };
	int status;

	/* Our parent may ignore it, and "| head" should end us quietly. */
	signal(SIGPIPE, SIG_DFL);
	/* So that a write past a size limit fails. Unlike SIG_IGN, no program inherits this. */
	signal(SIGXFSZ, do_nothing);
	status = run(argc - 1, argv + 1, &err);
	if (status >= 0 && (fflush(stdout) || ferror(stdout)))
		status = error__system(&err, "cannot write the output");
	if (status >= 0)
		return status;
	error__print(&err);
	return err.status;
}
