/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for the kernel's perf interface, linked in with --wrap. No event reaches the real
 * kernel. It reads the machine from SYSFS_PATH with code of its own, and obeys:
 *
 *   $SYSFS_PATH/proc/...  replaces the same path under /proc, and so sets the privileges
 *   FAKE_LOG              gets a line for each perf_event_open
 *   FAKE_FEED             what the PMUs produce; see fake-feed.c
 *   FAKE_ERRNO            makes every perf_event_open fail
 *   FAKE_LOCKED_KB        limits the rings
 *   FAKE_MAX_PRECISE      the precision that x86 events get, whatever sysfs says
 *   FAKE_RELEASE          the kernel's version
 */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "util/base/vec.h"

struct fake_event {
	struct perf_event_attr attr;
	char pmu[64];
	int fd; /* -1 once closed */
	pid_t pid;
	int cpu;
	u64 id;
	u64 lost;
	bool enabled;
	bool stalled; /* as in Linux 6.12, a truncated CPU-wide trace ignores enabling until
			 disabled */
	struct fake_event *leader;
	struct fake_event *output; /* owns the ring */
	struct perf_event_mmap_page *page;
	u8 *aux;
};

typedef VEC(struct fake_event *) fake_events_t;

/* The errno with which the core or the driver refuses the event, or 0. Fills in its PMU. */
int fake_drivers__check(struct fake_event *event, const fake_events_t *others);
bool fake_event__is_spe(const struct fake_event *event);

/* Lets the PMUs run for a while. */
void fake_feed__step(const fake_events_t *events);
bool fake_feed__is_pending(void);
