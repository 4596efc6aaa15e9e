/* SPDX-License-Identifier: GPL-2.0 */
/* The open events of a plan: a descriptor for each event, thread and CPU. */
#pragma once

#include "util/data/event.h"
#include "util/record/plan.h"

typedef VEC(pid_t) pids_t;

struct counter {
	const struct planned_event *event;
	int fd;
	int cpu;   /* or -1 for any */
	pid_t tid; /* or -1 for all */
	u64 id;
};

/* Starts as { 0 }. */
struct counters {
	VEC(struct counter) all;
	VEC(struct perf_evsel *) evsels;
};

/*
 * Threads that have ended meanwhile are left out. Lowers the precision of events with the modifier
 * P until the kernel takes them. Close the counters even if this fails.
 */
int counters__open(struct counters *counters, struct plan *plan, const pids_t *threads,
		   struct error *err);
void counters__close(struct counters *counters);

/* Enables one event, or all of them for NULL. */
void counters__enable(const struct counters *counters, const struct planned_event *event);
void counters__disable(const struct counters *counters);
/* How many records the kernel could not write; 0 if it is too old to say. */
u64 counters__lost(const struct counters *counters);

/* Adds the plan's events as the file will describe them. */
void counters__describe(const struct counters *counters, const struct plan *plan,
			struct event_list *events);
