/* SPDX-License-Identifier: GPL-2.0 */
/* What `record`, `mem record` and `c2c record` are asked to do. */
#pragma once

#include "util/base/options.h"
#include "util/pmu/mem-events.h"

enum record_purpose {
	RECORD_ANY_EVENT,
	RECORD_MEMORY,
	RECORD_SHARING, /* memory, with physical addresses where they are allowed */
};

enum sampler {
	SAMPLER_BEST,
	SAMPLER_HARDWARE,
	SAMPLER_TIMER,
};

#define FREQUENCY_MAX UINT64_MAX

struct ring_sizes {
	u64 data; /* in bytes; 0 for the default */
	u64 aux;
};

struct chosen_clock {
	bool given;
	int id;
};

struct filter_option {
	const char *expression;
	u32 list; /* how many -e lists came before it */
};

struct record_options {
	enum record_purpose purpose;

	/* Which events. */
	strings_t events; /* lists in perf's syntax */
	VEC(struct filter_option) filters;
	struct mem_request memory;
	enum sampler sampler;
	u64 period;
	u64 frequency;
	bool all_user;
	bool all_kernel;

	/* What a sample holds. */
	bool addresses;
	bool weights;
	bool data_page_size;
	bool code_page_size;
	bool transactions;
	bool call_chains;
	bool periods;
	bool raw;
	bool switch_events;
	bool heap;
	struct chosen_clock clock;

	/* Whom to sample, and when. */
	char **command; /* ends with NULL; NULL if there is none */
	ranges_t pids;
	ranges_t tids;
	ranges_t cpus;
	bool all_cpus;
	bool per_thread;
	bool no_inherit;
	u64 delay_ms;

	/* Where it goes. */
	const char *output;
	struct ring_sizes rings;
	int zstd_level;
	u64 max_size;
	bool no_build_ids;
	bool no_cache;
	bool all_build_ids;

	bool dry_run;
	bool quiet;
	bool verbose;
};

/* Their offsets lead into struct record_options. The last two go before the first in a group. */
extern const struct option_spec record_option_specs[];
extern const struct option_spec mem_record_option_specs[];
extern const struct option_spec c2c_record_option_specs[];

struct record_options record_options__defaults(enum record_purpose purpose);
void record_options__free(struct record_options *options);

/*
 * Parses a recording command's line; `line` gives only the words of its help. Returns 1, 0 after
 * printing the help, or -1.
 */
int record_options__parse(struct record_options *options, struct command_line line, int argc,
			  char **argv, struct error *err);
