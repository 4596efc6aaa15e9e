/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Made-up memory traffic that looks like a server's: 20,000 instructions of very unequal heat,
 * each with its own kind of data and its own chance of missing the caches.
 */
#pragma once

#include "util/base/error.h"

#define NR_INSTRUCTIONS 20000
#define HEAP_START 0x7f0000000000
#define HEAP_SIZE (4096 * MIB)
#define STACK_START 0x7ffc00000000
#define STACK_SIZE (8 * MIB)

enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_PEER, /* a modified line in another core's cache */
	LEVEL_RAM,
	LEVEL_REMOTE_RAM,
	NR_LEVELS
};

struct segment {
	u64 address;
	u64 size;
	u64 offset;
};

struct instruction {
	u32 offset; /* in the code */
	u32 home;   /* where in its region its data lies */
	u8 region;
	u8 miss_chance; /* of 256 */
	bool is_store;
};

struct traffic {
	struct segment code;
	struct segment data;
	struct instruction instructions[NR_INSTRUCTIONS];
	u64 seed;
};

struct access {
	u64 ip;
	u64 address;
	u32 latency;
	enum level level;
	bool is_store;
	bool missed_tlb;
};

int traffic__init(struct traffic *traffic, const char *binary, u64 seed, struct error *err);
u64 traffic__random(struct traffic *traffic);
/* `base` is where the process has loaded the binary. */
struct access traffic__next(struct traffic *traffic, u64 base);
