// SPDX-License-Identifier: GPL-2.0
#include "arch/powerpc/util/mem-events.h"

const struct mem_event power_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD] = { .tag = "ldlat-loads",
			     .template = "$PMU/mem-loads/",
			     .needs = "mem-loads" },
	[MEM_EVENT_STORE] = { .tag = "ldlat-stores",
			      .template = "$PMU/mem-stores/",
			      .needs = "mem-stores" },
};
