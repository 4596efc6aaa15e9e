/* SPDX-License-Identifier: GPL-2.0 */
/* The fixed parts of a perf.data container. */
#pragma once

#include "util/base/types.h"

#define FILE_MAGIC 0x32454c4946524550UL /* "PERFILE2" on a little-endian machine */
#define MAX_FEATURES 256

struct file_section {
	u64 offset;
	u64 size;
};

struct pipe_header {
	u64 magic;
	u64 size;
};

/* After the data lies one struct file_section for each feature, in the order of their bits. */
struct file_header {
	u64 magic;
	u64 size;
	u64 attr_size; /* of an attribute and the struct file_section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	u64 features[MAX_FEATURES / 64];
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE,
	FEATURE_CLN_SIZE,
	NR_FEATURES
};
