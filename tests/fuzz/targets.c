// SPDX-License-Identifier: GPL-2.0
/* Where a target has several ways to read its input, the input's last byte picks one. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/harness.h"
#include "util/base/memory.h"
#include "util/heap/log.h"
#include "util/heap/replay.h"
#include "util/pmu/event-spec.h"
#include "util/record/filter-parse.h"

struct use {
	command_fn *command;
	const char *arguments;
};

#define READ "-i input --symfs symfs/ --jobs 1 "
#define RECORD_KINDS                                                                          \
	"--show-task-events --show-mmap-events --show-switch-events --show-namespace-events " \
	"--show-cgroup-events --show-lost-events --show-bpf-events --show-text-poke-events"

static const struct use container_uses[] = {
	{ cmd_report, READ "--header-only -I" },
	{ cmd_report, READ "-D" },
	{ cmd_script, READ "--header -I -F +tod" },
	{ cmd_evlist, "-i input -v" },
	{ cmd_evlist, "-i input -g" },
	{ cmd_evlist, "-i input --trace-fields" },
	{ cmd_buildid_list, "-i input" },
	{ cmd_c2c_report, READ "-NN --show-all" },
	{ cmd_report, READ "-s cpu,socket,sym" },
	{ cmd_mem_summary, READ },
};

static const struct use record_uses[] = {
	{ cmd_script, READ RECORD_KINDS },
	{ cmd_script, READ "-F +pid,+misc,+flags,+dsoff,+srcline,+object,+type --deltatime" },
	{ cmd_script, READ "-F +iregs,+uregs,+brstack,+brstacksym,+brstackoff,+cgroup" },
	{ cmd_script, READ "--format jsonl" },
	{ cmd_script, READ "--format csv --time 10%-90%" },
	{ cmd_report, READ "-D" },
	{ cmd_report, READ },
	{ cmd_report, READ "--no-branch-stack --group -g fractal,callee,address" },
	{ cmd_report, READ "--no-branch-stack -H -s time,pid,symoff,transaction,trace" },
	{ cmd_mem_report, READ "-p --data-page-size" },
	{ cmd_mem_report, READ "-s dcacheline,object,typeoff -F overhead,op,cache,memory,snoop" },
	{ cmd_mem_report, READ "-D" },
	{ cmd_c2c_report, READ "--show-all -N -c pid,tid,iaddr,dso" },
	{ cmd_buildid_list, "-i input -H" },
	{ cmd_mem_summary, READ },
};

static const struct use spe_uses[] = {
	{ cmd_script, READ "-F +flags,+addr,+data_src,+weight,+op_class,+spe_events,+simd" },
	{ cmd_script, READ "--itrace=bl -F +brstack" },
	{ cmd_report, READ "-D" },
	{ cmd_report, READ "--itrace=i3i" },
	{ cmd_mem_report, READ },
	{ cmd_mem_report, READ "-s atomic,issue_lat,xlat_lat,vector_len,object" },
	{ cmd_c2c_report, READ "--show-all" },
	{ cmd_mem_summary, READ },
};

static const struct use heap_uses[] = {
	{ cmd_script, READ "-F object,object_offset,object_kind,type" },
	{ cmd_mem_report, READ "-s object,object_offset" },
	{ cmd_c2c_report, READ "--show-all" },
};

static void read_recording(const struct use *uses, size_t nr_uses, const u8 *data, size_t size)
{
	if (!size--)
		return;
	write_scratch_file("input", data, size);
	run_command(uses[data[size] % nr_uses].command, uses[data[size] % nr_uses].arguments);
}

static void fuzz_container(const u8 *data, size_t size)
{
	read_recording(container_uses, ARRAY_SIZE(container_uses), data, size);
}

static void fuzz_records(const u8 *data, size_t size)
{
	read_recording(record_uses, ARRAY_SIZE(record_uses), data, size);
}

static void fuzz_spe(const u8 *data, size_t size)
{
	read_recording(spe_uses, ARRAY_SIZE(spe_uses), data, size);
}

/* The input is the log's blocks, of the program in fixed.data. Ticks are nanoseconds. */
static void replay_log(const u8 *data, size_t size)
{
	size_t page = getpagesize(), log_size = page + align_up(size, page);
	u8 *log = mmap(NULL, log_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct tick_clock clock = { 0 };
	struct text out = { 0 };
	struct error err;

	memcpy(log + page, data, size);
	vec__push(&clock.pairs, (struct keyed){ 0, 0 });
	vec__push(&clock.pairs, (struct keyed){ 1UL << 50, 1UL << 50 });
	if (heap__replay("fixed.data", log, log_size, &clock, &out, &err))
		abort();
	text__free(&out);
	tick_clock__free(&clock);
	munmap(log, log_size);
}

static void fuzz_heap(const u8 *data, size_t size)
{
	if (size && data[0] == 'P')
		read_recording(heap_uses, ARRAY_SIZE(heap_uses), data, size);
	else
		replay_log(data, size);
}

static void fuzz_event_syntax(const u8 *data, size_t size)
{
	static struct host *host;
	char *list = must_strndup((const char *)data, size);
	event_specs_t events = { 0 };
	struct error err;

	host = host ?: host__new(&err);
	if (!host)
		abort();
	event_specs__parse(&events, host, list, &err);
	event_specs__free(&events);
	free(list);
}

static void fuzz_filter(const u8 *data, size_t size)
{
	char *expression = must_strndup((const char *)data, size);
	conditions_t conditions = { 0 };
	struct error err;

	conditions__parse(&conditions, expression, &err);
	vec__free(&conditions);
	free(expression);
}

static void fuzz_symbol_lists(const u8 *data, size_t size)
{
	write_scratch_file("symfs/tmp/perf-1000.map", data, size);
	run_command(cmd_script, "-i fixed.data --symfs symfs/ --jobs 1 "
				"--kallsyms symfs/tmp/perf-1000.map");
}

const struct target fuzz_targets[] = {
	{ "container", fuzz_container },
	{ "records", fuzz_records },
	{ "spe", fuzz_spe },
	{ "heap", fuzz_heap },
	{ "event-syntax", fuzz_event_syntax },
	{ "filter", fuzz_filter },
	{ "symbol-lists", fuzz_symbol_lists },
	{ 0 },
};
