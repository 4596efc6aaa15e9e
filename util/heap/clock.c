// SPDX-License-Identifier: GPL-2.0
#include "util/heap/clock.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/heap/log.h"

/* The tightest of these counts, since any one may be interrupted. */
#define ATTEMPTS 4

static size_t ring_size(void)
{
	return 2UL * getpagesize();
}

int tick_clock__open(struct tick_clock *clock, const int *clock_id, struct error *err)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.comm = 1,
		.sample_id_all = 1,
		.use_clockid = !!clock_id,
		.clockid = clock_id ? *clock_id : 0,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, ring_size(), PROT_READ, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		error__system(err, "cannot compare perf's clock with the program's");
	else
		clock->ring = ring;
	if (fd >= 0)
		close(fd);
	return clock->ring ? 0 : -1;
}

void tick_clock__free(struct tick_clock *clock)
{
	if (clock->ring)
		munmap(clock->ring, ring_size());
	vec__free(&clock->pairs);
}

/* A read-only ring is overwritten without end, and a record's last word is its time. */
static u64 time_of_last_record(const struct tick_clock *clock)
{
	u64 head = __atomic_load_n(&clock->ring->data_head, __ATOMIC_ACQUIRE);

	return load_u64((const u8 *)clock->ring + clock->ring->data_offset +
			(head - sizeof(u64)) % clock->ring->data_size);
}

void tick_clock__compare(struct tick_clock *clock)
{
	u64 tightest = UINT64_MAX;
	struct keyed pair = { 0 };
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		u64 before = log__ticks(), spread;

		prctl(PR_SET_NAME, name);
		spread = log__ticks() - before;
		if (spread < tightest)
			pair = (struct keyed){ before + spread / 2, time_of_last_record(clock) };
		tightest = min_u64(tightest, spread);
	}
	vec__push(&clock->pairs, pair);
}

u64 tick_clock__time(struct tick_clock *clock, u64 ticks)
{
	const struct keyed *pair = &clock->pairs.at[clock->last_used];

	if (ticks < pair[0].key || ticks > pair[1].key) {
		size_t count = vec__count_up_to(&clock->pairs, ticks);

		clock->last_used = min_u64(max_u64(count, 1), clock->pairs.count - 1) - 1;
		pair = &clock->pairs.at[clock->last_used];
	}
	ticks = min_u64(max_u64(ticks, pair[0].key), pair[1].key);
	return pair[0].value +
	       (u64)((double)(ticks - pair[0].key) * (pair[1].value - pair[0].value) /
		     max_u64(pair[1].key - pair[0].key, 1));
}
