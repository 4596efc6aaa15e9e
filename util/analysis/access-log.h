/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The loads and stores of a recording, filed by cache line. Which lines matter is known only after
 * the last sample, and a pipe cannot be read twice, so every access is kept in a small form. All
 * accesses to one line are in one partition, so partitions are analysed side by side with nothing
 * to merge. Past a limit the log goes to a temporary file, and memory stops growing.
 *
 * Run the log's consumer, then hand the log to c2c_tables__build() or sharing__analyze().
 */
#pragma once

#include "util/analysis/c2c-counters.h"
#include "util/pipeline/session.h"

#define ACCESS_LOG_PARTITIONS 256
#define ACCESS_LOG_DEFAULT_MEMORY (64 * MIB)
#define MAX_LINE_SIZE 1024
#define PHYSICAL_SHIFT 5

/* What many accesses have in common. */
struct access_context {
	const struct task *task;
	const struct mapping *code; /* either may be NULL */
	const struct mapping *data;
	u32 cpumode;

	/* The same byte of memory has the same `memory` and `address - origin` in every process. */
	u64 memory;
	u64 origin;
};

struct access {
	const struct access_context *context;
	u64 address;
	u64 ip;
	u64 time;	   /* if `untimed`, an arbitrary number that is the same in every run */
	u64 physical : 47; /* the line's physical address >> PHYSICAL_SHIFT, or 0 */
	s64 cpu : 17;
	counters_t counters : NR_C2C_COUNTERS;
	u32 hitm : 1; /* these two at any level, and on stores too, unlike the counters */
	u32 peer : 1;
	u32 latency : 22;
	u32 size : 8; /* 0 if unknown */
	u32 writes : 1;
	u32 untimed : 1;
	step_t step;
	float cost; /* period times latency; for a timer sample, nanoseconds */
};

struct line_id {
	u64 memory;
	u64 start;
};

#define LINE_ID_WORDS 2

/* Not by the hash that tables use, whose high bits would then be the same all over a partition. */
static inline size_t line_id__partition(struct line_id id)
{
	return ((id.start + id.memory) * 0xd6e8feb86659fd93 >> 56) % ACCESS_LOG_PARTITIONS;
}

struct access_summary {
	struct c2c_totals totals; /* of every sample, with or without an address */
	u64 nr_accesses;	  /* in the log */
	u64 cost;		  /* of those; if any has a latency, of those that have */
	bool has_latencies;
	u64 first_time; /* both 0 without time */
	u64 last_time;
};

/* Where latencies were measured, an access without one costs nothing. */
static inline u64 access__cost(const struct access *access, bool has_latencies)
{
	return access->latency || !has_latencies ? (u64)access->cost : 0;
}

struct access_log;

/* `line_size` is a power of two up to MAX_LINE_SIZE. The session outlives the log. */
struct access_log *access_log__new(struct session *session, u32 line_size, size_t memory_limit);
void access_log__free(struct access_log *log);
struct consumer access_log__consumer(struct access_log *log);

struct session *access_log__session(const struct access_log *log);
u32 access_log__line_size(const struct access_log *log);
struct access_summary access_log__summary(const struct access_log *log);

/*
 * Calls `task` for each partition, on all workers. Fails if the temporary file could not be
 * written or read.
 */
int access_log__run(struct access_log *log, pool_task_fn *task, void *context, struct error *err);

#define ACCESSES_PER_BLOCK (8 * KIB / sizeof(struct access))

/* Walks one partition, in no particular order. */
struct access_cursor {
	const struct access *next;
	const struct access *end;
	struct access_log *log;
	size_t partition;
	size_t writer;
	size_t block;
	struct access buffer[ACCESSES_PER_BLOCK];
};

void access_cursor__start(struct access_cursor *cursor, struct access_log *log, size_t partition);
bool access_cursor__refill(struct access_cursor *cursor);

/* NULL at the end. The access is valid until the next call. */
static inline const struct access *access_cursor__next(struct access_cursor *cursor)
{
	if (unlikely(cursor->next == cursor->end) && !access_cursor__refill(cursor))
		return NULL;
	return cursor->next++;
}

static inline u32 access__offset(const struct access *access, u32 line_size)
{
	return (access->address - access->context->origin) & (line_size - 1);
}

static inline struct line_id access_context__line(const struct access_context *context, u64 address,
						  u32 line_size)
{
	return (struct line_id){ context->memory, (address - context->origin) & -(u64)line_size };
}

/* The entry for an access's line, in a table whose entries begin with a line_id. */
static ALWAYS_INLINE void *line_table__find(const struct table *lines, const struct access *access,
					    u32 line_size)
{
	struct line_id id = access_context__line(access->context, access->address, line_size);
	const u64 key[] = { id.memory, id.start };

	return table__probe(lines, key, LINE_ID_WORDS, hash_words(key, LINE_ID_WORDS));
}

static ALWAYS_INLINE void *line_table__get(struct table *lines, const struct access *access,
					   u32 line_size)
{
	struct line_id id = access_context__line(access->context, access->address, line_size);
	const u64 key[] = { id.memory, id.start };

	return table__get_inline(lines, key, LINE_ID_WORDS);
}

/* By time, and then by contents, so that no order depends on the workers. */
int access__compare(const struct access *a, const struct access *b);

/* The function at a code address, or NULL. */
static inline const struct symbol *access_context__function(const struct access_context *context,
							    u64 ip)
{
	const struct mapping *code = context->code;

	return code ? dso__find_symbol(code->dso, mapping__dso_address(code, ip)) : NULL;
}
