// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"
#include "util/record/recorder.h"

int cmd_record(int argc, char **argv, struct error *err)
{
	static const struct command_line line = {
		.command = "record",
		.description = "Samples any event in a command, in running tasks or on whole CPUs.",
		.examples = "memperf record -e cpu-clock -g -- ./program\n"
			    "memperf record -e page-faults -c 1 -d -p 1234\n"
			    "memperf record -e cpu/mem-loads,ldlat=100/P -d -W -a -- sleep 5",
	};

	return record__command(RECORD_ANY_EVENT, &line, argc, argv, err);
}
