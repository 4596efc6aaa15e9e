// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/clock.h"

struct spe_clock spe_clock__of(const struct record *time_conv)
{
	struct perf_record_time_conv conv = { 0 };
	unsigned int shift;

	/* Older writers stop after time_zero. */
	memcpy(&conv, time_conv, min_u64(time_conv->size, sizeof(conv)));
	shift = conv.time_shift % 64;
	return (struct spe_clock){
		.base = conv.cap_user_time_short ? conv.time_cycles : 0,
		.mask = conv.cap_user_time_short ? conv.time_mask : UINT64_MAX,
		.tick_whole = conv.time_mult >> shift,
		.tick_fraction = conv.time_mult << 1 << (63 - shift),
		.zero = conv.time_zero,
	};
}
