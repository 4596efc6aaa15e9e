// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/builtin.h"
#include "util/base/options.h"
#include "util/ui/evlist.h"

struct settings {
	const char *input;
	bool force;
	struct evlist_options show;
};

#define AT(member) offsetof(struct settings, member)

static const struct option_spec specs[] = {
	{ 'i', "input", "FILE", option__string, AT(input), "The recording; - is standard input" },
	{ 'f', "force", NULL, option__flag, AT(force), "Read a file that another user owns" },
	{ 'v', "verbose", NULL, option__flag, AT(show.verbose), "Show each event's attribute" },
	{ 'F', "freq", NULL, option__flag, AT(show.frequency), "Show the frequency or period" },
	{ 'g', "group", NULL, option__flag, AT(show.groups), "Show the events in their groups" },
	{ 0, "trace-fields", NULL, option__flag, AT(show.trace_fields),
	  "Show the fields of tracepoints" },
	{ 0 },
};

static int list_events(const struct settings *settings, struct error *err)
{
	struct reader *reader = reader__open(settings->input, settings->force, err);
	struct text out = { 0 };
	int status;

	if (!reader)
		return -1;
	evlist__print(&out, reader, &settings->show);
	status = text__flush(&out, STDOUT_FILENO, err) ? -1 : (int)reader__conclude(reader);
	text__free(&out);
	reader__close(reader);
	return status;
}

int cmd_evlist(int argc, char **argv, struct error *err)
{
	struct settings settings = { 0 };
	const struct evlist_options *show = &settings.show;
	const struct command_line line = {
		.command = "evlist",
		.description = "List the events of a recording.",
		.examples = "memperf evlist\nmemperf evlist -v -i old.data",
		.groups = (struct option_group[]){ { specs, &settings }, { 0 } },
	};
	int parsed = options__parse(&line, argc, argv, err);

	if (parsed <= 0)
		return parsed;
	if (show->groups && (show->verbose || show->frequency || show->trace_fields))
		return error__usage(err, "--group cannot be used with -v, -F or --trace-fields");
	return list_events(&settings, err);
}
