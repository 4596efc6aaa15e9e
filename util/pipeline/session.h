/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads one recording, once, on all cores. A file is one pass: index it, build the timeline, then
 * decode its chunks in any order. A stream is a pass for every few megabytes of finished rounds.
 */
#pragma once

#include "util/base/options.h"
#include "util/pipeline/passes.h"
#include "util/sample/filter.h"

struct session;

struct session_options {
	strings_t inputs; /* none means perf.data, or a pipe on stdin */
	bool force;
	u64 jobs;	    /* 0 for every core */
	const char *itrace; /* NULL or "" for all kinds */
	bool no_itrace;
	struct symbol_options symbols;
	struct filter_options filter;
};

/* -i, -f, --jobs, --itrace, the symbol options and the filters, for a struct session_options. */
extern const struct option_spec session_option_specs[];
void session_options__free(struct session_options *options);

/* Opens the only input. The options outlive the session. The events are complete on return. */
struct session *session__open(const struct session_options *options, struct error *err);
/* The same for a command that takes several; `path` may be NULL for the default. */
struct session *session__open_path(const struct session_options *options, const char *path,
				   struct error *err);
void session__close(struct session *session);

struct recording *session__recording(struct session *session);
struct reader *session__reader(struct session *session);
struct pool *session__pool(struct session *session);
struct resolver *session__resolver(struct session *session, unsigned int worker);
const struct filter *session__filter(const struct session *session);

/* Takes the samples that pass the filters, in no particular order. */
struct consumer {
	columns_t needs;
	void (*consume)(void *context, unsigned int worker, const struct batch *batch);
	void *context;
};

/* Gives every sample to each of the consumers. If one needs COL_HIDDEN, all must heed it. */
int session__run_all(struct session *session, const struct consumer *consumers, size_t count,
		     struct error *err);
int session__run(struct session *session, const struct consumer *consumer, struct error *err);

/*
 * For a command that needs order, the steps of session__run(). This one returns 1 with a pass, 0 at
 * the end, or -1.
 */
int session__next_pass(struct session *session, struct pass *pass, struct error *err);
/* Gives one chunk's samples to the consumer, in file order. Call it from a task of the pool. */
void session__decode(struct session *session, unsigned int worker, const struct chunk *chunk,
		     const struct consumer *consumer);
/*
 * For a dump, before the first pass: each record with a payload comes as a chunk of its own, which
 * is not to be decoded, and no samples are made from a trace.
 */
void session__keep_payloads(struct session *session);
/* Whether the chunk is a run of records, side-band ones among them, and not a piece of a trace. */
bool session__chunk_has_records(const struct session *session, const struct chunk *chunk);
/* Gives back the pages of all chunks, for a command that decodes them out of file order. */
void session__release_pages(struct session *session);

/*
 * After the last pass: says on stderr what was lost, damaged or missing, and returns EXIT_WHOLE or
 * EXIT_PARTIAL.
 */
enum exit_status session__conclude(struct session *session);
/* The same, but silent on the binaries that gave no symbols. */
enum exit_status session__tell_losses(struct session *session);
