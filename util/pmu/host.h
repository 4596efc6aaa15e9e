/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine that we record on. SYSFS_PATH, MEMPERF_ARCH and PERF_CPUID replace its parts, which
 * is how every vendor is tested on one machine.
 */
#pragma once

#include "util/base/text.h"
#include "util/data/env.h"

struct host;
struct pmu;

/* Ascending CPU numbers. */
typedef VEC(int) cpus_t;

/* What generic code asks of an architecture. Any function may be NULL. */
struct arch_hooks {
	/* Attaches tables and hooks to a PMU just read from sysfs. */
	void (*init_pmu)(struct pmu *pmu);
	/* perf's identifier of the first CPU, to be freed; NULL if unknown. */
	char *(*cpuid)(const struct host *host);
	/* The same as a recording spells it, where that differs; to be freed. */
	char *(*recorded_cpuid)(const char *cpuid);
	/* Advises why no PMU samples memory, and what would change that. */
	void (*explain_absence)(const struct host *host, struct error *err);
	bool has_timer_sampler;
};

/* Defined in arch/. Never NULL. */
const struct arch_hooks *arch__hooks(enum arch arch);

struct host {
	const char *sysfs;
	char *arch_name; /* uname -m */
	const struct arch_hooks *hooks;
	char *cpuid;	    /* or NULL */
	u32 kernel_version; /* see kernel_version() */
	cpus_t online;
	VEC(struct pmu *) pmus; /* by name */

	int paranoid;	  /* kernel.perf_event_paranoid */
	bool has_perfmon; /* CAP_PERFMON or CAP_SYS_ADMIN, where the kernel looks for them */
};

struct host *host__new(struct error *err);
void host__free(struct host *host);

/* Calls the architecture's hook. */
void perf_pmu__arch_init(struct pmu *pmu);

static inline u32 kernel_version(u32 major, u32 minor)
{
	return major << 16 | minor;
}

/* Whether we may sample the kernel and physical addresses. */
static inline bool host__is_privileged(const struct host *host)
{
	return host->has_perfmon || host->paranoid <= 1;
}

/* A file under the sysfs root, trimmed, to be freed; NULL if it cannot be read. */
PRINTF_LIKE(2) char *host__read(const struct host *host, const char *format, ...);
/* The same as a number, or `fallback`. */
PRINTF_LIKE(3) s64 host__number(const struct host *host, s64 fallback, const char *format, ...);
/* The names in a folder under the sysfs root, in natural order. */
PRINTF_LIKE(2) strings_t host__list(const struct host *host, const char *format, ...);
/* Where tracefs is mounted under the sysfs root, or NULL if we cannot read it. */
const char *host__tracefs(const struct host *host);

/* A number in /proc/sys/kernel, or `fallback`. */
s64 kernel_setting(const char *name, s64 fallback);
/* The value of the first "KEY: value" line in a file such as /proc/cpuinfo, to be freed; or NULL.
 */
char *proc_value(const char *path, const char *key);

bool cpus__contain(const cpus_t *cpus, int cpu);
/* Appends "0,1,2". */
void cpus__print(const cpus_t *cpus, struct text *out);
