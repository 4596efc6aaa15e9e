/* SPDX-License-Identifier: GPL-2.0 */
/* A report's contents: a section for each event or group, and in each the rows in order. */
#pragma once

#include "util/analysis/latency.h"
#include "util/analysis/report-plan.h"
#include "util/analysis/timer-classes.h"

struct report_section {
	const struct event *leader;
	VEC(u32) events; /* one for each lane */
	bool grouped;
	bool forced; /* by --group, though not recorded as one */
};

struct report {
	const struct report_options *options;
	struct session *session;
	struct recording *recording;
	struct report_plan plan;
	struct rows *rows;
	struct call_stacks *stacks;
	struct branches *branches;
	struct timer_classes timer_classes;
	struct parallel_samples parallel_samples;
	struct consumer of_addressed;
	atomic_ulong nr_without_address;
	VEC(struct report_section) sections;
};

/* Reads all of the session's samples. The report is to be freed whatever the outcome. */
int report__collect(struct report *report, const struct report_options *options,
		    const struct session_options *session_options, struct session *session,
		    struct error *err);
/* The last step of that, for a report whose rows were filled otherwise. */
void report__finish(struct report *report);
void report__free(struct report *report);

/* The rows of one section. A report without a hierarchy has one level. */
struct report_views {
	struct view *levels[ROWS_MAX_FIELDS];
	unsigned int nr_levels;
	struct view *stacks; /* under the rows of the last level; NULL without call graphs */
};

void report_views__init(struct report_views *views, const struct report *report,
			const struct report_section *section);
void report_views__free(struct report_views *views);

/* What the percentages of a sum are of. */
u64 report__whole(const struct report *report, const struct view *view, struct sum_id id);
/* Whether --percent-limit lets the row be shown. */
bool report__reaches_limit(const struct report *report, const struct view *view, size_t row);
