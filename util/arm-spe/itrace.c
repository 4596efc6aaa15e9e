// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/itrace.h"

#include <ctype.h>
#include <stdio.h>

#define DEFAULT_BRANCH_STACK_SIZE 64

enum kind {
	L1D_MISS,
	L1D_ACCESS,
	LLC_MISS,
	LLC_ACCESS,
	TLB_MISS,
	TLB_ACCESS,
	BRANCH,
	REMOTE_ACCESS,
	MEMORY,
	INSTRUCTIONS,
	NR_KINDS
};

static const struct {
	const char *name;
	char letter;
	u32 event; /* or 0 if the operation decides */
} kinds[NR_KINDS] = {
	[L1D_MISS] = { "l1d-miss", 'f', SPE_EVENT_L1D_REFILL },
	[L1D_ACCESS] = { "l1d-access", 'f', SPE_EVENT_L1D_ACCESS },
	[LLC_MISS] = { "llc-miss", 'm', SPE_EVENT_LLC_MISS },
	[LLC_ACCESS] = { "llc-access", 'm', SPE_EVENT_LLC_ACCESS },
	[TLB_MISS] = { "tlb-miss", 't', SPE_EVENT_TLB_WALK },
	[TLB_ACCESS] = { "tlb-access", 't', SPE_EVENT_TLB_ACCESS },
	[BRANCH] = { "branch", 'b', 0 },
	[REMOTE_ACCESS] = { "remote-access", 'a', SPE_EVENT_REMOTE_ACCESS },
	[MEMORY] = { "memory", 'M', 0 },
	[INSTRUCTIONS] = { "instructions", 'i', 0 },
};

static int refuse(const char *text, const char *reason, struct error *err)
{
	error__usage(err, "--itrace=%s: %s", text, reason);
	return error__advise(err, "The kinds are f (L1D), m (LLC), t (TLB), a (remote access), "
				  "b (branch), M (memory), i (instructions),\n"
				  "iNi (only each Nth record) and l (branch stack).");
}

static bool take_number(const char **text, u64 *number)
{
	char *end;

	if (!isdigit((u8) * *text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

static u32 kinds_of_letter(char letter)
{
	u32 found = 0;

	for (size_t kind = 0; kind < NR_KINDS; kind++)
		if (kinds[kind].letter == letter)
			found |= BIT(kind);
	return found;
}

int itrace__parse(struct itrace *itrace, const char *text, struct error *err)
{
	*itrace = (struct itrace){ 0 };
	if (!text || !*text) {
		itrace->kinds = BIT(NR_KINDS) - 1;
		itrace->period = 1;
		return 0;
	}
	for (const char *at = text; *at;) {
		char letter = *at++, reason[64];

		itrace->kinds |= kinds_of_letter(letter);
		if (letter == 'i') {
			itrace->period = 1;
			if (take_number(&at, &itrace->period) && *at++ != 'i')
				return refuse(text, "SPE's period is in records, as in i10i", err);
		} else if (letter == 'l') {
			itrace->branch_stack_size = DEFAULT_BRANCH_STACK_SIZE;
			if (take_number(&at, &itrace->branch_stack_size) &&
			    !itrace->branch_stack_size)
				return refuse(text, "a branch stack needs an entry", err);
		} else if (letter != ',' && letter != ' ' && !kinds_of_letter(letter)) {
			snprintf(reason, sizeof(reason), "'%c' means nothing for an SPE trace",
				 letter);
			return refuse(text, reason, err);
		}
	}
	return itrace->kinds ? 0 : refuse(text, "no kind of sample is asked for", err);
}

static struct perf_event_attr common_attr(const struct itrace *itrace,
					  const struct perf_event_attr *traced, bool has_time)
{
	const u64 inherited = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
			      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PHYS_ADDR;
	const u64 always = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR |
			   PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;

	return (struct perf_event_attr){
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(struct perf_event_attr),
		.sample_period = itrace->period,
		.sample_type = (traced->sample_type & inherited) | always |
			       (has_time ? PERF_SAMPLE_TIME : 0),
		.read_format = traced->read_format,
		.exclude_user = traced->exclude_user,
		.exclude_kernel = traced->exclude_kernel,
		.exclude_hv = traced->exclude_hv,
		.exclude_host = traced->exclude_host,
		.exclude_guest = traced->exclude_guest,
		.sample_id_all = traced->sample_id_all,
	};
}

static void fill_masks(struct itrace *itrace, const u16 *mask_of_kind)
{
	itrace->branch_mask = mask_of_kind[BRANCH];
	itrace->instructions_mask = mask_of_kind[INSTRUCTIONS];
	for (size_t kind = 0; kind < NR_KINDS; kind++)
		for (size_t events = 0; events < ITRACE_EVENT_LIMIT; events++)
			if (events & kinds[kind].event)
				itrace->mask_by_events[events] |= mask_of_kind[kind];
	for (size_t code = 0; code < NR_SPE_OP_CODES; code++) {
		struct spe_op op = spe_op__decode(spe_op__packet(code));

		itrace->mask_by_op[code] =
			mask_of_kind[INSTRUCTIONS] |
			(op.class == SPE_CLASS_BRANCH ? mask_of_kind[BRANCH] : 0) |
			(spe_op__access(op) != SPE_ACCESS_NONE ? mask_of_kind[MEMORY] : 0);
	}
}

void itrace__add_events(struct itrace *itrace, struct event_list *events,
			const struct perf_event_attr *traced, bool has_time)
{
	struct perf_event_attr attr = common_attr(itrace, traced, has_time);
	u16 mask_of_kind[NR_KINDS] = { 0 };

	itrace->first_event = events->all.count;
	for (size_t kind = 0; kind < NR_KINDS; kind++) {
		struct event *event;

		/* perf gives one to every event from here on, though it fills in only two. */
		if (kind == BRANCH && itrace->branch_stack_size) {
			attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
			attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX;
		}
		if (kind == INSTRUCTIONS)
			attr.config = PERF_COUNT_HW_INSTRUCTIONS;
		if (!(itrace->kinds & BIT(kind)))
			continue;
		event = event_list__add(events, &attr);
		event->name = must_strdup(kinds[kind].name);
		event->synthesized = true;
		mask_of_kind[kind] = BIT(event->index - itrace->first_event);
	}
	fill_masks(itrace, mask_of_kind);
}
