/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses memory events from the tables that architectures attach to PMUs. It knows no vendor. */
#pragma once

#include "util/pmu/event-spec.h"

enum mem_event_kind {
	MEM_EVENT_LOAD,
	MEM_EVENT_STORE,
	MEM_EVENT_LOAD_STORE,
	NR_MEM_EVENTS
};

struct mem_event {
	const char *tag; /* NULL if the PMU has no event of this kind */
	/*
	 * In perf's syntax. $PMU is the PMU's name, $LDLAT the latency threshold, and $PHYS 1 or 0
	 * for physical addresses. Without $LDLAT, the recorder applies a threshold itself.
	 */
	const char *template;
	const char *needs; /* the sysfs event that must exist, or NULL */
	u32 default_ldlat;
	struct range ldlats;	  /* the thresholds it takes besides 0; unchecked if { 0 } */
	const char *ldlat_caveat; /* what else a threshold does, or NULL */
};

struct mem_request {
	bool loads;
	bool stores;
	strings_t tags; /* parts of tags; if any, they choose the events */
	bool has_ldlat;
	u64 ldlat;
	bool physical; /* physical addresses were asked for */
};

bool mem_events__available(const struct host *host);

/* Appends the events that serve the request, on every PMU that has a table. */
int mem_events__choose(event_specs_t *events, const struct host *host,
		       const struct mem_request *request, struct error *err);

/* One line for each tag, as `mem record -e list` prints it. */
void mem_events__list(const struct host *host, const struct mem_request *request, bool verbose,
		      struct text *out);
