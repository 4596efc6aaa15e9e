/* SPDX-License-Identifier: GPL-2.0 */
/* What will be opened, on which CPUs and for whom. Making a plan opens nothing. */
#pragma once

#include "util/record/conditions.h"
#include "util/record/options.h"

enum target {
	TARGET_COMMAND, /* the command that we launch */
	TARGET_TASKS,	/* running processes and threads */
	TARGET_CPUS,	/* whatever runs */
};

struct event_filter {
	conditions_t beyond_pmu;    /* what -t, --ldlat, -U or -K want and the PMU cannot select */
	conditions_t asked;	    /* by --filter */
	struct text for_tracepoint; /* in place of `asked`; it ends in a NUL */
};

struct planned_event {
	struct event_spec spec;		/* its attr is the one to open */
	struct perf_event_attr in_file; /* describes the samples once they have passed the stages */
	cpus_t cpus;			/* just -1 with --per-thread */
	struct event_filter filter;
};

struct plan {
	const struct host *host;
	const struct record_options *options;
	enum target target;
	VEC(struct planned_event) events;
	size_t tracker; /* the event that reports mappings and tasks */
	bool uses_timer;
	bool starts_on_exec; /* the kernel enables the events; otherwise the recorder does */
};

/* The host and the options outlive the plan. Free it even if this fails. */
int plan__make(struct plan *plan, const struct host *host, const struct record_options *options,
	       struct error *err);
void plan__free(struct plan *plan);

/* One line of key=value pairs for each event. */
void plan__print(const struct plan *plan, struct text *out);

/* The first event that writes to the AUX area, or NULL. */
const struct planned_event *plan__first_trace(const struct plan *plan);
bool plan__samples_kernel(const struct plan *plan);

static inline bool planned_event__is_trace(const struct planned_event *event)
{
	return event_spec__driver(&event->spec)->aux;
}
