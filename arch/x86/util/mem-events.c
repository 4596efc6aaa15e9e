// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/util/mem-events.h"

const struct mem_event intel_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD] = { .tag = "ldlat-loads",
			     .template = "$PMU/mem-loads,ldlat=$LDLAT/P",
			     .needs = "mem-loads",
			     .default_ldlat = 30 },
	[MEM_EVENT_STORE] = { .tag = "ldlat-stores",
			      .template = "$PMU/mem-stores/P",
			      .needs = "mem-stores" },
};

/* From Sapphire Rapids on, a load's data source is right only while the auxiliary event counts. */
const struct mem_event intel_aux_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD] = { .tag = "ldlat-loads",
			     .template = "{$PMU/mem-loads-aux/,$PMU/mem-loads,ldlat=$LDLAT/}:P",
			     .needs = "mem-loads",
			     .default_ldlat = 30 },
	[MEM_EVENT_STORE] = { .tag = "ldlat-stores",
			      .template = "$PMU/mem-stores/P",
			      .needs = "mem-stores" },
};

/* IBS tags operations of every kind, and cannot pick loads or stores. */
const struct mem_event amd_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD_STORE] = { .tag = "mem-ldst", .template = "$PMU//" },
};

const struct mem_event amd_ldlat_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD_STORE] = { .tag = "mem-ldst",
				   .template = "$PMU/ldlat=$LDLAT/",
				   .ldlats = { 128, 2048 },
				   .ldlat_caveat =
					   "keeps only loads that miss the cache, and no stores" },
};
