/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples a command looks at. */
#pragma once

#include "util/base/ranges.h"
#include "util/sample/recording.h"
#include "util/sample/resolver.h"

/* An empty list lets everything pass. */
struct filter_options {
	ranges_t cpus;
	const char *time; /* as --time takes it */
	u64 mem_ops;	  /* PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE, or 0 for any sample */
	bool hide_unresolved;

	/* These only hide samples; see COL_HIDDEN. */
	ranges_t pids;
	ranges_t tids;
	strings_t comms;
	strings_t dsos;
	strings_t symbols;
};

void filter_options__free(struct filter_options *options);

struct filter;

/* The options outlive the filter. */
struct filter *filter__new(const struct filter_options *options, const struct recording *recording,
			   struct error *err);
void filter__free(struct filter *filter);

columns_t filter__needs(const struct filter *filter);
bool filter__passes_times(const struct filter *filter, u64 first_time, u64 last_time);
/* Removes the samples that do not pass; with `keep_hidden`, fills COL_HIDDEN for the hidden ones.
 */
void filter__apply(const struct filter *filter, struct resolver *resolver, struct batch *batch,
		   bool keep_hidden);
