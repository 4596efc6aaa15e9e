// SPDX-License-Identifier: GPL-2.0
#include "util/base/options.h"

#include <getopt.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/ranges.h"
#include "util/base/text.h"
#include "util/base/words.h"

#define FIRST_LONG_CODE 256
#define HELP_COLUMN 30

enum action {
	PARSE,
	CLEAR_FLAG,
	REFUSE,
	SHOW_HELP,
};

/* One way to spell an option: "-x" or "--name". */
struct spelling {
	char *word;
	enum action action;
	const struct option_spec *spec;
	void *target;
};

typedef VEC(struct spelling) spellings_t;

int option__flag(void *target, UNUSED const char *argument, UNUSED struct error *err)
{
	*(bool *)target = true;
	return 0;
}

int option__string(void *target, const char *argument, UNUSED struct error *err)
{
	*(const char **)target = argument;
	return 0;
}

int option__number(void *target, const char *argument, struct error *err)
{
	return parse_u64(argument, target) ? 0 : error__set(err, "'%s' is not a number", argument);
}

int option__list(void *target, const char *argument, struct error *err)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	strings_t items = { 0 };
	int status = 0;

	strings__split(&items, argument, ",");
	if (!items.count)
		return error__set(err, "the list is empty");
	vec__each(item, &items) {
		const char *path = starts_with(*item, "file://") ? *item + strlen("file://") : NULL;
		char *lines = path ? file__read_all(path, NULL) : must_strdup(*item);

		if (!lines) {
			status = error__system(err, "%s", path);
			break;
		}
		strings__split(target, lines + (starts_with(lines, byte_order_mark) ? 3 : 0), "\n");
		free(lines);
	}
	strings__free(&items);
	if (!status && !((strings_t *)target)->count)
		return error__set(err, "the list is empty");
	return status;
}

int option__ranges(void *target, const char *argument, struct error *err)
{
	if (ranges__parse(target, argument, err))
		return -1;
	return ((ranges_t *)target)->count ? 0 : error__set(err, "the list is empty");
}

static const struct spelling *find_spelling(const spellings_t *spellings, const char *word)
{
	vec__each(spelling, spellings)
		if (!strcmp(spelling->word, word))
			return spelling;
	return NULL;
}

static void add_spelling(spellings_t *spellings, char *word, enum action action,
			 const struct option_spec *spec, void *target)
{
	if (find_spelling(spellings, word))
		free(word);
	else
		vec__push(spellings, (struct spelling){ word, action, spec, target });
}

static void add_spec(spellings_t *spellings, const struct option_spec *spec, void *target)
{
	if (spec->letter)
		add_spelling(spellings, must_asprintf("-%c", spec->letter), PARSE, spec, target);
	if (!spec->name)
		return;
	add_spelling(spellings, must_asprintf("--%s", spec->name), PARSE, spec, target);
	if (spec->parse == option__flag)
		add_spelling(spellings,
			     starts_with(spec->name, "no-") ? must_asprintf("-%s", spec->name + 2)
							    : must_asprintf("--no-%s", spec->name),
			     CLEAR_FLAG, spec, target);
}

static spellings_t list_spellings(const struct command_line *line)
{
	spellings_t spellings = { 0 };
	strings_t lacking = { 0 };

	for (const struct option_group *group = line->groups; group->specs; group++)
		for (const struct option_spec *spec = group->specs; spec->letter || spec->name;
		     spec++)
			add_spec(&spellings, spec, (char *)group->values + spec->offset);
	add_spelling(&spellings, must_strdup("-h"), SHOW_HELP, NULL, NULL);
	add_spelling(&spellings, must_strdup("--help"), SHOW_HELP, NULL, NULL);

	strings__split(&lacking, line->lacking ?: "", " ");
	vec__each(word, &lacking)
		add_spelling(&spellings, *word, REFUSE, NULL, NULL);
	vec__free(&lacking);
	return spellings;
}

static bool is_long(const struct spelling *spelling)
{
	return spelling->word[1] == '-';
}

static int argument_kind(const struct spelling *spelling)
{
	if (spelling->action == REFUSE)
		return optional_argument;
	if (spelling->action != PARSE || !spelling->spec->argument)
		return no_argument;
	return spelling->spec->argument[0] == '[' ? optional_argument : required_argument;
}

static void describe_option(struct text *help, const struct spelling *letter,
			    const struct spelling *name)
{
	const struct option_spec *spec = (name ?: letter)->spec;
	size_t start = help->length;

	text__printf(help, "  %2s%s%s", letter ? letter->word : "",
		     !name    ? ""
		     : letter ? ", "
			      : "  ",
		     name ? name->word : "");
	if (spec->argument && spec->argument[0] == '[')
		text__printf(help, "[%s%s", name ? "=" : "", spec->argument + 1);
	else if (spec->argument)
		text__printf(help, " %s", spec->argument);
	text__pad_from(help, start, -HELP_COLUMN);
	text__printf(help, " %s\n", spec->help);
}

static int print_help(const struct command_line *line, const spellings_t *spellings,
		      struct error *err)
{
	strings_t examples = { 0 };
	struct text help = { 0 };
	int status;

