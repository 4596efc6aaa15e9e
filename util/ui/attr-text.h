/* SPDX-License-Identifier: GPL-2.0 */
/* An event's attribute in perf's words. */
#pragma once

#include "util/base/text.h"
#include "util/data/env.h"

/* What goes around each member's name. */
struct attr_style {
	const char *before_first;
	const char *before;
	const char *after;
	int width; /* of the name, as in printf */
};

/* Appends the type, the config and every other member that is not zero. */
void attr__print(struct text *out, const struct perf_event_attr *attr, const struct env *env,
		 const struct attr_style *style);
