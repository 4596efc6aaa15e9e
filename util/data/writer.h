/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a perf.data, as a file or as a stream. The order is: new, fill the features, begin,
 * publish, append records in rounds, finish, free.
 */
#pragma once

#include <sys/uio.h>

#include "util/base/text.h"
#include "util/data/build-id.h"
#include "util/data/event.h"
#include "util/data/format.h"

struct writer;

static inline bool path_is_stdout(const char *path)
{
	return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

/*
 * "-" is the standard output; that, a FIFO and a character device get the stream format. A file has
 * mode 0600, and a temporary name until it is published. `zstd_level` is 0 for no compression.
 */
struct writer *writer__new(const char *path, int zstd_level, struct error *err);
/* Removes a file that was never published. */
void writer__free(struct writer *writer);

/*
 * A feature's section, to append to; an empty one is left out. A stream has only what is there when
 * it begins. The writer fills those of the events, the groups, compression and the trace index.
 */
struct text *writer__feature(struct writer *writer, enum feature feature);

/* The events need their names and ids. `preamble` holds records that are never compressed. */
int writer__begin(struct writer *writer, const struct event_list *events,
		  const struct text *preamble, struct error *err);
/* Gives the file its name. What had that name becomes NAME.old. */
int writer__publish(struct writer *writer, struct error *err);

/* Whole records. Each call is a system call, so pass many. */
int writer__append(struct writer *writer, const void *records, size_t size, struct error *err);
/* An AUXTRACE record and its data, which may be in two parts. Sets the header and the size. */
int writer__append_trace(struct writer *writer, struct perf_record_auxtrace record,
			 const struct iovec parts[2], struct error *err);
/* Promises that no later record is older than the newest one of the round before this. */
int writer__end_round(struct writer *writer, struct error *err);

/* Call it after a failed write too: it then gives up just enough records to leave a whole file. */
int writer__finish(struct writer *writer, struct error *err);

u64 writer__size(const struct writer *writer);

/* The encodings that records and feature sections are made of. */
void put_u32(struct text *out, u32 value);
void put_u64(struct text *out, u64 value);
/* With its length before it and padding after it, as in a feature section. */
void put_string(struct text *out, const char *string);
/* With a NUL, and padding up to a multiple of 8 bytes, as in a record. */
void put_padded(struct text *out, const char *string);
/* An entry of FEATURE_BUILD_ID. */
void put_build_id(struct text *out, const char *path, const struct build_id *id, u8 cpumode);
/* Returns where the record starts. Append its members, then call record__end(). */
size_t record__begin(struct text *out, u32 type, u16 misc);
/* Pads the record and sets its size. If it is too large for a record, removes it and says false. */
bool record__end(struct text *out, size_t start);
