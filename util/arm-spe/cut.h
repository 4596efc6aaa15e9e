/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts the AUX buffers of a trace into chunks that decode on their own. */
#pragma once

#include "util/arm-spe/trace.h"

struct spe_cutter;

/* The chunks belong to `source`. */
struct spe_cutter *spe_cutter__new(struct spe_trace *trace, struct source *source);
void spe_cutter__free(struct spe_cutter *cutter);

/* These are the `add_buffer`, `add_break` and `cut` of struct source. */
void spe_cutter__add_buffer(struct spe_cutter *cutter, const struct record *auxtrace, size_t size,
			    u64 position, bool mapped);
void spe_cutter__add_break(struct spe_cutter *cutter, struct sample_id whose, u64 offset);
void spe_cutter__cut(struct spe_cutter *cutter, struct pool *pool, bool is_last, chunks_t *chunks);
