/* SPDX-License-Identifier: GPL-2.0 */
/* An open recording: all that is needed to make sense of its samples. */
#pragma once

#include "util/machine/timeline.h"
#include "util/sample/losses.h"

struct recording {
	const char *path;
	const struct env *env;
	struct event_list *events;
	struct dso_table *dsos;
	struct timeline *timeline;
	struct losses losses;
	bool has_spe;
};
