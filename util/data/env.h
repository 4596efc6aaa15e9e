/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about the machine and the run. What it does not say is 0 or NULL. */
#pragma once

#include <time.h>

#include "util/base/table.h"
#include "util/base/words.h"
#include "util/data/build-id.h"
#include "util/data/bytes.h"
#include "util/data/format.h"
#include "util/data/record.h"

#define MAX_CPUS 65536
#define MAX_NODES 4096
#define MAX_PMUS 4096
#define MAX_PROPERTIES 1024

enum arch {
	ARCH_OTHER,
	ARCH_X86_64,
	ARCH_I386,
	ARCH_ARM64,
	ARCH_PPC64,
};

/* From what uname -m prints. */
enum arch arch__from_name(const char *name);

/* Each is -1 where unknown. */
struct cpu_place {
	s32 core;
	s32 socket;
	s32 node;
};

struct binary_id {
	char *path;
	struct build_id id;
	s32 pid;
	u8 cpumode;
};

struct pmu_mapping {
	char *name;
	u32 type;
};

struct pmu_cap {
	const char *pmu;
	char *name;
	char *value;
};

struct memory_node {
	u64 number;
	u64 nr_blocks;
	struct bytes blocks; /* a bitmap in 64-bit words */
};

/* One moment on the samples' clock and on the wall clock. */
struct clock_reference {
	bool known;
	u32 clockid;
	u64 wall_ns;
	u64 clock_ns;
};

struct tracepoint {
	u64 id;
	const char *name;
};

struct env {
	char *hostname;
	char *os_release;
	char *arch_name; /* uname -m */
	enum arch arch;
	char *cpuid;
	strings_t cmdline;

	u32 nr_cpus;		    /* one more than the highest CPU number */
	u32 nr_nodes;		    /* one more than the highest node number */
	VEC(struct cpu_place) cpus; /* by CPU number; see env__cpu() */
	bool has_cores;		    /* and sockets */
	u32 cacheline_size; /* never 0: the architecture's usual one if the file does not say */
	VEC(struct memory_node) memory_nodes;
	u64 memory_block_size;

	VEC(struct binary_id) build_ids;
	VEC(struct pmu_mapping) pmus;
	VEC(struct pmu_cap) pmu_caps;
	u64 first_sample_time;
	u64 last_sample_time;
	struct clock_reference clock;

	/* The TRACING_DATA section or record's payload, unparsed. */
	const u8 *tracing_data;
	size_t tracing_data_size;
	struct table tracepoints; /* by id */
	bool swapped; /* the file's byte order is not the host's; raw payloads keep the file's */

	strings_t properties; /* "key=value", from EXTENSION_PROPERTIES */

	/* Aligned copies, from the records before the first sample or AUXTRACE. */
	const struct record *auxtrace_info;
	const struct record *time_conv;

	/* Every feature section, unparsed. `at` is NULL if it is absent. */
	struct bytes features[NR_FEATURES];
	bool pipe_mode;
	struct file_header header; /* in host byte order; zero in pipe mode */
	time_t modified;	   /* when the file was last written */

	struct arena arena;
};

void env__free(struct env *env);

/* Adds the binary of a plausible HEADER_BUILD_ID record. A pipe may have them anywhere. */
void env__add_build_id(struct env *env, const struct record *record);
/* A copy that lasts as long as the env, aligned and followed by a NUL. */
void *env__keep(struct env *env, const void *bytes, size_t size);

struct cpu_place env__cpu(const struct env *env, s64 cpu);
bool memory_node__has_block(const struct memory_node *node, u64 block);
/* The node that holds a physical address, or -1. */
s32 env__memory_node(const struct env *env, u64 physical);
/* The value of a property, or NULL. */
const char *env__property(const struct env *env, const char *key);
/* Whether the samples come from the timer sampler. */
bool env__is_timer_sampled(const struct env *env);
/* The value of a PMU's capability, or NULL. The core PMU of a machine with one is "cpu". */
const char *env__pmu_cap(const struct env *env, const char *pmu, const char *cap);
/* As "system:name", or NULL. */
const char *env__tracepoint_name(const struct env *env, u64 id);
/* The name of the PMU with that attribute type, or NULL. */
const char *env__pmu_name(const struct env *env, u32 type);
