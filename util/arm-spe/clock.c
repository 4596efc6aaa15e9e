// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/clock.h"

struct spe_clock spe_clock__of(const struct record *time_conv)
{
	struct perf_record_time_conv conv = { 0 };

	/* Older writers stop after time_zero. */
	memcpy(&conv, time_conv, min_u64(time_conv->size, sizeof(conv)));
	/* `tick` is exact, as the kernel's multiplier has 32 bits and its shift is at most 32. */
	return (struct spe_clock){
		.base = conv.cap_user_time_short ? conv.time_cycles : 0,
		.mask = conv.cap_user_time_short ? conv.time_mask : UINT64_MAX,
		.tick = conv.time_mult << 32 >> conv.time_shift % 64,
		.zero = conv.time_zero,
	};
}
