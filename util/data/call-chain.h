/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a sample's call chain, from the sampled function outward. */
#pragma once

#include "util/data/sample.h"

/* Newer than our perf_event.h: the user's frames come in a later record. */
#define CONTEXT_USER_DEFERRED ((u64)-640)

struct call_chain {
	const u8 *next;
	u64 words_left;
	const void *deferred; /* the user's frames, in the form of a SAMPLE_CALLCHAIN, or NULL */
	u64 address;	      /* of the frame at hand */
	u8 cpumode;
	bool corrupt; /* the walk ended at a marker that makes no sense */
};

/* `part` is the sample's SAMPLE_CALLCHAIN, or NULL. */
static inline struct call_chain call_chain__of(const void *part)
{
	if (!part)
		return (struct call_chain){ 0 };
	return (struct call_chain){ .next = (const u8 *)part + sizeof(u64),
				    .words_left = load_u64(part),
				    .cpumode = PERF_RECORD_MISC_USER };
}

/* Whether a chain that has not been walked ends with the cookie of deferred frames. */
static inline bool call_chain__cookie(const struct call_chain *chain, u64 *cookie)
{
	const u8 *end;

	if (chain->words_left < 2)
		return false;
	end = chain->next + chain->words_left * sizeof(u64);
	*cookie = load_u64(end - sizeof(u64));
	return load_u64(end - 2 * sizeof(u64)) == CONTEXT_USER_DEFERRED;
}

/* Steps to the next frame, if there is one. */
static inline bool call_chain__next(struct call_chain *chain)
{
	while (chain->words_left) {
		chain->address = load_u64(chain->next);
		chain->next += sizeof(u64);
		chain->words_left--;
		if (chain->address < PERF_CONTEXT_MAX)
			return true;
		if (chain->address == PERF_CONTEXT_USER) {
			chain->cpumode = PERF_RECORD_MISC_USER;
		} else if (chain->address == PERF_CONTEXT_KERNEL) {
			chain->cpumode = PERF_RECORD_MISC_KERNEL;
		} else if (chain->address == PERF_CONTEXT_HV) {
			chain->cpumode = PERF_RECORD_MISC_HYPERVISOR;
		} else if (chain->address == CONTEXT_USER_DEFERRED && chain->deferred) {
			*chain = call_chain__of(chain->deferred);
		} else {
			chain->corrupt = chain->address != CONTEXT_USER_DEFERRED;
			chain->words_left = 0;
		}
	}
	return false;
}
