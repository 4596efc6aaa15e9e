/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf.data has no place for; Documentation/file-format.md is the specification. An extension
 * record borrows the type of the long-retired HEADER_EVENT_TYPE, which every perf skips without a
 * word. Unlike a feature section, it works in a pipe and survives a killed recorder.
 *
 * Recordings must open forever, so a kind's meaning never changes: add a kind, or append members.
 */
#pragma once

#include "util/base/text.h"
#include "util/data/record.h"

#define EXTENSION_MAGIC "MEMPERF"
#define EXTENSION_VERSION 1
#define EXTENSION_MAX_PAYLOAD (60 * KIB)

enum extension_kind {
	/* "key=value" and a NUL, repeated. Written before the first sample. */
	EXTENSION_PROPERTIES = 1,
	EXTENSION_HEAP_SITES = 2,
	EXTENSION_HEAP_OBJECTS = 3,
};

/* Everything after `record` is little-endian, payloads too, whatever the file's byte order. */
struct extension_header {
	struct record record;
	char magic[8];
	u16 version;
	u16 kind;
	u32 payload_size;
};

struct extension {
	u16 version;
	u16 kind;
	const u8 *payload;
	size_t size;
};

/* False if the record is not an extension record. */
bool extension__parse(const struct record *record, struct extension *extension);
/* Appends one record to `out`. */
void extension__write(struct text *out, enum extension_kind kind, const void *payload, size_t size);

/* How far a timer sample's address can be trusted. The numbers are in files. */
enum precision {
	PRECISION_HARDWARE = 0, /* not a timer sample */
	PRECISION_EXACT = 1,
	PRECISION_NEXT = 2,
	PRECISION_UNKNOWN = 3,
	PRECISION_NONE = 4,
	NR_PRECISIONS
};

/* The PERF_SAMPLE_RAW data of a cpu-clock event in a recording with the property sampler=timer. */
struct timer_raw {
	u8 precision;
	u8 reserved;
	u16 access_size; /* in bytes, little-endian; 0 if unknown */
};
