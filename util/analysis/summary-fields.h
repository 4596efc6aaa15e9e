/* SPDX-License-Identifier: GPL-2.0 */
/* The fields and measures that only the summary groups by. Users cannot name them. */
#pragma once

#include "util/analysis/measure.h"
#include "util/sample/field.h"

/* The period, or 1 where the recording gives none. */
extern const struct measure measure_accesses;

/* A key for level__print(), and the rounded latency. */
extern const struct field level_field;
enum {
	LEVEL_KEY,
	LEVEL_LATENCY
};

/*
 * A sample's traits, and its instruction. A sample with no trait is given no instruction, so that
 * the rows stay few.
 */
extern const struct field culprit_field;
enum {
	CULPRIT_DSO,
	CULPRIT_ADDRESS,
	CULPRIT_TRAITS
};

/* The nodes of the CPU and of the memory, each plus one, so that 0 is unknown. */
extern const struct field nodes_field;
enum {
	NODE_OF_CPU,
	NODE_OF_MEMORY
};
