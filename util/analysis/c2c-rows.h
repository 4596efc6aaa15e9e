/* SPDX-License-Identifier: GPL-2.0 */
/* Groups the accesses to some lines into the rows of the Pareto table. */
#pragma once

#include "util/analysis/c2c.h"

struct c2c_rows {
	const struct c2c_options *options;
	u32 line_size;
	bool grouped_by[NR_C2C_KEYS];
	VEC(struct c2c_line *) lines;
	struct table rows;
	struct table cpus;
	struct table physical_lines;
};

void c2c_rows__start(struct c2c_rows *rows, const struct c2c_options *options, u32 line_size);
/* `line` is an index into `rows->lines`. */
void c2c_rows__add(struct c2c_rows *rows, u32 line, const struct access *access);
/* Gives each line its rows and its home, allocated from `arena`, and frees the rest. */
void c2c_rows__finish(struct c2c_rows *rows, const struct env *env, struct arena *arena);
