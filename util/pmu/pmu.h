/* SPDX-License-Identifier: GPL-2.0 */
/* A PMU as sysfs describes it, and what its architecture has attached to it. */
#pragma once

#include "util/base/ranges.h"
#include "util/pmu/host.h"

#define PMU_FOLDER "bus/event_source/devices"

struct event_spec;
struct mem_event;

/* For a PMU that writes a trace into the AUX area, in place of samples. */
struct aux_format {
	u32 type; /* of the AUXTRACE_INFO record */
	/* Appends that record's words, for a trace of `cpus` by this PMU and its siblings. */
	void (*describe)(const struct pmu *pmu, const cpus_t *cpus, struct text *words);
};

/* What a driver demands beyond sysfs. Any member may be NULL. */
struct pmu_driver {
	const char *default_terms;		      /* applied before the event's own */
	u64 (*default_period)(const struct pmu *pmu); /* in place of a frequency */
	/*
	 * The last word on a planned event. If it clears exclude_user or exclude_kernel, the
	 * recorder drops those samples itself.
	 */
	int (*adjust)(struct event_spec *event, struct error *err);
	/* Advises on an open that failed with err->code. */
	void (*explain)(const struct event_spec *event, struct error *err);
	const struct aux_format *aux;
};

struct pmu {
	const struct host *host;
	char *name;
	u32 type;
	bool is_core;
	bool has_cpu_list;
	ranges_t cpus;

	const struct pmu_driver *driver;    /* never NULL */
	const struct mem_event *mem_events; /* NR_MEM_EVENTS of them, or NULL */
};

/* NULL if the folder describes no PMU. */
struct pmu *pmu__new(const struct host *host, const char *name);
void pmu__free(struct pmu *pmu);

/* Whether a file such as "events/mem-loads" or "format/ldlat" exists. */
bool pmu__has(const struct pmu *pmu, const char *folder, const char *name);
s64 pmu__capability(const struct pmu *pmu, const char *name, s64 fallback);

static inline bool pmu__covers(const struct pmu *pmu, int cpu)
{
	return !pmu->has_cpu_list || ranges__contain(&pmu->cpus, cpu);
}

/* Replaces the bits of the term that format/NAME describes. */
int pmu__set_term(const struct pmu *pmu, struct perf_event_attr *attr, const char *name, u64 value,
		  struct error *err);
/* 0 if the PMU has no such term. */
u64 pmu__get_term(const struct pmu *pmu, const struct perf_event_attr *attr, const char *name);

/* The member called "config", "config1" and so on, or NULL. */
__u64 *attr__config(struct perf_event_attr *attr, const char *name);
/* Reads a raw config, "r1cd" or "r0x1cd". */
bool attr__parse_raw(const char *word, __u64 *config);

/* NULL if there is none. */
const struct pmu *pmu__find(const struct host *host, const char *name);
