// SPDX-License-Identifier: GPL-2.0
#include "util/record/options.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#define MAX_ZSTD_LEVEL 22
#define MAX_RING_SIZE (1024 * MIB)

#define AT(member) offsetof(struct record_options, member)

static const char lacking[] =
	"-f --force -b --branch-any -j --branch-filter -G --cgroup -I --intr-regs --user-regs -n --no-samples "
	"-r --realtime -S --snapshot -s --stat -u --uid --affinity --aio --all-cgroups "
	"--aux-sample --buildid-mmap --control --data-mmap --debuginfod --exclude-perf "
	"--kcore --kernel-callchains --user-callchains --latency --mmap-flush --namespaces "
	"--no-bpf-event --no-buffering --num-thread-synthesize --off-cpu --off-cpu-thresh "
	"--overwrite --proc-map-timeout --running-time --sample-identifier --sample-mem-info "
	"--setup-filter --strict-freq --switch-max-files --switch-output --switch-output-event "
	"--synth --tail-synthesize --threads --timestamp-filename --vmlinux";

static int parse_events(void *target, const char *argument, UNUSED struct error *err)
{
	vec__push((strings_t *)target, must_strdup(argument));
	return 0;
}

static int parse_filter(void *target, const char *argument, UNUSED struct error *err)
{
	struct record_options *options = target;

	vec__push(&options->filters, (struct filter_option){ argument, options->events.count });
	return 0;
}

static int parse_positive(void *target, const char *argument, struct error *err)
{
	if (option__number(target, argument, err))
		return -1;
	return *(u64 *)target && *(u64 *)target <= INT64_MAX
		       ? 0
		       : error__set(err, "'%s' is out of range", argument);
}

static int parse_frequency(void *target, const char *argument, struct error *err)
{
	*(u64 *)target = FREQUENCY_MAX;
	return strcasecmp(argument, "max") ? parse_positive(target, argument, err) : 0;
}

/* A number with B, K, M or G after it, or else a count of `unit`. */
static int parse_size(u64 *size, const char *word, u64 unit, struct error *err)
{
	static const char suffixes[] = "BKMG";
	const char *suffix;
	char *end;
	u64 count = strtoull(word, &end, 10);

	suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
	if (suffix)
		unit = BIT(10 * (suffix - suffixes));
	if (!isdigit((unsigned char)*word) || end[!!suffix] || !count ||
	    __builtin_mul_overflow(count, unit, size))
		return error__set(err, "'%s' is not a size", word);
	return 0;
}

static int parse_max_size(void *target, const char *argument, struct error *err)
{
	return parse_size(target, argument, 1, err);
}

static int parse_ring_size(u64 *size, const char *word, struct error *err)
{
	u64 page = sysconf(_SC_PAGESIZE), wanted = 0;

	if (!*word)
		return 0;
	if (parse_size(&wanted, word, page, err))
		return -1;
	if (wanted > MAX_RING_SIZE)
		return error__set(err, "a ring holds at most 1G");
	for (*size = page; *size < wanted;)
		*size *= 2;
	return 0;
}

static int parse_rings(void *target, const char *argument, struct error *err)
{
	struct ring_sizes *sizes = target;
	char *data = must_strdup(argument), *aux = strchrnul(data, ',');
	int status;

	if (*aux)
		*aux++ = '\0';
	status = parse_ring_size(&sizes->data, data, err) ?: parse_ring_size(&sizes->aux, aux, err);
	free(data);
	return status;
}

static int parse_level(void *target, const char *argument, struct error *err)
{
	u64 level = 1;

	if (argument && (!parse_u64(argument, &level) || level > MAX_ZSTD_LEVEL))
		return error__set(err, "the level is 0 to %d", MAX_ZSTD_LEVEL);
	*(int *)target = level;
	return 0;
}

static int parse_call_graph(void *target, const char *argument, struct error *err)
{
	*(bool *)target = true;
	return strcmp(argument, "fp") ? error__set(err, "memperf records only 'fp' call chains")
				      : 0;
}

static int parse_clock(void *target, const char *argument, struct error *err)
{
	static const struct {
		const char *name;
		clockid_t id;
	} clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", CLOCK_REALTIME },
		{ "boottime", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
		{ "mono", CLOCK_MONOTONIC },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "real", CLOCK_REALTIME },
		{ "boot", CLOCK_BOOTTIME },
	};
	const char *name = argument + (strncasecmp(argument, "CLOCK_", 6) ? 0 : 6);
	u64 number = UINT64_MAX;

	parse_u64(argument, &number);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (!strcasecmp(name, clocks[i].name) || number == (u64)clocks[i].id) {
			*(struct chosen_clock *)target =
				(struct chosen_clock){ true, clocks[i].id };
			return 0;
		}
	}
	return error__set(err,
			  "the clocks are monotonic, monotonic_raw, realtime, boottime and tai");
}

