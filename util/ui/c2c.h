/* SPDX-License-Identifier: GPL-2.0 */
/* The text of perf c2c report. */
#pragma once

#include "util/analysis/c2c.h"
#include "util/base/text.h"

/* What the last column says of each NUMA node that a row's CPUs are in. */
enum c2c_node_detail {
	C2C_NODE_NUMBER,
	C2C_NODE_SHARES,
	C2C_NODE_CPUS,
};

struct c2c_view {
	struct c2c_options tables;
	enum c2c_node_detail node_detail;
	bool no_source;
	bool full_symbols;
	bool double_lines;
};

/* As -d and -c take them. */
extern const char *const c2c_display_names[NR_C2C_DISPLAYS];
extern const char *const c2c_key_names[NR_C2C_KEYS];

/* `title` is already centred, as perf does it by hand. */
void c2c__print_title(struct text *out, const char *title);

/* The three blocks that --stats shows. */
void c2c__print_statistics(struct text *out, const struct c2c_tables *tables,
			   const struct c2c_view *view, const struct event_list *events);

/* The table of lines and the Pareto table, which may be too large to hold. */
int c2c__write_tables(int fd, const struct c2c_tables *tables, const struct c2c_view *view,
		      struct session *session, struct error *err);
