/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "util/pmu/mem-events.h"

extern const struct mem_event power_mem_events[NR_MEM_EVENTS];
