/* SPDX-License-Identifier: GPL-2.0 */
/* The events that --itrace asks to be made from a trace, and which of them a record counts for. */
#pragma once

#include "util/arm-spe/data-source.h"
#include "util/data/event.h"

/* The event bits that put a record under an event all lie below this. */
#define ITRACE_EVENT_LIMIT (SPE_EVENT_REMOTE_ACCESS << 1)

struct itrace {
	u32 kinds;	       /* a bit for each event that can be made */
	u64 period;	       /* of every sample; above 1, only each such record is kept */
	u64 branch_stack_size; /* 0 without `l` */

	/* Set by itrace__add_events(). The masks are those of event_set__of(). */
	u32 first_event;
	u16 branch_mask;
	u16 instructions_mask;
	u16 mask_by_events[ITRACE_EVENT_LIMIT];
	u16 mask_by_op[NR_SPE_OP_CODES];
};

/* NULL or "" asks for every kind of event. */
int itrace__parse(struct itrace *itrace, const char *text, struct error *err);
/* `traced` is the attribute of the SPE event. */
void itrace__add_events(struct itrace *itrace, struct event_list *events,
			const struct perf_event_attr *traced, bool has_time);

static inline u16 itrace__mask(const struct itrace *itrace, u64 op, u64 events)
{
	return itrace->mask_by_op[spe_op__code(op)] |
	       itrace->mask_by_events[events % ITRACE_EVENT_LIMIT];
}
