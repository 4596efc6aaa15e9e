/* SPDX-License-Identifier: GPL-2.0 */
/* Which fields `script` shows for each kind of event: perf's defaults, -F, and perf's checks. */
#pragma once

#include "util/base/options.h"
#include "util/sample/field.h"

/* The fields that have a place of their own in perf's line. */
enum script_field {
	F_COMM = BIT(0),
	F_PID = BIT(1),
	F_TID = BIT(2),
	F_CPU = BIT(3),
	F_MISC = BIT(4),
	F_TOD = BIT(5),
	F_TIME = BIT(6),
	F_PERIOD = BIT(7),
	F_EVENT = BIT(8),
	F_FLAGS = BIT(9),
	F_TRACE = BIT(10),
	F_ADDR = BIT(11),
	F_DATA_SRC = BIT(12),
	F_WEIGHT = BIT(13),
	F_INS_LAT = BIT(14),
	F_RETIRE_LAT = BIT(15),
	F_CGROUP = BIT(16),
	F_IP = BIT(17),
	F_SYM = BIT(18),
	F_SYMOFF = BIT(19),
	F_DSO = BIT(20),
	F_DSOFF = BIT(21),
	F_SRCLINE = BIT(22),
	F_IREGS = BIT(23),
	F_UREGS = BIT(24),
	F_BRSTACK = BIT(25),
	F_BRSTACKSYM = BIT(26),
	F_BRSTACKOFF = BIT(27),
	F_BPF_OUTPUT = BIT(28),
	F_PHYS_ADDR = BIT(29),
	F_DATA_PAGE_SIZE = BIT(30),
	F_CODE_PAGE_SIZE = BIT(31),
};

/* A set of fields. Its upper half stands for `extras`. */
typedef u64 fields_t;

#define F_ANY_BRSTACK (F_BRSTACK | F_BRSTACKSYM | F_BRSTACKOFF)
#define FIRST_EXTRA_BIT 32
#define MAX_EXTRAS 32

enum event_kind {
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_TRACEPOINT,
	KIND_CACHE,
	KIND_RAW,
	KIND_BREAKPOINT,
	KIND_OTHER,
	NR_EVENT_KINDS
};

/* What -F said about one kind of event. */
struct field_choice {
	fields_t added;
	fields_t removed;
	bool replaces_defaults;
};

static inline bool field_choice__is_given(const struct field_choice *choice)
{
	return choice->added || choice->removed || choice->replaces_defaults;
}

/* Starts as { 0 }. */
struct script_fields {
	struct field_choice choice[NR_EVENT_KINDS];
	const struct field *extras[MAX_EXTRAS]; /* from the field table, in the order named */
	size_t nr_extras;
	fields_t shown[NR_EVENT_KINDS]; /* see script_fields__settle() */
};

option_parse_fn option__script_fields; /* struct script_fields */

/* Decides what is shown. Fails if a field was asked for that the recording's samples lack. */
int script_fields__settle(struct script_fields *fields, const struct recording *recording,
			  bool with_call_chains, struct error *err);
fields_t script_fields__of(const struct script_fields *fields, const struct env *env,
			   const struct event *event);

/* For one field, which is not an extra. */
const char *script_field__name(fields_t field);
columns_t script_fields__needs(const struct script_fields *fields, fields_t set);
