/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the cache lines that threads contend for, and says why. Documentation/sharing.md gives the
 * method; util/ui/diagnosis.h turns the result into words.
 */
#pragma once

#include "util/analysis/access-log.h"
#include "util/sample/object.h"

/* A verdict needs this many samples that show contention. */
#define SHARING_LEAST_EVIDENCE 8

enum verdict {
	VERDICT_NONE,
	VERDICT_FALSE_SHARING,
	VERDICT_TRUE_SHARING,
	VERDICT_MIXED,
};

/* The samples behind a verdict. Each that shows contention is under the first kind that fits. */
struct sharing_evidence {
	u32 hitms;
	u32 peer_snoops;
	u32 other_snoops; /* which show none, such as a thread's first */
	u32 interleaved;  /* between two accesses of other threads, one of each pair a write */

	/* The same samples by what they were contending for. */
	u32 for_same_bytes;
	u32 for_other_bytes;
};

enum member_role {
	MEMBER_READ,   /* nobody was seen to write it */
	MEMBER_OWNED,  /* written, and of concern to one thread above all */
	MEMBER_SHARED, /* written, and passed between threads */
};

/* A variable, an allocation or an area that has bytes on a contended line. */
struct sharing_object {
	struct object_name name;
	const char *type; /* or NULL */
	u64 size;	  /* 0 if unknown */
	s64 start;	  /* counted from the start of the line */
	bool shared;	  /* it is in a mapping that processes can share */
};

struct sharing_thread {
	s32 pid;
	s32 tid;
	const char *comm;
};

/* Each once, by tid. */
typedef VEC(struct sharing_thread) sharing_threads_t;

/* The reads or the writes of a member from one source line. */
struct sharing_use {
	bool writes;
	const char *function;	   /* or the binary and the address in it */
	struct source_line source; /* `file` is NULL if unknown */
	u32 nr_samples;
	sharing_threads_t threads;
};

struct sharing_member {
	u32 offset; /* in the line */
	u32 size;   /* by its type, or else its widest access; 0 if unknown */
	u32 object; /* an index into the line's objects */
	u64 object_offset;
	const char *name; /* "ledger.credits", or without types "ledger+0x8" */
	enum member_role role;
	sharing_threads_t users;
	sharing_threads_t writers;
	u32 nr_samples;
	VEC(struct sharing_use) uses; /* the most sampled first */
};

struct contended_line {
	enum verdict verdict;
	struct line_id id;
	/* These three are from the first sample that shows contention. */
	u64 address;
	s32 pid;
	u64 first_time;

	u64 cost; /* of all its samples */
	u64 nr_samples;
	u32 nr_judged; /* fewer, for a line with very many */
	struct sharing_evidence evidence;

	/* The rest is filled for described lines only, from the time in which it was contended. */
	sharing_threads_t threads;
	VEC(struct sharing_object) objects;
	VEC(struct sharing_member) members; /* by offset */
	struct arena strings;
};

struct sharing {
	VEC(struct contended_line) lines; /* costliest first */
	size_t nr_described;		  /* the first so many */

	u64 nr_suspects; /* lines that several threads used, and one may have written */

	const struct env *env;
	u32 line_size;
	u64 close_time; /* nanoseconds within which accesses count as close */
	u64 nr_accesses;
	u64 total_cost; /* of all samples that have an address */
	bool timed;
	bool has_latencies;
};

/* Names the parts of the `most_described` costliest lines. Free the result also after a failure. */
int sharing__analyze(struct sharing *sharing, struct access_log *log, size_t most_described,
		     struct error *err);
void sharing__free(struct sharing *sharing);

/* "false sharing", "true sharing" or "mixed". */
const char *verdict__name(enum verdict verdict);
