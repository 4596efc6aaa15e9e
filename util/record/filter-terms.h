/* SPDX-License-Identifier: GPL-2.0 */
/* What a filter can ask about a sample, and where a record and the kernel keep the answer. */
#pragma once

#include "util/data/sample.h"

/* A number in a sample. The kernel's struct perf_sample_data has it in the same form. */
struct term_source {
	const char *member; /* of that struct */
	enum sample_field field;
	u8 offset; /* in the member and the field alike */
	u8 size;
	u64 sample_types;   /* the event needs one of these */
	const char *option; /* which asks for it; NULL if every event has it */
};

struct bit_range {
	u8 shift;
	u8 count; /* 0 for no range */
};

struct term_constant {
	const char *name;
	u64 value;
};

struct filter_term {
	const char *names[3];		       /* none for a term that only the recorder uses */
	const struct term_constant *constants; /* end with { 0 }; or NULL */
	const struct term_source *source;      /* NULL for the user, the group and the mode */
	struct bit_range bits;		       /* of the source; none means all */
	struct bit_range high_bits;	       /* go above those */
	bool needs_pmu;			       /* the timer sampler cannot measure it */
};

enum term_id {
	TERM_IP,
	TERM_ID,
	TERM_PID,
	TERM_TID,
	TERM_CPU,
	TERM_TIME,
	TERM_ADDR,
	TERM_PERIOD,
	TERM_TRANSACTION,
	TERM_PHYS_ADDR,
	TERM_CODE_PAGE_SIZE,
	TERM_DATA_PAGE_SIZE,
	TERM_WEIGHT,
	TERM_WEIGHT1,
	TERM_WEIGHT2,
	TERM_WEIGHT3,
	TERM_MEM_OP,
	TERM_MEM_LVL,
	TERM_MEM_SNOOP,
	TERM_MEM_REMOTE,
	TERM_MEM_LOCK,
	TERM_MEM_DTLB,
	TERM_MEM_BLK,
	TERM_MEM_HOPS,
	TERM_UID, /* this and the next are in no record: only the kernel knows them */
	TERM_GID,
	TERM_CPUMODE, /* PERF_RECORD_MISC_USER and the like; only records have it */
	NR_TERMS
};

extern const struct filter_term filter_terms[NR_TERMS];

/* In a weight of several parts, "the" weight is the first, as reports show it. */
static inline enum term_id weight_term(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT ? TERM_WEIGHT1 : TERM_WEIGHT;
}
