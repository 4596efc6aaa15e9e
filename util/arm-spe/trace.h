/* SPDX-License-Identifier: GPL-2.0 */
/* What the two passes over a trace share: cut.c makes its chunks, and decode.c their samples. */
#pragma once

#include "util/arm-spe/clock.h"
#include "util/arm-spe/itrace.h"
#include "util/arm-spe/layout.h"
#include "util/sample/source.h"

/* Whose AUX buffer it is. One of the two ids may be -1. */
struct spe_origin {
	s32 cpu;
	s32 tid;
	u8 dialect;
};

/* A chunk's `detail`. Its `ordinal` is the number of records before it in its stream. */
union spe_chunk_detail {
	struct {
		u32 origin : 27;
		u32 offset : 4; /* the low bits of that in the stream, for alignment packets */
		u32 walked : 1; /* the data is one struct spe_record, which lay across a boundary */
	};
	u32 word;
};

struct spe_trace {
	struct recording *recording;
	struct spe_metadata metadata;
	struct spe_clock clock;
	struct itrace itrace;
	struct table origins;
	struct arena walked_records; /* no one says when their chunks are done with */
	unsigned int nr_workers;
	struct spe_layouts **layouts; /* by worker, made when first needed */
};

static inline struct spe_layouts *spe_trace__layouts(const struct spe_trace *trace,
						     unsigned int worker)
{
	if (!trace->layouts[worker])
		trace->layouts[worker] = spe_layouts__new();
	spe_layouts__review(trace->layouts[worker]);
	return trace->layouts[worker];
}
