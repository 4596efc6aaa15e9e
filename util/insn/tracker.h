/* SPDX-License-Identifier: GPL-2.0 */
/* Works out which type each instruction of a function reaches into. */
#pragma once

#include "util/symbols/variables.h"

struct typed_access {
	u64 vaddr; /* of the instruction */
	struct data_access access;
};

typedef VEC(struct typed_access) typed_accesses_t;

/* Appends the accesses of known type, by address. */
void track_function(struct variables *variables, const struct function *function,
		    typed_accesses_t *accesses);
