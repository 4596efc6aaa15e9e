/* SPDX-License-Identifier: GPL-2.0 */
/* The cost of two recordings side by side, matched by name. */
#pragma once

#include "util/analysis/cost.h"
#include "util/base/names.h"
#include "util/pipeline/session.h"

enum diff_side {
	DIFF_BEFORE,
	DIFF_AFTER,
	NR_DIFF_SIDES
};

enum diff_table {
	DIFF_FUNCTIONS,
	DIFF_OBJECTS,
	DIFF_LEVELS, /* empty for timer samples */
	NR_DIFF_TABLES
};

struct diff_amount {
	u64 cost;
	u64 nr_samples;
	u64 nr_measured; /* of those, with a cost */
	const char
		*build_id; /* "" unless all of the samples have the same; NULL if there are none */
};

struct diff_row {
	const char *name;
	struct diff_amount side[NR_DIFF_SIDES];
};

typedef VEC(struct diff_row) diff_rows_t;

struct diff_input {
	const char *path;
	const char *host;   /* "" if unknown */
	const char *events; /* their names, as recorded */
	strings_t losses;   /* a line for each kind */
};

/* The cost of a name in one recording. */
struct diff_item {
	const char *name;
	u64 place; /* of a heap site: its line, or else its address */
	bool is_site;
	bool has_line;
	enum diff_side side;
	struct diff_amount amount;
};

/* Starts as { 0 }. Nothing in it points into a recording. */
struct diff {
	struct diff_input inputs[NR_DIFF_SIDES];
	struct cost_model model;
	struct diff_row total;
	diff_rows_t tables[NR_DIFF_TABLES]; /* the largest change first */

	size_t nr_inputs;
	VEC(struct diff_item) items[NR_DIFF_TABLES];
	struct names names;
};

/* The options name the two inputs. Returns the exit status, or -1. Free the diff in either case. */
int diff__collect(struct diff *diff, const struct session_options *options, struct error *err);
void diff__free(struct diff *diff);

static inline double diff_row__change(const struct diff_row *row)
{
	return (double)((__int128)row->side[DIFF_AFTER].cost - row->side[DIFF_BEFORE].cost);
}

/* Of the cost before, which must not be 0. */
static inline double diff_row__percent(const struct diff_row *row)
{
	return 100 * diff_row__change(row) / row->side[DIFF_BEFORE].cost;
}

/* diff-match.c */

void diff_amount__add(struct diff_amount *amount, const struct diff_amount *more);
/* Turns the items into rows. */
void diff__match(struct diff *diff, enum diff_table table);
