// SPDX-License-Identifier: GPL-2.0
#include "util/machine/schedule.h"

#include "util/base/sort.h"
#include "util/data/env.h"

struct cpu_schedule {
	VEC(struct keyed) arrivals; /* time, and pid above tid */
	bool out_of_order;
};

void schedule__add(struct schedule *schedule, const struct record *record, struct sample_id id)
{
	struct cpu_schedule *cpu;

	/* Only a CPU-wide record says who comes next. Otherwise the next arrival has its own. */
	if (record->type != PERF_RECORD_ITRACE_START &&
	    record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		if (record->type != PERF_RECORD_SWITCH_CPU_WIDE)
			return;
		id.pid = RECORD_AS(switch, record)->next_prev_pid;
		id.tid = RECORD_AS(switch, record)->next_prev_tid;
	}
	if ((u32)id.cpu >= MAX_CPUS)
		return;
	while (schedule->cpus.count <= (size_t)id.cpu)
		vec__push(&schedule->cpus, must_calloc(1, sizeof(*cpu)));
	cpu = schedule->cpus.at[id.cpu];
	cpu->out_of_order |= cpu->arrivals.count && id.time < vec__last(&cpu->arrivals).key;
	vec__push(&cpu->arrivals, (struct keyed){ id.time, (u64)id.pid << 32 | (u32)id.tid });
}

void schedule__settle(struct schedule *schedule)
{
	vec__each(cpu, &schedule->cpus) {
		if ((*cpu)->out_of_order)
			sort_keyed((*cpu)->arrivals.at, (*cpu)->arrivals.count);
		(*cpu)->out_of_order = false;
	}
}

struct running schedule__running(const struct schedule *schedule, s32 cpu, u64 time)
{
	struct running running = { .pid = -1, .tid = -1, .last_time = UINT64_MAX };
	const struct cpu_schedule *own;
	size_t count;

	if ((u32)cpu >= schedule->cpus.count)
		return running;
	own = schedule->cpus.at[cpu];
	count = vec__count_up_to(&own->arrivals, time);
	if (count < own->arrivals.count)
		running.last_time = own->arrivals.at[count].key - 1;
	if (count) {
		running.first_time = own->arrivals.at[count - 1].key;
		running.pid = own->arrivals.at[count - 1].value >> 32;
		running.tid = own->arrivals.at[count - 1].value;
	}
	return running;
}

void schedule__free(struct schedule *schedule)
{
	vec__each(cpu, &schedule->cpus) {
		vec__free(&(*cpu)->arrivals);
		free(*cpu);
	}
	vec__free(&schedule->cpus);
}
