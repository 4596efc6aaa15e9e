/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about the machine and the run. */
#pragma once

#include "util/data/writer.h"
#include "util/record/plan.h"

/* Fills the features that are known before the first sample. */
void describe_run(struct writer *writer, const struct plan *plan);
/* Appends the AUXTRACE_INFO record, if an event traces. */
int describe_traces(struct text *out, const struct plan *plan, struct error *err);

/* Fills the features on CPUs, caches and memory nodes. */
void describe_topology(struct writer *writer, const struct plan *plan);
/* Fills FEATURE_TRACING_DATA, if an event is a tracepoint. */
void describe_tracepoints(struct writer *writer, const struct plan *plan);
