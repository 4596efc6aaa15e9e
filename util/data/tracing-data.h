/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptions of a recording's tracepoints. */
#pragma once

#include "util/data/env.h"

#define BAD_TRACEPOINT_FORMAT                                                                       \
	"memperf: a tracepoint's format in the recording is damaged, or does not fit its samples\n" \
	"  Leave out the field 'trace'.\n"

struct tep_handle;

/*
 * A new handle with the formats, for tep_free(); NULL if the recording has none. libtraceevent's
 * parser has global state, so only one thread at a time may call this.
 */
struct tep_handle *tracing_data__parse(const struct env *env);

/* Fills env->tracepoints. */
void tracing_data__read_names(struct env *env);
