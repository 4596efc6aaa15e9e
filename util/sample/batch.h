/* SPDX-License-Identifier: GPL-2.0 */
/* Samples, column by column. Only the columns that a command needs are filled. */
#pragma once

#include "util/machine/timeline.h"

/* Small enough that the usual columns stay in the first-level cache. */
#define BATCH_CAPACITY 256

/* A value that the recording lacks is 0, but -1 for pid, tid and cpu, and N/A for data_src. */
enum column {
	/* A source fills these. */
	COL_EVENTS,   /* see event_set__of() */
	COL_POSITION, /* in the recording; orders samples that have the same time */
	COL_CPUMODE,  /* PERF_RECORD_MISC_KERNEL, _USER... */
	COL_IP,
	COL_PID, /* these three are signed */
	COL_TID,
	COL_CPU,
	COL_TIME,
	COL_ADDR,
	COL_PERIOD,
	COL_WEIGHT,
	COL_WEIGHT2, /* instruction latency */
	COL_WEIGHT3, /* retire latency, or pipeline stage cycles */
	COL_DATA_SRC,
	COL_PHYS_ADDR,
	COL_DATA_PAGE_SIZE,
	COL_CODE_PAGE_SIZE,
	COL_TRANSACTION,
	COL_CGROUP,
	COL_RECORD,	 /* batch__record() */
	COL_PRECISION,	 /* enum precision */
	COL_ACCESS_SIZE, /* in bytes */
	COL_SPE_OP,	 /* util/arm-spe gives the meaning of these five */
	COL_SPE_EVENTS,
	COL_SPE_LATENCIES,
	COL_SPE_TARGET,
	COL_SPE_PREVIOUS_TARGET,
	COL_STEP, /* on the timeline */

	/* The resolver derives these. */
	COL_TASK,
	COL_CODE_MAP,
	COL_CODE_SYMBOL,
	COL_DATA_MAP, /* for .bss, the mapping of its binary, which ends before the address */
	COL_DATA_SYMBOL,
	COL_PARALLELISM, /* threads running, from 1 to the number of CPUs */

	/*
	 * 1 if a filter on threads, binaries or symbols rejects the sample, which in perf still
	 * counts toward the total. Only a command that needs this column is given such samples.
	 */
	COL_HIDDEN,

	/* A report fills these when it turns a sample into one for each caller or branch. */
	COL_STACK,
	COL_IS_CALLER,
	COL_CALLER_LINE, /* where it has inlined code, the caller's own `struct source_line *`  */
	COL_BRANCH_FLAGS,
	NR_COLUMNS
};

#define NR_SOURCE_COLUMNS COL_TASK

/* A set of columns: BIT(COL_IP) | BIT(COL_ADDR). */
typedef u64 columns_t;

struct batch {
	size_t count;
	columns_t filled;
	u64 column[NR_COLUMNS][BATCH_CAPACITY];
};

/*
 * The events under which a sample appears: the index of an event, and a mask of it and the ones
 * after it. A plain sample has one. An SPE record has several, and is still one sample here; only
 * where a needed column differs between its events, as COL_ADDR does for "instructions", is it two.
 */
#define EVENT_SET_BITS 32

static inline u64 event_set__of(u32 first_event, u16 mask)
{
	return (u64)first_event << 16 | mask;
}

static inline bool event_set__is_empty(u64 set)
{
	return !(u16)set;
}

/* Removes the lowest event of a set that is not empty, and returns its index. */
static inline u32 event_set__pop(u64 *set)
{
	u32 event = (*set >> 16) + __builtin_ctzl(*set);

	*set &= *set - 1;
	return event;
}

/* The sample's record, for the parts that no column holds. NULL for a sample made from a trace. */
static inline const struct record *batch__record(const struct batch *batch, size_t i)
{
	return (const struct record *)batch->column[COL_RECORD][i];
}

static inline const struct task *batch__task(const struct batch *batch, size_t i)
{
	return (const struct task *)batch->column[COL_TASK][i];
}

/* For COL_CODE_MAP or COL_DATA_MAP. NULL if nothing is mapped there. */
static inline const struct mapping *batch__mapping(const struct batch *batch, enum column column,
						   size_t i)
{
	return (const struct mapping *)batch->column[column][i];
}

/* For COL_CODE_SYMBOL or COL_DATA_SYMBOL, which bring their mapping's column. May be NULL. */
static inline const struct symbol *batch__symbol(const struct batch *batch, enum column column,
						 size_t i)
{
	return (const struct symbol *)batch->column[column][i];
}

/* Removes the samples whose `keep` is false. */
void batch__keep(struct batch *batch, const bool *keep);
