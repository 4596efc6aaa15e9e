/* SPDX-License-Identifier: GPL-2.0 */
/* The records before the first sample. In a pipe they stand in for the header and the features. */
#pragma once

#include "util/base/error.h"
#include "util/data/env.h"
#include "util/data/event.h"

struct opening {
	struct env *env;
	struct event_list *events;
	u64 position;	 /* the records before it have been taken */
	bool compressed; /* a compressed record is there */
	bool warned_of_version;
	bool over;
};

/* Takes a whole, plausible record in host byte order. Fails only past a limit. */
int opening__take(struct opening *opening, const struct record *record, struct error *err);
