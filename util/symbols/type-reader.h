/* SPDX-License-Identifier: GPL-2.0 */
/* Turns DWARF into struct data_type; for this folder only. */
#pragma once

#include "util/symbols/data-type.h"
#include "util/symbols/debug-info.h"

struct type_reader {
	struct debug_reader *reader;
	struct table by_die; /* struct known_type */
	struct arena arena;
};

void type_reader__init(struct type_reader *types, struct debug_reader *reader);
void type_reader__free(struct type_reader *types);

/* The type of a variable, or the one that a function returns. NULL if its layout is not known. */
const struct data_type *type_reader__type_of(struct type_reader *types, Dwarf_Die *die);
/* What a pointer leads to. NULL for void, a function or an incomplete type. */
const struct data_type *type_reader__target(struct type_reader *types,
					    const struct data_type *pointer);
