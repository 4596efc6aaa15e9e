// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/builtin.h"
#include "util/base/options.h"
#include "util/record/doctor.h"

int cmd_mem_doctor(int argc, char **argv, struct error *err)
{
	const struct command_line line = {
		.command = "mem doctor",
		.description =
			"Shows what this machine can sample and, where it cannot, what to change.\n"
			"The exit status is 0 if 'mem record' would work.",
		.examples = "memperf mem doctor",
		.groups = &(struct option_group){ 0 },
	};
	int parsed = options__parse(&line, argc, argv, err), works;
	struct text findings = { 0 };

	if (parsed <= 0)
		return parsed;
	works = doctor__examine(&findings, err);
	if (works >= 0 && text__flush(&findings, STDOUT_FILENO, err))
		works = -1;
	text__free(&findings);
	if (works < 0)
		return -1;
	return works ? EXIT_WHOLE : EXIT_FAILED;
}
