// SPDX-License-Identifier: GPL-2.0
#include "arch/powerpc/util/mem-events.h"

const struct mem_event power_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD] = { "ldlat-loads", "$PMU/mem-loads/", .needs = "mem-loads" },
	[MEM_EVENT_STORE] = { "ldlat-stores", "$PMU/mem-stores/", .needs = "mem-stores" },
};
