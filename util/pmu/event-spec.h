/* SPDX-License-Identifier: GPL-2.0 */
/* An event to open, and perf's syntax for it. */
#pragma once

#include "util/pmu/pmu.h"

struct event_spec {
	char *name;	  /* owned */
	char *tracepoint; /* owned: its folder in tracefs, "sched/sched_switch"; or NULL */
	struct perf_event_attr attr;
	const struct pmu *pmu; /* NULL for software events, tracepoints, and with no core PMU */
	u32 place_in_group;    /* 0 if it leads or stands alone; its leader is that far before it */
	u32 list;	       /* which -e named it, from 1; 0 if the recorder chose it */
	bool precise_max;      /* the modifier P: as precise as the kernel allows */
	bool modes_given;      /* it has one of the modifiers u, k and h */

	/* What `mem record` wants and the PMU cannot select; the recorder drops the rest. */
	u8 only_operations;  /* PERF_MEM_OP_*, or 0 for all */
	u32 min_load_weight; /* stores are not affected */
};

typedef VEC(struct event_spec) event_specs_t;

/* Appends the events of a list such as "cycles:u,{cpu/mem-loads,ldlat=30/,r1cd}:P". */
int event_specs__parse(event_specs_t *events, const struct host *host, const char *list,
		       struct error *err);
void event_specs__free(event_specs_t *events);
void event_spec__free(struct event_spec *event);

/* Applies "name=value,alias,...", in order. The event's PMU, if any, defines most of them. */
int event_spec__apply_terms(struct event_spec *event, const char *terms, struct error *err);
/* Applies letters such as "upp". */
int event_spec__apply_modifiers(struct event_spec *event, const char *letters, struct error *err);

/* The driver's demands; an event without a PMU has none. */
const struct pmu_driver *event_spec__driver(const struct event_spec *event);
