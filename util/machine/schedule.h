/* SPDX-License-Identifier: GPL-2.0 */
/* Which thread each CPU was running, from switch records. */
#pragma once

#include "util/data/event.h"

/* The thread on a CPU, which holds from `first_time` to `last_time`. */
struct running {
	s32 pid;
	s32 tid; /* -1 if no record says */
	u64 first_time;
	u64 last_time;
};

/* Starts as { 0 }. */
struct schedule {
	VEC(struct cpu_schedule *) cpus;
};

/* For SWITCH, SWITCH_CPU_WIDE and ITRACE_START. Call schedule__settle() before asking. */
void schedule__add(struct schedule *schedule, const struct record *record, struct sample_id id);
void schedule__settle(struct schedule *schedule);
struct running schedule__running(const struct schedule *schedule, s32 cpu, u64 time);
void schedule__free(struct schedule *schedule);
