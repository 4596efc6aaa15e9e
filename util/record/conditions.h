/* SPDX-License-Identifier: GPL-2.0 */
/* Conditions on a sample's fields, and a stage that drops the samples that fail them. */
#pragma once

#include "util/record/filter-terms.h"
#include "util/record/stage.h"

/* Values are unsigned. */
enum condition_operator {
	CONDITION_EQ,
	CONDITION_NE,
	CONDITION_LE,
	CONDITION_GE,
	CONDITION_LT,
	CONDITION_GT,
	CONDITION_AND, /* they have a bit in common */
	NR_CONDITION_OPERATORS
};

struct condition {
	enum term_id term;
	enum condition_operator op;
	u64 value;
	bool or_next; /* it is enough that this one or the next holds */
};

/* All must hold. */
typedef VEC(struct condition) conditions_t;

/* They must outlive the stage. They apply to the event with that index; other samples pass. */
struct stage *conditions__new_stage(const conditions_t *conditions, u32 event_index);
