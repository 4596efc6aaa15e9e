/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens a recording in any of its containers, and hands out its records as spans of bytes in host
 * byte order, decompressed. What cannot be mapped as it is (a pipe, zstd, the other byte order)
 * comes a few megabytes at a time.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/env.h"
#include "util/data/event.h"

struct reader;

struct span {
	const u8 *data;
	size_t size;
	u64 position; /* of its first byte, for a plain file in that file; grows from span to span
		       */
	/*
	 * A mapped span is all of one file's records, and lasts as long as the reader. Any other
	 * is the caller's to free(), and holds whole records with their payloads. Either kind may
	 * be damaged or end in a cut record where the recording does: the index finds out.
	 */
	bool mapped;
};

/*
 * `path` is a file, a --threads directory, or "-". NULL means stdin if that is a pipe, else
 * perf.data. `force` waives the ownership check. On return the events, with their names, and the
 * env are complete, also for a pipe, whose opening records are read ahead; the spans still hold
 * every record.
 */
struct reader *reader__open(const char *path, bool force, struct error *err);
void reader__close(struct reader *reader);

/* As the user gave it, for messages. */
const char *reader__path(const struct reader *reader);
struct event_list *reader__events(struct reader *reader);
struct env *reader__env(struct reader *reader);

/* Returns 1 with a span, 0 at the end, or -1. */
int reader__next_span(struct reader *reader, struct span *span, struct error *err);

/* What the container lacks, such as "the writer did not finish it", or NULL. Final at the end. */
const char *reader__shortfall(const struct reader *reader);

/* For a command that reads no records: tells of the shortfall, and returns the exit status. */
enum exit_status reader__conclude(const struct reader *reader);

/* How much of the input has been handed out, and its size or 0, in bytes as stored. */
void reader__progress(const struct reader *reader, u64 *done, u64 *total);
