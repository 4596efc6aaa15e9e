/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a newcomer needs to know of one or more recordings: where the cost lies, and which of it
 * points to a known problem. Everything is kept by name, so recordings merge whatever their
 * addresses. Nothing here knows how it is shown.
 */
#pragma once

#include "util/analysis/sharing.h"
#include "util/analysis/summary-latency.h"
#include "util/base/names.h"
#include "util/data/extension.h"

/* A finding on an object needs this share of the cost and this many samples. */
#define FINDING_LEAST_PERCENT 5
#define FINDING_LEAST_SAMPLES 20

#define HEAT_ROWS 64
#define HEAT_COLUMNS 96

enum cost_unit {
	COST_LATENCY, /* period times latency; a sample without a latency costs nothing */
	COST_TIME,    /* nanoseconds, for timer samples */
	COST_PERIOD,  /* where no sample has a latency */
};

struct amount {
	u64 cost;
	u64 samples;
};

/* What can be wrong with an access. A sample may have several. */
enum trait {
	TRAIT_DRAM,
	TRAIT_REMOTE,
	TRAIT_TLB_MISS,
	TRAIT_ATOMIC,
	TRAIT_TIMED, /* a timer sample with an address: how it was served is not known */
	NR_TRAITS
};

/* Each string is NULL if unknown. */
struct code_site {
	const char *function;
	const char *binary;
	const char *file;
	u32 line;
	u64 address; /* in the binary, if there is one */
};

/* The samples that have a trait, and the instruction with most of their cost. */
struct trait_cost {
	struct amount amount;
	u64 site_cost;
	struct code_site site;
};

/* The cost at a site, over the recordings in which it was the costliest. The rest is its key. */
struct site_cost {
	u64 object;
	u64 trait;
	const char *binary;
	const char *file;
	u64 place; /* the line, or else the address */
	u64 cost;
};

/* A function, a member or an object. The name and the binary are its key. */
struct summary_entry {
	const char *name;
	const char *binary;   /* or NULL */
	const char *build_id; /* of a function's binary, if all its samples agree; else NULL */
	struct amount amount;
};

/* Cost by offset in an object and by time, in one recording. */
struct heat_map {
	const char *input;
	u64 cost;
	u64 first_offset;
	u64 row_size;
	u64 duration; /* in nanoseconds; 0 without times, and then there is one column */
	u32 nr_rows;
	u32 nr_columns;
	u64 cells[HEAT_ROWS][HEAT_COLUMNS];
};

/* How timer samples lie in an object. */
struct spread {
	u64 nr_samples;
	u64 nr_lines; /* distinct cache lines */
	/* Pairs of a thread's successive samples, and those where the second lies further on. */
	u64 nr_steps;
	u64 nr_forward;
};

struct summary_object {
	struct summary_entry entry;
	enum object_kind kind;
	u64 size; /* of a global, or of the largest sampled allocation; 0 if unknown */
	struct trait_cost traits[NR_TRAITS];
	struct spread spread;
	struct heat_map *heat; /* or NULL */
};

struct summary_level {
	u64 key; /* see level__print() */
	struct amount amount;
	struct latencies latencies;
};

struct node_traffic {
	u64 cpu_node;
	u64 memory_node;
	struct amount amount;
};

/* Contended lines that have the same verdict on the same members. */
struct contention {
	const struct sharing *sharing; /* these two are of the costliest */
	const struct contended_line *line;
	const char *signature;
	struct amount amount;
	u64 nr_lines;
};

struct finding {
	const struct contention *contention; /* if NULL, the next two say what was found */
	enum trait trait;
	const struct summary_object *object; /* NULL if no one object stands out */
	const struct trait_cost *cost;
	struct amount amount;
};

struct summary_source {
	const char *path;
	const char *host; /* or NULL */
};

/* What is needed to judge the numbers. */
struct sampling {
	VEC(struct summary_source) inputs;
	VEC(const char *) events; /* those that have samples */
	bool has_spe;
	bool is_filtered;
	u32 line_size;
	u64 threshold; /* the highest latency below which the hardware took no sample, or 0 */
	u64 nr_lost;
	u64 nr_trace_losses; /* buffers cut short, with collisions or with gaps */
	bool is_damaged;     /* a file is cut short, or has records that cannot be read */
	bool lacks_binaries; /* one that was needed is missing, or has changed */
	u64 cost_without_function;
	u64 nr_unmeasured;	       /* samples without a latency */
	u64 precisions[NR_PRECISIONS]; /* timer samples in each class */
	struct amount by_kind[NR_OBJECT_KINDS];
	const char *why_unnamed[NR_OBJECT_KINDS];
};

/* Holds a session open, since the names of its contended lines point into it. */
struct shared_input {
	struct session *session;
	struct sharing sharing;
};

struct summary {
	bool wants_heat_maps;
	enum cost_unit unit;
	struct amount total;
	struct sampling sampling;
	struct trait_cost traits[NR_TRAITS];
	struct table site_costs; /* struct site_cost */

	/* After summary__finish(), these are ordered by cost, and can no longer be searched. */
	struct table objects;	/* struct summary_object */
	struct table functions; /* struct summary_entry */
	struct table members;	/* struct summary_entry */
	struct table levels;	/* struct summary_level */
	struct table nodes;	/* struct node_traffic */
	VEC(struct contention) contentions;
	VEC(struct finding) findings;
	u64 nr_contended_lines; /* only the costliest are among the contentions */

	VEC(struct shared_input *) shared_inputs;
	struct names names;
};

struct summary summary__new(bool wants_heat_maps);
void summary__free(struct summary *summary);

/*
 * Reads a recording into the summary; `path` may be NULL for the default. The options outlive the
 * summary. Returns EXIT_WHOLE, EXIT_PARTIAL or -1.
 */
int summary__add(struct summary *summary, const struct session_options *options, const char *path,
		 struct error *err);
/* Puts everything in order, and draws the findings. */
void summary__finish(struct summary *summary);

static inline double summary__percent(const struct summary *summary, u64 cost)
{
	return summary->total.cost ? 100.0 * cost / summary->total.cost : 0;
}

static inline void amount__add(struct amount *sum, struct amount more)
{
	sum->cost += more.cost;
	sum->samples += more.samples;
}

/* Negative if `a` is the costlier. */
static inline int amount__compare(struct amount a, struct amount b)
{
	return compare_u64(b.cost, a.cost) ?: compare_u64(b.samples, a.samples);
}

/* Whether any sample has a data address. */
static inline bool summary__has_addresses(const struct summary *summary)
{
	return summary->sampling.by_kind[OBJECT_NO_ADDRESS].samples < summary->total.samples;
}

/* Whether any sample says where it was served, or how long that took. */
bool summary__has_levels(const struct summary *summary);

/* "L2", "L3, HITM", "remote RAM", "store, beyond L1". */
void level__print(u64 key, struct text *out);
/* False for the samples that do not say where they were served. */
bool level__is_known(u64 key);
