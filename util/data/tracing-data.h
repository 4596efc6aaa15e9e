/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptions of a recording's tracepoints. */
#pragma once

#include "util/data/env.h"
#include "util/data/event.h"

struct tep_handle;

/*
 * A new handle with the formats, for tep_free(); NULL if the recording has none. libtraceevent's
 * parser has global state, so only one thread at a time may call this.
 */
struct tep_handle *tracing_data__parse(const struct env *env);

/* Gives the tracepoint events that have no name theirs, as "system:name". */
void tracing_data__name_events(const struct env *env, struct event_list *events);
