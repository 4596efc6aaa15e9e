/* SPDX-License-Identifier: GPL-2.0 */
/* A stage that counts what goes into the file, and what the kernel says was lost. */
#pragma once

#include "util/record/stage.h"

struct tally {
	struct stage stage;
	const struct event_list *events;

	u64 samples;
	u64 first_time;
	u64 last_time;
	u64 trace_bytes; /* added by whoever writes them */

	u64 lost_records; /* a ring was full */
	u64 lost_samples; /* the hardware or its driver dropped them */
	u64 throttles;
	u64 trace_buffers;
	u64 truncated_buffers;
	u64 collided_buffers;
};

void tally__init(struct tally *tally);
/* A notice for each kind of loss that there was. */
void tally__report_losses(const struct tally *tally);
