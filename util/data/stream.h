/* SPDX-License-Identifier: GPL-2.0 */
/* The records of an input that cannot be mapped as it is: a pipe, zstd, the other byte order. */
#pragma once

#include "util/data/input.h"
#include "util/data/opening.h"
#include "util/data/reader.h"

/* A record must fit in memory with its payload. One that claims more is taken for damage. */
#define MAX_STREAMED_RECORD (2048 * MIB)

struct stream;

/*
 * Reads at most `size` bytes from where the input stands, and gives the first the position
 * `position`. Returns when the opening is over.
 */
struct stream *stream__open(struct input *input, u64 size, u64 position, struct opening *opening,
			    struct error *err);
void stream__close(struct stream *stream);

/* As reader__next_span(). The events must not change from the first call on. */
int stream__next(struct stream *stream, struct span *span, struct error *err);

/* The stored bytes behind the spans handed out. */
u64 stream__progress(const struct stream *stream);
/* At the end: the compressed bytes that were cut or damaged. */
u64 stream__lost(const struct stream *stream);
