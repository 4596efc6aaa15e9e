/* SPDX-License-Identifier: GPL-2.0 */
/* The words of --sort and --fields, which name a field or a quantity. */
#pragma once

#include "util/analysis/report-plan.h"

enum quantity_base {
	BASE_OVERHEAD,
	BASE_WITH_CHILDREN,
	BASE_LATENCY,
	BASE_LATENCY_WITH_CHILDREN,
	BASE_SAMPLES,
	BASE_WEIGHT1,
	BASE_WEIGHT2,
	BASE_WEIGHT3,
};

struct quantity {
	const char *name;
	const char *header;
	enum column_kind kind;
	enum quantity_base base;
	const struct breakdown *by;
	u8 slot;
};

/* NULL past the last. */
const struct quantity *quantity__at(size_t index);

/* One of the two is set. */
struct report_key {
	const struct field *field;
	const struct quantity *quantity;
};

/*
 * A word may be the start of a name, in any case. Where it could mean either, as `mem` and
 * `ins_lat` can, --sort means the field and --fields the quantity.
 */
int report_key__parse(struct report_key *key, const char *word, bool for_sorting,
		      struct error *err);