	text__printf(&help, "Usage: memperf %s [OPTIONS]%s%s\n\n%s\n\nOptions:\n", line->command,
		     line->operands ? " " : "", line->operands ?: "", line->description);
	for (size_t i = 0; i < spellings->count; i++) {
		const struct spelling *first = &spellings->at[i];

		if (first->action != PARSE || !first->spec->help)
			continue;
		/* A letter is followed by its name, if it has one, and at the least by "-h". */
		if (is_long(first))
			describe_option(&help, NULL, first);
		else if (first[1].spec == first->spec && first[1].action == PARSE)
			describe_option(&help, first, &spellings->at[++i]);
		else
			describe_option(&help, first, NULL);
	}
	text__printf(&help, "%-*s Show this help\n\nExamples:\n", HELP_COLUMN, "  -h, --help");
	strings__split(&examples, line->examples, "\n");
	vec__each(example, &examples)
		text__printf(&help, "  %s\n", *example);
	strings__free(&examples);

	status = text__flush(&help, STDOUT_FILENO, err);
	text__free(&help);
	return status;
}

/* getopt gives the same answer for an unknown name, an ambiguous one, and a value on a flag. */
static int reject_long(const spellings_t *spellings, const char *typed, struct error *err)
{
	char *word = must_strndup(typed, strcspn(typed, "="));
	struct suggestion suggestion = { .typed = word };

	error__usage(err, "unknown option '%s'", word);
	vec__each(spelling, spellings) {
		if (!is_long(spelling) || spelling->action == REFUSE)
			continue;
		if (starts_with(spelling->word, word)) {
			error__usage(err, "option '%s' is ambiguous", word);
			suggestion.best = spelling->word;
			break;
		}
		suggestion__consider(&suggestion, spelling->word);
	}
	suggestion__advise(&suggestion, "", err);
	free(word);
	return -1;
}

static const struct spelling *spelling_of_code(const spellings_t *spellings, int code)
{
	if (code >= FIRST_LONG_CODE)
		return &spellings->at[code - FIRST_LONG_CODE];
	return find_spelling(spellings, (char[]){ '-', code, '\0' });
}

static int reject(const spellings_t *spellings, int code, const char *typed, struct error *err)
{
	const struct spelling *spelling = optopt ? spelling_of_code(spellings, optopt) : NULL;

	if (spelling)
		return error__usage(err, "option '%s' %s", spelling->word,
				    code == ':' ? "needs a value" : "takes no value");
	if (optopt)
		return error__usage(err, "unknown option '-%c'", optopt);
	return reject_long(spellings, typed, err);
}

static int apply(const struct spelling *spelling, struct error *err)
{
	if (spelling->action == REFUSE)
		return error__usage(err, "memperf does not have perf's option '%s'",
				    spelling->word);
	if (spelling->action == CLEAR_FLAG) {
		*(bool *)spelling->target = false;
		return 0;
	}
	if (!spelling->spec->parse(spelling->target, optarg, err))
		return 0;
	err->status = EXIT_USAGE;
	return error__wrap(err, "%s", spelling->word);
}

static int run_getopt(const struct command_line *line, const spellings_t *spellings, int argc,
		      char **argv, const char *letters, const struct option *names,
		      struct error *err)
{
	optind = 0;
	for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
		const struct spelling *spelling = spelling_of_code(spellings, code);

		if (!spelling)
			return reject(spellings, code, argv[optind - 1], err);
		if (spelling->action == SHOW_HELP)
			return print_help(line, spellings, err);
		/* As in perf, an optional value may also be the next word. */
		if (argument_kind(spelling) == optional_argument && !optarg && !line->operands &&
		    optind < argc && argv[optind][0] != '-')
			optarg = argv[optind++];
		if (apply(spelling, err))
			return -1;
	}
	if (optind < argc && !line->operands)
		return error__usage(err, "unexpected argument '%s'", argv[optind]);
	return optind;
}

int options__parse(const struct command_line *line, int argc, char **argv, struct error *err)
{
	spellings_t spellings = list_spellings(line);
	VEC(struct option) names = { 0 };
	struct text letters = { 0 };
	int first_operand;

	text__string(&letters, "+:");
	vec__each(spelling, &spellings) {
		int kind = argument_kind(spelling);

		if (is_long(spelling)) {
			vec__push(&names,
				  (struct option){ spelling->word + 2, kind, NULL,
						   FIRST_LONG_CODE + (spelling - spellings.at) });
		} else {
			text__char(&letters, spelling->word[1]);
			text__repeat(&letters, ':', kind);
		}
	}
	vec__push(&names, (struct option){ 0 });

	first_operand =
		run_getopt(line, &spellings, argc, argv, text__cstring(&letters), names.at, err);
	if (first_operand < 0 && err->status == EXIT_USAGE)
		error__advise(err, "See 'memperf %s --help'.", line->command);

	vec__each(spelling, &spellings)
		free(spelling->word);
	vec__free(&spellings);
	vec__free(&names);
	text__free(&letters);
	return first_operand;
}
