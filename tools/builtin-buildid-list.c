// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/builtin.h"
#include "util/data/reader.h"
#include "util/symbols/running.h"
#include "util/ui/buildid-list.h"

struct settings {
	const char *input;
	bool force;
	bool with_hits;
	bool kernel;
};

#define AT(member) offsetof(struct settings, member)

static const struct option_spec specs[] = {
	{ 'i', "input", "FILE", option__string, AT(input),
	  "The recording, or an ELF file; - is standard input" },
	{ 'f', "force", NULL, option__flag, AT(force), "Read a file that another user owns" },
	{ 'H', "with-hits", NULL, option__flag, AT(with_hits), "Only binaries that have samples" },
	{ 'k', "kernel", NULL, option__flag, AT(kernel), "Show the running kernel's build id" },
	{ 0 },
};

static int list_recording(struct text *out, const struct settings *settings, struct error *err)
{
	const struct session_options options = { .force = settings->force };
	struct session *session = session__open_path(&options, settings->input, err);
	int status = -1;

	if (!session)
		return -1;
	if (buildid_list__is_stored(session, settings->with_hits)) {
		buildid_list__print_stored(out, session__recording(session)->env);
		status = reader__conclude(session__reader(session));
	} else if (!buildid_list__print_hits(out, session, err)) {
		status = session__conclude(session);
	}
	session__close(session);
	return status;
}

static int list(struct text *out, const struct settings *settings, struct error *err)
{
	struct build_id id = { 0 };

	if (settings->kernel)
		id = running_kernel__build_id();
	else if (settings->input)
		id = build_id__of_file(settings->input);
	if (id.size) {
		text__printf(out, "%s\n", build_id__text(&id).hex);
		return EXIT_WHOLE;
	}
	if (settings->kernel)
		return error__set(err, "the running kernel does not show its build id");
	return list_recording(out, settings, err);
}

int cmd_buildid_list(int argc, char **argv, struct error *err)
{
	struct settings settings = { 0 };
	const struct command_line line = {
		.command = "buildid-list",
		.description = "List the binaries of a recording, with their build ids.",
		.examples = "memperf buildid-list\nmemperf buildid-list -i ./program",
		.groups = (struct option_group[]){ { specs, &settings }, { 0 } },
		.lacking = "-m --kernel-maps -v --verbose",
	};
	struct text out = { 0 };
	int status = options__parse(&line, argc, argv, err);

	if (status <= 0)
		return status;
	if (settings.kernel && (settings.input || settings.with_hits))
		return error__usage(err, "--kernel reads no recording, so it takes no -i or -H");
	status = list(&out, &settings, err);
	if (status >= 0 && text__flush(&out, STDOUT_FILENO, err))
		status = -1;
	text__free(&out);
	return status;
}
