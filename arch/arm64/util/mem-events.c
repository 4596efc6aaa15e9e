// SPDX-License-Identifier: GPL-2.0
#include "arch/arm64/util/mem-events.h"

/* One threshold serves the whole event, so with stores in it there is none by default. */
const struct mem_event spe_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD] = { .tag = "spe-load",
			     .template =
				     "$PMU/ts_enable=1,pa_enable=$PHYS,load_filter=1,min_latency=$LDLAT/",
			     .default_ldlat = 30 },
	[MEM_EVENT_STORE] = { .tag = "spe-store",
			      .template = "$PMU/ts_enable=1,pa_enable=$PHYS,store_filter=1/" },
	[MEM_EVENT_LOAD_STORE] = { .tag = "spe-ldst",
				   .template =
					   "$PMU/ts_enable=1,pa_enable=$PHYS,load_filter=1,store_filter=1,"
					   "min_latency=$LDLAT/",
				   .ldlat_caveat = "drops the faster stores too" },
};
