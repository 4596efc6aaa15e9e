/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's side of `mem record --heap`. */
#pragma once

#include "util/base/text.h"

struct heap_tracer;

/*
 * Before the command is forked: makes the log beside the recording at `path`, and sets this
 * process's environment for the command to inherit. `clock_id` is the events', or NULL.
 */
struct heap_tracer *heap_tracer__new(const char *path, const int *clock_id, struct error *err);
/* Removes the log, which ends the tracing in any process that lives on. */
void heap_tracer__free(struct heap_tracer *tracer);

/* Appends the record that marks the recording; it goes before the first sample. */
void heap_tracer__announce(struct text *out);
/* Call it every round. */
void heap_tracer__tick(struct heap_tracer *tracer);
/* When every sample is in the file: appends the records of the allocations that they hit. */
int heap_tracer__finish(struct heap_tracer *tracer, struct text *out, struct error *err);
