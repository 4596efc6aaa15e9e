/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "util/pmu/mem-events.h"

extern const struct mem_event intel_mem_events[NR_MEM_EVENTS];
extern const struct mem_event intel_aux_mem_events[NR_MEM_EVENTS];
extern const struct mem_event amd_mem_events[NR_MEM_EVENTS];
extern const struct mem_event amd_ldlat_mem_events[NR_MEM_EVENTS];
