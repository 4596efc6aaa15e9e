/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of the Pareto table that are sort keys too, made once for each distinct value. */
#pragma once

#include "util/analysis/c2c.h"

enum c2c_label_kind {
	C2C_LABEL_THREAD,
	C2C_LABEL_SYMBOL,
	C2C_LABEL_DSO,
	C2C_LABEL_SOURCE,
	NR_C2C_LABELS
};

struct c2c_label {
	const char *text; /* escaped; empty if it is not wanted */
	u32 length;
	u32 width : 31; /* the room that it asks for */
	u32 may_cut : 1;
};

struct c2c_labels;

/* `wanted` has a bit for each kind. */
struct c2c_labels *c2c_labels__new(struct session *session, unsigned int wanted);
void c2c_labels__free(struct c2c_labels *labels);

void c2c_labels__get(struct c2c_labels *labels, unsigned int worker,
		     const struct c2c_origin *origin, struct c2c_label result[NR_C2C_LABELS]);
