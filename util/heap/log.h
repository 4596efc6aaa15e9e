/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The temporary file through which traced processes tell the recorder of their allocations. After
 * the header come blocks, each filled by one thread through a shared mapping. So a thread never
 * waits for the recorder or for another thread, and a crash loses nothing.
 */
#pragma once

#include <stdatomic.h>
#include <time.h>

#include "util/base/types.h"

#define HEAP_LOG_VARIABLE "MEMPERF_HEAP_LOG"

/* A process that could get no block, and has logged nothing since. */
struct log_stop {
	u64 ticks;
	u32 pid;
	s32 error;
};

#define LOG_MOST_STOPS 250

/* The recorder holds an exclusive flock() on the file for as long as it lives. */
struct log_header {
	atomic_ulong end; /* of the last block that has been claimed */
	atomic_uint nr_callers;
	atomic_uint nr_stops; /* may be more than are listed */
	struct log_stop stops[LOG_MOST_STOPS];
};

/* A block takes whole pages, and so does the header. */
struct log_block {
	u32 size;
	atomic_uint used; /* bytes of events */
	u64 first_ticks;
	u32 pid;
	u8 events[];
};

/*
 * An event is its kind, then four varints: the ticks since the block's last event, the distance
 * from that one's address (zigzag), and, unless it is LOG_FREE, `size` and `caller`.
 */
enum log_kind {
	LOG_FREE,
	LOG_ALLOCATE,
	LOG_MAP,
	LOG_UNMAP,
	LOG_CALLER, /* `caller` is the chain of number `size`, extended by the return address */
};

#define LOG_LONGEST_EVENT (1 + 4 * 10)
/* Enough to get out of nested C++ containers, unoptimised. */
#define LOG_DEEPEST_CHAIN 26

struct log_event {
	enum log_kind kind;
	u32 caller; /* from 1; 0 is the empty chain */
	u64 ticks;
	u64 address;
	u64 size;
};

/* Half the cost of clock_gettime(), and perf's clock needs converting to in any case. */
static inline u64 log__ticks(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#else
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
#endif
}

static inline u8 *log__put_varint(u8 *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

/* Returns the end of what it wrote. Ticks may not go back. */
static inline u8 *log_event__encode(const struct log_event *event, u64 last_ticks, u64 last_address,
				    u8 *out)
{
	s64 distance = event->address - last_address;

	*out++ = event->kind;
	out = log__put_varint(out, event->ticks - last_ticks);
	out = log__put_varint(out, (u64)distance << 1 ^ distance >> 63);
	if (event->kind == LOG_FREE)
		return out;
	return log__put_varint(log__put_varint(out, event->size), event->caller);
}

static inline bool log__take_varint(const u8 **at, const u8 *end, u64 *value)
{
	*value = 0;
	for (int shift = 0; shift < 64 && *at < end; shift += 7) {
		*value |= (u64)(**at & 0x7f) << shift;
		if (!(*(*at)++ & 0x80))
			return true;
	}
	return false;
}

/* Turns `event` into the next one. A traced program may have scribbled over its block. */
static inline bool log_event__decode(struct log_event *event, const u8 **at, const u8 *end)
{
	u64 ticks, distance, caller = 0;

	if (*at >= end || **at > LOG_CALLER)
		return false;
	event->kind = *(*at)++;
	if (!log__take_varint(at, end, &ticks) || !log__take_varint(at, end, &distance))
		return false;
	if (event->kind != LOG_FREE &&
	    (!log__take_varint(at, end, &event->size) || !log__take_varint(at, end, &caller)))
		return false;
	event->ticks += ticks;
	event->address += distance >> 1 ^ -(distance & 1);
	event->caller = caller;
	return true;
}
