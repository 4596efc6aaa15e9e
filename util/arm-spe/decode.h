/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a chunk's records into samples. */
#pragma once

#include "util/arm-spe/trace.h"

/* One for each worker, for its caches. */
struct spe_decoder;

struct spe_decoder *spe_decoder__new(const struct spe_trace *trace);
void spe_decoder__free(struct spe_decoder *decoder);
/* To be called when the timeline changes. */
void spe_decoder__forget(struct spe_decoder *decoder);

void spe_decoder__decode(struct spe_decoder *decoder, const struct chunk *chunk, struct sink *sink);
