/* SPDX-License-Identifier: GPL-2.0 */
/* The contents of perf c2c's tables: the lines with most snoops, and who touched them where. */
#pragma once

#include "util/analysis/access-log.h"

/* Which snoops rank the lines. */
enum c2c_display {
	C2C_DISPLAY_TOTAL,
	C2C_DISPLAY_LOCAL,
	C2C_DISPLAY_REMOTE,
	C2C_DISPLAY_PEER,
	NR_C2C_DISPLAYS
};

/* What tells a line's rows apart, besides the offset. */
enum c2c_key {
	C2C_KEY_PID,
	C2C_KEY_TID,
	C2C_KEY_IP,
	C2C_KEY_DSO,
	NR_C2C_KEYS
};

enum c2c_lines {
	C2C_LINES_BUSIEST, /* those with a thousandth of the snoops or more */
	C2C_LINES_ALL,
	C2C_LINES_NONE,
};

struct c2c_options {
	enum c2c_display display;
	enum c2c_lines lines;
	enum c2c_key keys[NR_C2C_KEYS]; /* each at most once; rows that tie are in their order */
	size_t nr_keys;
};

/* The earliest sample of a row, which gives the columns that are not keys. */
struct c2c_origin {
	const struct access_context *context;
	u64 ip;
};

/* Where the memory is, by the samples' physical addresses. */
struct c2c_home {
	const u32 *nodes; /* ascending */
	u32 nr_nodes;
	u32 nr_physical_lines;
};

struct c2c_cpu {
	u32 cpu;
	u32 snoops; /* of the displayed kind */
	u32 stores;
};

/* The snoops are HITMs or peer snoops, as displayed. */
enum c2c_latency {
	C2C_LATENCY_REMOTE_SNOOP,
	C2C_LATENCY_LOCAL_SNOOP,
	C2C_LATENCY_OTHER_LOAD,
	NR_C2C_LATENCIES
};

struct c2c_row {
	struct c2c_origin origin;
	struct c2c_home home;
	const struct c2c_cpu *cpus; /* ascending */
	u32 nr_cpus;
	u32 offset;
	struct c2c_tally tally;
	u32 mean_latency[NR_C2C_LATENCIES];
};

struct c2c_line {
	struct access first;
	u64 address; /* in the process of the first access */
	struct c2c_tally tally;
	struct c2c_home home;
	/* In the report's order. A row needs a store or a displayed snoop. */
	struct c2c_row *rows;
	size_t nr_rows;
	/* The rows that have neither, which still widen perf's columns. */
	struct c2c_origin *quiet_rows;
	size_t nr_quiet_rows;
};

struct c2c_tables {
	struct c2c_totals totals;
	struct c2c_totals on_shared_lines; /* those with a snoop of any kind */
	u64 nr_shared_lines;
	VEC(struct c2c_line *) lines; /* in the report's order */

	struct arena *arenas;
	unsigned int nr_arenas;
};

static inline counters_t c2c_display__counters(enum c2c_display display)
{
	static const counters_t counters[NR_C2C_DISPLAYS] = {
		[C2C_DISPLAY_TOTAL] = C2C_HITMS,
		[C2C_DISPLAY_LOCAL] = BIT(C2C_LOCAL_HITM),
		[C2C_DISPLAY_REMOTE] = BIT(C2C_REMOTE_HITM),
		[C2C_DISPLAY_PEER] = C2C_PEERS,
	};

	return counters[display];
}

static inline bool c2c_options__have_key(const struct c2c_options *options, enum c2c_key key)
{
	for (size_t i = 0; i < options->nr_keys; i++)
		if (options->keys[i] == key)
			return true;
	return false;
}

/* The tables point into the log. Free them also after a failure. */
int c2c_tables__build(struct c2c_tables *tables, struct access_log *log,
		      const struct c2c_options *options, struct error *err);
void c2c_tables__free(struct c2c_tables *tables);
