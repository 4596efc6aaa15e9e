/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the records of a compressed recording into those that it stands for. */
#pragma once

#include "util/base/text.h"
#include "util/data/record.h"

/* A real recording shrinks to a tenth, or to a thousandth if it has mostly empty user stacks. */
#define MAX_EXPANSION 8192
#define EXPANSION_ALLOWANCE (64 * MIB)

struct unpacker;

static inline bool record__is_compressed(const struct record *record)
{
	return record->type == PERF_RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

struct unpacker *unpacker__new(bool swapped);
void unpacker__free(struct unpacker *unpacker);

/* The buffer to which the caller appends the records as they are stored. */
struct text *unpacker__intake(struct unpacker *unpacker);

/*
 * Adds a little to `out`, whose first `whole` bytes are whole records. `ended` says that the intake
 * will get no more. Returns 1, or 0 if it has used up the intake, or -1 past the limit.
 */
int unpacker__step(struct unpacker *unpacker, struct text *out, size_t whole, bool ended,
		   struct error *err);

/* The stored bytes that were cut or damaged. */
u64 unpacker__lost(const struct unpacker *unpacker);
