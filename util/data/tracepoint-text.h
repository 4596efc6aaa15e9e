/* SPDX-License-Identifier: GPL-2.0 */
/* A tracepoint's data as its format says to show it. */
#pragma once

#include "util/base/text.h"
#include "util/data/env.h"

struct tracepoint_printer;

/* Each worker needs its own, and only one thread at a time may make one. */
struct tracepoint_printer *tracepoint_printer__new(const struct env *env);
void tracepoint_printer__free(struct tracepoint_printer *printer);

/* `raw` is the sample's SAMPLE_RAW, or NULL. The text is not escaped. */
void tracepoint_printer__print(struct tracepoint_printer *printer, const u8 *raw, struct text *out);
