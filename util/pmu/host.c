// SPDX-License-Identifier: GPL-2.0
#include "util/pmu/host.h"

#include <dirent.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/pmu/pmu.h"

#define DEFAULT_PARANOID 2

__attribute__((format(printf, 2, 0))) static char *path_in_sysfs(const struct host *host,
								 const char *format, va_list args)
{
	char relative[PATH_MAX];

	vsnprintf(relative, sizeof(relative), format, args);
	return must_asprintf("%s/%s", host->sysfs, relative);
}

static s64 read_number(const char *path, s64 fallback)
{
	char *contents = file__read_trimmed(path);
	char *end = contents;
	s64 value = contents ? strtoull(contents, &end, 0) : 0;

	if (end == contents)
		value = fallback;
	free(contents);
	return value;
}

char *host__read(const struct host *host, const char *format, ...)
{
	char *path, *contents;
	va_list args;

	va_start(args, format);
	path = path_in_sysfs(host, format, args);
	va_end(args);
	contents = file__read_trimmed(path);
	free(path);
	return contents;
}

s64 host__number(const struct host *host, s64 fallback, const char *format, ...)
{
	va_list args;
	char *path;
	s64 value;

	va_start(args, format);
	path = path_in_sysfs(host, format, args);
	va_end(args);
	value = read_number(path, fallback);
	free(path);
	return value;
}

strings_t host__list(const struct host *host, const char *format, ...)
{
	struct dirent **entries = NULL;
	strings_t names = { 0 };
	va_list args;
	char *path;
	int count;

	va_start(args, format);
	path = path_in_sysfs(host, format, args);
	va_end(args);
	count = scandir(path, &entries, NULL, versionsort);
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			vec__push(&names, must_strdup(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	free(path);
	return names;
}

const char *host__tracefs(const struct host *host)
{
	static const char *const mounts[] = { "kernel/tracing", "kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		char *header = host__read(host, "%s/events/header_page", mounts[i]);
		bool readable = header;

		free(header);
		if (readable)
			return mounts[i];
	}
	return NULL;
}

s64 kernel_setting(const char *name, s64 fallback)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	return read_number(path, fallback);
}

/* Line by line, because all of /proc/cpuinfo is slow to produce on a large machine. */
char *proc_value(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *line = NULL, *value = NULL;
	size_t capacity = 0;

	while (file && !value && getline(&line, &capacity, file) > 0) {
		const char *rest;

		if (!starts_with(line, key))
			continue;
		rest = line + strlen(key);
		rest += strspn(rest, " \t");
		if (*rest++ != ':')
			continue;
		rest += strspn(rest, " \t");
		value = must_strndup(rest, strcspn(rest, "\n"));
	}
	free(line);
	if (file)
		fclose(file);
	return value;
}

static int compare_cpus(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

bool cpus__contain(const cpus_t *cpus, int cpu)
{
	return cpus->count && bsearch(&cpu, cpus->at, cpus->count, sizeof(cpu), compare_cpus);
}

void cpus__print(const cpus_t *cpus, struct text *out)
{
	vec__each(cpu, cpus)
		text__printf(out, "%s%d", cpu == cpus->at ? "" : ",", *cpu);
}

/* Capabilities count only in the first user namespace, the one that maps every id to itself. */
static bool has_perfmon(void)
{
	char *effective = proc_value("/proc/self/status", "CapEff");
	char *id_map = file__read_trimmed("/proc/self/uid_map");
	u64 capabilities = effective ? strtoull(effective, NULL, 16) : 0;
	bool in_first_namespace = !id_map || ends_with(id_map, " 4294967295");

	free(effective);
	free(id_map);
	return in_first_namespace && capabilities & (BIT(CAP_PERFMON) | BIT(CAP_SYS_ADMIN));
}

static int read_online_cpus(struct host *host, struct error *err)
{
	char *list = host__read(host, "devices/system/cpu/online");
	ranges_t ranges = { 0 };
	int status;

	/* A sandbox may have no sysfs. */
	if (!list)
		list = must_asprintf("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	status = ranges__parse(&ranges, list, err);
	vec__each(range, &ranges)
		for (u64 cpu = range->first; cpu <= range->last && cpu < MAX_CPUS; cpu++)
			vec__push(&host->online, cpu);
	vec__sort(&host->online, compare_cpus);
	vec__free(&ranges);
	free(list);
	if (status || !host->online.count)
		return error__set(err, "%s/devices/system/cpu/online lists no CPU", host->sysfs);
	return 0;
}

static void identify(struct host *host)
{
	const char *cpuid = getenv("PERF_CPUID");
	struct utsname system = { 0 };
	u32 major;
	char *rest;

	uname(&system);
	major = strtoul(system.release, &rest, 10);
	host->kernel_version = kernel_version(major, *rest ? strtoul(rest + 1, NULL, 10) : 0);
	host->arch_name = must_strdup(getenv("MEMPERF_ARCH") ?: system.machine);
	host->hooks = arch__hooks(arch__from_name(host->arch_name));
	if (cpuid)
		host->cpuid = must_strdup(cpuid);
	else if (host->hooks->cpuid)
		host->cpuid = host->hooks->cpuid(host);
}

void perf_pmu__arch_init(struct pmu *pmu)
{
	if (pmu->host->hooks->init_pmu)
		pmu->host->hooks->init_pmu(pmu);
}

struct host *host__new(struct error *err)
{
	struct host *host = must_calloc(1, sizeof(*host));
	strings_t names;

	host->sysfs = getenv("SYSFS_PATH") ?: "/sys";
	if (read_online_cpus(host, err)) {
		host__free(host);
		return NULL;
	}
	identify(host);
	host->paranoid = kernel_setting("perf_event_paranoid", DEFAULT_PARANOID);
	host->has_perfmon = has_perfmon();

	names = host__list(host, PMU_FOLDER);
	vec__each(name, &names) {
		struct pmu *pmu = pmu__new(host, *name);

		if (!pmu)
			continue;
		perf_pmu__arch_init(pmu);
		vec__push(&host->pmus, pmu);
	}
	strings__free(&names);
	return host;
}

void host__free(struct host *host)
{
	if (!host)
		return;
	vec__each(pmu, &host->pmus)
		pmu__free(*pmu);
	vec__free(&host->pmus);
	vec__free(&host->online);
	free(host->arch_name);
	free(host->cpuid);
	free(host);
}
