// SPDX-License-Identifier: GPL-2.0
#include "util/record/describe.h"

#include <sys/utsname.h>

#include "util/base/file.h"

#define CLOCK_DATA_VERSION 1

static void describe_string(struct writer *writer, enum feature feature, const char *string)
{
	if (string)
		put_string(writer__feature(writer, feature), string);
}

static void describe_system(struct writer *writer, const struct host *host)
{
	char *model = proc_value("/proc/cpuinfo", "model name");
	char *memory = proc_value("/proc/meminfo", "MemTotal");
	char *cpuid = host->cpuid && host->hooks->recorded_cpuid
			      ? host->hooks->recorded_cpuid(host->cpuid)
			      : NULL;
	struct utsname system = { 0 };

	uname(&system);
	describe_string(writer, FEATURE_HOSTNAME, system.nodename);
	describe_string(writer, FEATURE_OSRELEASE, system.release);
	describe_string(writer, FEATURE_VERSION, "memperf-" MEMPERF_VERSION);
	describe_string(writer, FEATURE_ARCH, host->arch_name);
	describe_string(writer, FEATURE_CPUDESC, model);
	describe_string(writer, FEATURE_CPUID, cpuid ?: host->cpuid);
	if (memory)
		put_u64(writer__feature(writer, FEATURE_TOTAL_MEM), strtoull(memory, NULL, 10));
	free(cpuid);
	free(model);
	free(memory);
}

static void describe_command_line(struct text *section)
{
	size_t size = 0;
	char *words = file__read_all("/proc/self/cmdline", &size);
	u32 count = 0;

	for (size_t at = 0; at < size; at += strlen(words + at) + 1)
		count++;
	put_u32(section, count);
	for (size_t at = 0; at < size; at += strlen(words + at) + 1)
		put_string(section, words + at);
	free(words);
}

/* False, and nothing appended, if the PMU has none. */
static bool put_capabilities(struct text *section, const struct pmu *pmu)
{
	strings_t names = host__list(pmu->host, PMU_FOLDER "/%s/caps", pmu->name);
	bool any = names.count;

	if (any)
		put_u32(section, names.count);
	vec__each(name, &names) {
		char *value = host__read(pmu->host, PMU_FOLDER "/%s/caps/%s", pmu->name, *name);

		put_string(section, *name);
		put_string(section, value ?: "");
		free(value);
	}
	strings__free(&names);
	return any;
}

/* Appends the entries with their count before them, if there are any, and frees them. */
static void put_counted(struct text *section, u32 count, struct text *entries)
{
	if (count)
		put_u32(section, count);
	text__append(section, entries->data, entries->length);
	text__free(entries);
}

static void describe_pmus(struct writer *writer, const struct host *host)
{
	struct text mappings = { 0 }, capabilities = { 0 }, hybrids = { 0 };
	u32 nr_capable = 0, nr_hybrids = 0;

	vec__each(each, &host->pmus) {
		const struct pmu *pmu = *each;
		char *cpus =
			pmu->is_core ? host__read(host, PMU_FOLDER "/%s/cpus", pmu->name) : NULL;

		put_u32(&mappings, pmu->type);
		put_string(&mappings, pmu->name);
		if (!strcmp(pmu->name, "cpu")) {
			put_capabilities(writer__feature(writer, FEATURE_CPU_PMU_CAPS), pmu);
		} else if (put_capabilities(&capabilities, pmu)) {
			put_string(&capabilities, pmu->name);
			nr_capable++;
		}
		if (cpus) {
			put_string(&hybrids, pmu->name);
			put_string(&hybrids, cpus);
			nr_hybrids++;
		}
		free(cpus);
	}
	put_counted(writer__feature(writer, FEATURE_PMU_MAPPINGS), host->pmus.count, &mappings);
	put_counted(writer__feature(writer, FEATURE_PMU_CAPS), nr_capable, &capabilities);
	if (nr_hybrids > 1)
		put_counted(writer__feature(writer, FEATURE_HYBRID_TOPOLOGY), nr_hybrids, &hybrids);
	text__free(&hybrids);
}

static void put_time(struct text *section, int (*read_clock)(clockid_t, struct timespec *),
		     int clock)
{
	struct timespec time = { 0 };

	read_clock(clock, &time);
	put_u64(section, time.tv_sec * NSEC_PER_SEC + time.tv_nsec);
}

/* One moment by both clocks lets readers show the time of day. */
static void describe_clock(struct writer *writer, int clock)
{
	struct text *section = writer__feature(writer, FEATURE_CLOCK_DATA);

	put_time(writer__feature(writer, FEATURE_CLOCKID), clock_getres, clock);
	put_u32(section, CLOCK_DATA_VERSION);
	put_u32(section, clock);
	put_time(section, clock_gettime, CLOCK_REALTIME);
	put_time(section, clock_gettime, clock);
}

void describe_run(struct writer *writer, const struct plan *plan)
{
	describe_system(writer, plan->host);
	describe_command_line(writer__feature(writer, FEATURE_CMDLINE));
	describe_pmus(writer, plan->host);
	describe_topology(writer, plan);
	describe_tracepoints(writer, plan);
	if (plan->options->clock.given)
		describe_clock(writer, plan->options->clock.id);
}

static bool traces_on(const struct plan *plan, int cpu)
{
	vec__each(event, &plan->events)
		if (planned_event__is_trace(event) &&
		    (plan->options->per_thread || cpus__contain(&event->cpus, cpu)))
			return true;
	return false;
}

int describe_traces(struct text *out, const struct plan *plan, struct error *err)
{
	const struct planned_event *first = plan__first_trace(plan);
	const struct aux_format *format;
	cpus_t cpus = { 0 };
	size_t start;

	if (!first)
		return 0;
	vec__each(cpu, &plan->host->online)
		if (traces_on(plan, *cpu))
			vec__push(&cpus, *cpu);
	format = first->spec.pmu->driver->aux;
	start = record__begin(out, PERF_RECORD_AUXTRACE_INFO, 0);
	put_u32(out, format->type);
	put_u32(out, 0);
	format->describe(first->spec.pmu, &cpus, out);
	vec__free(&cpus);
	if (record__end(out, start))
		return 0;
	error__set(err, "perf.data cannot describe a trace of so many CPUs");
	return error__advise(err, "Choose some with -C.");
}
