/* SPDX-License-Identifier: GPL-2.0 */
/* A line of text for each sample, in time order. */
#pragma once

#include "util/pipeline/session.h"
#include "util/ui/export.h"
#include "util/ui/script-fields.h"

/* perf's, which is the kernel's default for perf_event_max_stack. */
#define DEFAULT_MAX_STACK 127

/* The records, other than samples, that get a line. */
struct shown_records {
	bool task;
	bool mmap;
	bool switches;
	bool namespaces;
	bool cgroup;
	bool lost;
	bool round;
	bool bpf;
	bool text_poke;
};

static inline bool shown_records__any(const struct shown_records *show)
{
	return memchr(show, true, sizeof(*show));
}

struct script_options {
	struct script_fields fields;
	struct shown_records show;
	enum export_format format;
	const ranges_t *cpus; /* of -C, which also applies to the shown records */
	u64 max_stack;
	bool hide_call_graph;
	bool no_inline;
	bool full_source_path;
	bool kernel_path;
	bool nanoseconds;
	bool relative_time;
	bool delta_time;
	bool latency_format;
};

/* Settles the options' fields for the recording, and reads the session to its end. */
int script__print(struct session *session, struct script_options *options, int fd,
		  struct error *err);
