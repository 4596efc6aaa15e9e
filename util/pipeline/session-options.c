// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/session.h"

static int add_input(void *target, const char *path, UNUSED struct error *err)
{
	vec__push((strings_t *)target, must_strdup(path));
	return 0;
}

static int parse_jobs(void *target, const char *argument, struct error *err)
{
	u64 *jobs = target;

	if (!parse_u64(argument, jobs) || !*jobs || *jobs > POOL_MAX_WORKERS)
		return error__set(err, "'%s' is not a number from 1 to %d", argument,
				  POOL_MAX_WORKERS);
	return 0;
}

#define AT(member) offsetof(struct session_options, member)

const struct option_spec session_option_specs[] = {
	{ 'i', "input", "FILE", add_input, AT(inputs),
	  "Read this recording; - is stdin (perf.data)" },
	{ 'f', "force", NULL, option__flag, AT(force), "Read it even if another user owns it" },
	{ 0, "jobs", "N", parse_jobs, AT(jobs), "Use N workers (one for each core)" },
	{ 0, "itrace", "[KINDS]", option__string, AT(itrace),
	  "Make these events from an SPE trace (all)" },
	{ 0, "no-itrace", NULL, option__flag, AT(no_itrace), "Leave the trace undecoded" },
	{ 'C', "cpu", "LIST", option__ranges, AT(filter.cpus), "Only samples on these CPUs" },
	{ 0, "time", "START,STOP", option__string, AT(filter.time), "Only samples in this time" },
	{ 0, "pid", "LIST", option__ranges, AT(filter.pids), "Only these processes" },
	{ 0, "tid", "LIST", option__ranges, AT(filter.tids), "Only these threads" },
	{ 'c', "comms", "LIST", option__list, AT(filter.comms), "Only threads with these names" },
	{ 'd', "dsos", "LIST", option__list, AT(filter.dsos), "Only code in these binaries" },
	{ 'S', "symbols", "LIST", option__list, AT(filter.symbols),
	  "Only code in these functions" },
	{ 0, "symfs", "DIR", option__string, AT(symbols.symfs), "Look for binaries under DIR" },
	{ 0, "kallsyms", "FILE", option__string, AT(symbols.kallsyms),
	  "The recorded kernel's symbols" },
	{ 'k', "vmlinux", "FILE", option__string, AT(symbols.vmlinux),
	  "The recorded kernel's image" },
	{ 0, "buildid-dir", "DIR", option__string, AT(symbols.buildid_dir),
	  "The build-id cache (~/.debug)" },
	{ 0, "no-demangle", NULL, option__flag, AT(symbols.no_demangle),
	  "Leave C++ and Rust names mangled" },
	{ 0 },
};

void session_options__free(struct session_options *options)
{
	strings__free(&options->inputs);
	filter_options__free(&options->filter);
}
