/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timer sampler: memory samples on x86 machines with no memory PMU. It samples cpu-clock with
 * the user registers and works out each sample's data address from the code that was running.
 */
#pragma once

#include "util/record/stage.h"

/* What `mem record -t` asks for. Samples that are no memory access are always kept. */
struct timer_options {
	bool loads;
	bool stores;
};

/*
 * Turns a planned cpu-clock event into the one to open. Fails if it asks for what the sampler
 * cannot measure (physical addresses, data page sizes) or must not write (registers, stacks).
 */
int timer__attr_to_open(struct perf_event_attr *attr, struct error *err);

/* Turns the attributes that were opened into those of the samples that the stage returns. */
void timer__attr_in_file(struct perf_event_attr *attr);

/*
 * The stage must come first. It reads code and data from the live process, so rounds should be no
 * more than TIMER_ROUND_MS apart. Samples of other events pass through unchanged.
 */
#define TIMER_ROUND_MS 50
struct stage *timer__new_stage(const struct timer_options *options);
