/* SPDX-License-Identifier: GPL-2.0 */
/* Records as they lie in a recording, in host byte order. Their structs are libperf's. */
#pragma once

#include <linux/bpf.h>
#include <linux/limits.h>
#include <linux/perf_event.h>
#include <sys/types.h>

/*
 * Any record may lie at any offset: after one of perf's own, after a trace, or after damage.
 * Packing says so to the compiler, and moves no member. What the header includes is kept out of it.
 */
#pragma pack(push, 1)
#include <perf/event.h>
#pragma pack(pop)

#include "util/data/pages.h"

/* Types newer than the libperf that we build against. */
enum {
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_COMPRESSED2 = 83,
};

/* Only the records that perf itself writes may have sizes that are not multiples of 8. */
struct record {
	u32 type;
	u16 misc;
	u16 size;
} __attribute__((packed));

static inline const void *record__bytes(const struct record *record)
{
	return record;
}

#define RECORD_AS(name, record) ((const struct perf_record_##name *)record__bytes(record))

/* Whether the type is a possible one and the size covers that type's fixed members. */
bool record__is_plausible(const struct record *record);

/*
 * The bytes that a plausible record takes: more than its size where a payload follows it, as for
 * AUXTRACE. Its first `size` bytes must be readable.
 */
u64 record__extent(const struct record *record);

/* For a walk over indexed records. If the file shrinks, the rest of its last page reads as zeros.
 */
static inline u16 record__indexed_size(const struct record *record)
{
	if (unlikely(!record->size))
		pages__report_loss();
	return record->size;
}

static inline bool record__has_payload(const struct record *record)
{
	return record->type == PERF_RECORD_AUXTRACE ||
	       record->type == PERF_RECORD_HEADER_TRACING_DATA;
}

/* How many bytes a string at `member` may have before the record ends. It may lack its NUL. */
static inline size_t record__room_from(const struct record *record, const void *member)
{
	return (const char *)record + record->size - (const char *)member;
}

static inline u8 record__cpumode(const struct record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}
