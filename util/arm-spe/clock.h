/* SPDX-License-Identifier: GPL-2.0 */
/* From the counter in timestamp packets to perf's time, as perf_event_mmap_page describes. */
#pragma once

#include "util/data/record.h"

/* All zero, it gives every record time 0. */
struct spe_clock {
	u64 base; /* a counter of fewer than 64 bits counts from here, within `mask` */
	u64 mask;
	u64 tick_whole; /* its length in nanoseconds, before and after the point */
	u64 tick_fraction;
	u64 zero;
};

struct spe_clock spe_clock__of(const struct record *time_conv);

/* 0 for a record that has no timestamp. */
static inline u64 spe_clock__time(const struct spe_clock *clock, u64 ticks)
{
	u64 cycles = clock->base + ((ticks - clock->base) & clock->mask);
	u64 time = cycles * clock->tick_whole +
		   (u64)((unsigned __int128)cycles * clock->tick_fraction >> 64);

	return ticks ? clock->zero + time : 0;
}
