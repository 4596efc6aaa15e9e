// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"
#include "util/record/recorder.h"

int cmd_mem_record(int argc, char **argv, struct error *err)
{
	static const struct command_line line = {
		.command = "mem record",
		.description =
			"Samples loads and stores, with their addresses, latencies and data sources.\n"
			"Without a memory PMU, an x86-64 machine uses the timer sampler.",
		.examples = "memperf mem record -- ./program\n"
			    "memperf mem record -t load --ldlat 200 --pid 1234 -- sleep 10\n"
			    "memperf mem record -e list",
	};

	return record__command(RECORD_MEMORY, &line, argc, argv, err);
}
