/* SPDX-License-Identifier: GPL-2.0 */
/* A stage that drops samples by the values of their fields, where the kernel cannot. */
#pragma once

#include "util/record/plan.h"
#include "util/record/stage.h"

enum condition_field {
	CONDITION_IP,
	CONDITION_ADDR,
	CONDITION_PID,
	CONDITION_TID,
	CONDITION_CPU,
	CONDITION_CPUMODE, /* PERF_RECORD_MISC_USER and the like */
	CONDITION_WEIGHT,
	CONDITION_MEM_OP,  /* PERF_MEM_OP_* */
	CONDITION_MEM_LVL, /* PERF_MEM_LVLNUM_* */
};

enum condition_operator {
	CONDITION_EQ,
	CONDITION_NE,
	CONDITION_LT,
	CONDITION_LE,
	CONDITION_GT,
	CONDITION_GE,
	CONDITION_AND, /* they have a bit in common */
};

struct condition {
	enum condition_field field;
	enum condition_operator op;
	u64 value;
	bool or_next; /* it is enough that this one or the next holds */
};

/* All must hold. */
typedef VEC(struct condition) conditions_t;

/* Appends what the plan wants of the event's samples and its PMU cannot do. */
void conditions__add_planned(conditions_t *conditions, const struct planned_event *event);

/* Takes over the conditions. They apply to the event with that index; other samples pass. */
struct stage *conditions__new_stage(conditions_t conditions, u32 event_index);
