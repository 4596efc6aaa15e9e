// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"
#include "util/record/recorder.h"

int cmd_c2c_record(int argc, char **argv, struct error *err)
{
	static const struct command_line line = {
		.command = "c2c record",
		.description =
			"Samples loads and stores for 'c2c report', with physical addresses if allowed.",
		.examples = "memperf c2c record -- ./program\n"
			    "memperf c2c record -u -g -p 1234 -- sleep 10",
	};

	return record__command(RECORD_SHARING, &line, argc, argv, err);
}