/* For an option that asks for what is always done. */
static int parse_always_on(UNUSED void *target, UNUSED const char *argument,
			   UNUSED struct error *err)
{
	return 0;
}

static int parse_operations(void *target, const char *argument, struct error *err)
{
	struct mem_request *request = target;
	strings_t words = { 0 };
	bool known;

	strings__split(&words, argument, ",");
	request->loads = request->stores = false;
	known = words.count;
	vec__each(word, &words) {
		bool load = !strcasecmp(*word, "load"), store = !strcasecmp(*word, "store");

		request->loads |= load;
		request->stores |= store;
		known &= load || store;
	}
	strings__free(&words);
	return known ? 0 : error__set(err, "'%s' is not load, store or load,store", argument);
}

static int parse_ldlat(void *target, const char *argument, struct error *err)
{
	struct mem_request *request = target;

	request->has_ldlat = true;
	return option__number(&request->ldlat, argument, err);
}

static int parse_sampler(void *target, const char *argument, struct error *err)
{
	bool timer = !strcmp(argument, "timer");

	if (!timer && strcmp(argument, "hardware") != 0)
		return error__set(err, "'%s' is neither hardware nor timer", argument);
	*(enum sampler *)target = timer ? SAMPLER_TIMER : SAMPLER_HARDWARE;
	return 0;
}

const struct option_spec record_option_specs[] = {
	{ 'e', "event", "EVENTS", parse_events, AT(events), "Events, in perf's syntax" },
	{ 0, "filter", "EXPR", parse_filter, 0,
	  "Keep only such samples: 'weight > 100, cpu == 1'" },
	{ 'c', "count", "N", parse_positive, AT(period), "Take a sample every N events" },
	{ 'F', "freq", "HZ", parse_frequency, AT(frequency), "Samples a second, or 'max' (4000)" },
	{ 0, "all-user", NULL, option__flag, AT(all_user), "Sample only user mode" },
	{ 0, "all-kernel", NULL, option__flag, AT(all_kernel), "Sample only the kernel" },
	{ 'a', "all-cpus", NULL, option__flag, AT(all_cpus), "Sample everything that runs" },
	{ 'C', "cpu", "LIST", option__ranges, AT(cpus), "Sample on these CPUs" },
	{ 'p', "pid", "LIST", option__ranges, AT(pids), "Attach to running processes" },
	{ 't', "tid", "LIST", option__ranges, AT(tids), "Attach to running threads" },
	{ 0, "per-thread", NULL, option__flag, AT(per_thread), "One ring a thread, not a CPU" },
	{ 'i', "no-inherit", NULL, option__flag, AT(no_inherit),
	  "Leave out new threads and children" },
	{ 'D', "delay", "MS", option__number, AT(delay_ms), "Start sampling after this long" },
	{ 'd', "data", NULL, option__flag, AT(addresses), "Record data addresses and sources" },
	{ 'W', "weight", NULL, option__flag, AT(weights), "Record latencies" },
	{ 0, "phys-data", NULL, option__flag, AT(memory.physical), "Record physical addresses" },
	{ 0, "data-page-size", NULL, option__flag, AT(data_page_size), "Record data page sizes" },
	{ 0, "code-page-size", NULL, option__flag, AT(code_page_size), "Record code page sizes" },
	{ 0, "transaction", NULL, option__flag, AT(transactions), "Record transaction flags" },
	{ 'g', NULL, NULL, option__flag, AT(call_chains), "Record call chains, by frame pointer" },
	{ 0, "call-graph", "fp", parse_call_graph, AT(call_chains), NULL },
	{ 'P', "period", NULL, option__flag, AT(periods), "Record the period, even with -c" },
	{ 'R', "raw-samples", NULL, option__flag, AT(raw), "Record the driver's raw data" },
	{ 'T', "timestamp", NULL, parse_always_on, 0, NULL },
	{ 0, "timestamp-boundary", NULL, parse_always_on, 0, NULL },
	{ 0, "sample-cpu", NULL, parse_always_on, 0, NULL },
	{ 0, "switch-events", NULL, option__flag, AT(switch_events), "Record context switches" },
	{ 0, "heap", NULL, option__flag, AT(heap),
	  "Track allocations, so that heap data gets names" },
	{ 'k', "clockid", "CLOCK", parse_clock, AT(clock), "Take times from this clock" },
	{ 'o', "output", "FILE", option__string, AT(output), "Write here, or to '-' (perf.data)" },
	{ 'z', "compression-level", "[N]", parse_level, AT(zstd_level), "Compress with zstd (1)" },
	{ 'm', "mmap-pages", "N[,AUX]", parse_rings, AT(rings),
	  "Ring sizes: pages, or B, K, M, G" },
	{ 0, "max-size", "SIZE", parse_max_size, AT(max_size),
	  "Stop when the output is this large" },
	{ 'B', "no-buildid", NULL, option__flag, AT(no_build_ids), "Record no build ids" },
	{ 'N', "no-buildid-cache", NULL, option__flag, AT(no_cache),
	  "Copy no binaries to ~/.debug" },
	{ 0, "buildid-all", NULL, option__flag, AT(all_build_ids), "Keep unsampled binaries too" },
	{ 0, "dry-run", NULL, option__flag, AT(dry_run), "Print the events and open nothing" },
	{ 'q', "quiet", NULL, option__flag, AT(quiet), "Print no summary" },
	{ 'v', "verbose", NULL, option__flag, AT(verbose), "Print the events as they were opened" },
	{ 0 },
};

