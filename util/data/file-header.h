/* SPDX-License-Identifier: GPL-2.0 */
/* The start of a recording, and the sections that a file's header points to. */
#pragma once

#include "util/base/error.h"
#include "util/data/env.h"
#include "util/data/event.h"

/* Sets the env's `swapped` and `pipe_mode` from the first bytes, or says what else they are. */
int file_header__identify(struct env *env, const u8 *start, size_t size, struct error *err);

struct file_contents {
	struct file_section data; /* as much of it as there is */
	char *shortfall;	  /* to be freed; NULL if nothing is missing */
};

/* For file mode: adds the events, and points env->features into `file`. */
int file_header__read(struct env *env, struct event_list *events, struct bytes file,
		      struct file_contents *contents, struct error *err);

static inline bool file_header__has(const struct file_header *header, unsigned int feature)
{
	return header->features[feature / 64] & BIT(feature % 64);
}
