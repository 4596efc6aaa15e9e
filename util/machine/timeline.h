/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who ran where and when. Side-band records are added in file order and applied in time order.
 * Nothing is ever overwritten, so a question may be about any earlier step, and between changes
 * any number of threads may ask.
 */
#pragma once

#include "util/data/call-chain.h"
#include "util/machine/heap.h"
#include "util/machine/parallelism.h"
#include "util/machine/schedule.h"
#include "util/machine/threads.h"

struct timeline;

/* A place in the order of records. In a recording without time, every time is 0. */
struct moment {
	u64 time;
	u64 position;
};

/* The step at a moment, which also holds at any time from `first_time` to `last_time`, if any. */
struct step_window {
	step_t step;
	u64 first_time;
	u64 last_time;
};

/* Both arguments outlive the timeline. */
struct timeline *timeline__new(const struct event_list *events, struct dso_table *dsos);
void timeline__free(struct timeline *timeline);

/* Whether the timeline has a use for records of this type. */
bool timeline__wants(u32 record_type);
/* Takes what it needs from a plausible record. It has no effect before timeline__advance(). */
void timeline__add(struct timeline *timeline, const struct record *record, u64 position);
/* Applies the added records whose time is at most `time`. */
void timeline__advance(struct timeline *timeline, u64 time);
/* Applies the rest, once there are no more. Heap objects are known only from then on. */
void timeline__finish(struct timeline *timeline);
/* Fails once the records have passed a limit. Questions may then be slow, or wrongly answered. */
int timeline__check(const struct timeline *timeline, struct error *err);

struct step_window timeline__step_at(const struct timeline *timeline, struct moment moment);
/* For what has no time of its own: the step by which every record before `position` is applied. */
step_t timeline__step_at_position(const struct timeline *timeline, u64 position);
u64 timeline__time_of(const struct timeline *timeline, step_t step);

/* Never NULL: a thread that no record told of is made up. `pid` may be -1 if unknown. */
const struct task *timeline__task(struct timeline *timeline, s32 pid, s32 tid, step_t step);
/* The path of a cgroup, or NULL if no record gave it. */
const char *timeline__cgroup(const struct timeline *timeline, u64 id);
/* The call chain of a sample's part, with the frames that came in a record of their own. */
struct call_chain timeline__call_chain(const struct timeline *timeline, const void *part);
const struct address_space *timeline__kernel(const struct timeline *timeline);

/* The memory that a process had at a time; see struct task. */
u32 timeline__memory_id(struct timeline *timeline, s32 pid, u64 time);
struct memory_origin timeline__memory_origin(const struct timeline *timeline, u32 memory_id);
const struct heap *timeline__heap(const struct timeline *timeline);

/* The thread that switch records place on a CPU. */
struct running timeline__running(const struct timeline *timeline, s32 cpu, u64 time);
struct parallelism_level timeline__parallelism(const struct timeline *timeline, u64 time);