const struct option_spec mem_record_option_specs[] = {
	{ 't', "type", "load,store", parse_operations, AT(memory), "Operations to sample (both)" },
	{ 'e', "event", "TAGS", option__list, AT(memory.tags), "Memory events; 'list' shows them" },
	{ 0, "ldlat", "CYCLES", parse_ldlat, AT(memory), "Leave out faster loads" },
	{ 0, "sampler", "KIND", parse_sampler, AT(sampler),
	  "hardware, or timer (the best there is)" },
	{ 'U', "all-user", NULL, option__flag, AT(all_user), "Sample only user mode" },
	{ 'K', "all-kernel", NULL, option__flag, AT(all_kernel), "Sample only the kernel" },
	{ 'p', "phys-data", NULL, option__flag, AT(memory.physical), "Record physical addresses" },
	{ 0 },
};

const struct option_spec c2c_record_option_specs[] = {
	{ 'e', "event", "TAGS", option__list, AT(memory.tags), "Memory events; 'list' shows them" },
	{ 'l', "ldlat", "CYCLES", parse_ldlat, AT(memory), "Leave out faster loads" },
	{ 0, "sampler", "KIND", parse_sampler, AT(sampler),
	  "hardware, or timer (the best there is)" },
	{ 'u', "all-user", NULL, option__flag, AT(all_user), "Sample only user mode" },
	{ 'k', "all-kernel", NULL, option__flag, AT(all_kernel), "Sample only the kernel" },
	{ 0 },
};

struct record_options record_options__defaults(enum record_purpose purpose)
{
	return (struct record_options){
		.purpose = purpose,
		.memory = { .loads = true, .stores = true },
		.addresses = purpose != RECORD_ANY_EVENT,
		.weights = purpose != RECORD_ANY_EVENT,
		.output = "perf.data",
	};
}

void record_options__free(struct record_options *options)
{
	strings__free(&options->events);
	strings__free(&options->memory.tags);
	vec__free(&options->filters);
	vec__free(&options->pids);
	vec__free(&options->tids);
	vec__free(&options->cpus);
}

int record_options__parse(struct record_options *options, struct command_line line, int argc,
			  char **argv, struct error *err)
{
	const struct option_group groups[] = {
		{ options->purpose == RECORD_SHARING ? c2c_record_option_specs
						     : mem_record_option_specs,
		  options },
		{ record_option_specs, options },
		{ 0 },
	};
	int first;

	line.operands = "[--] [COMMAND...]";
	line.lacking = lacking;
	line.groups = &groups[options->purpose == RECORD_ANY_EVENT];
	first = options__parse(&line, argc, argv, err);

	/* As in perf, the options of `record` may follow "--": "c2c record -- -g -p 1234". */
	if (first > 0 && first < argc && argv[first][0] == '-' &&
	    options->purpose != RECORD_ANY_EVENT) {
		argc -= first - 1;
		argv += first - 1;
		line.groups = &groups[1];
		first = options__parse(&line, argc, argv, err);
	}
	if (first <= 0)
		return first;
	options->command = first < argc ? &argv[first] : NULL;
	return 1;
}
