/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of the registers and the spilled words at one point in a function. */
#pragma once

#include "util/insn/effect.h"
#include "util/insn/value.h"

#define MAX_SLOTS 32

struct slot {
	s64 offset; /* in the frame */
	struct value value;
};

struct state {
	struct value registers[NR_REGISTERS];
	struct slot slots[MAX_SLOTS];
	u32 nr_slots;
	bool is_reached;
	bool has_changed;
};

struct value state__evaluate(const struct state *state, const struct sum *sum);
/* NULL if nothing is known of the word at that offset in the frame. */
const struct slot *state__slot(const struct state *state, s64 offset);
void state__store(struct state *state, const struct effect *effect, s64 offset);

/* Gives new labels before instruction number `index`. Those from another block mean nothing. */
void state__label_unknowns(struct state *state, size_t index, bool starts_block);
/* Code may go on using a copy of the register that DWARF names. */
void state__declare_copies(struct state *state, struct value original, struct value declared);

/* Keeps what holds on both paths, and sets `has_changed` if that is less than before. */
void state__meet(struct state *into, const struct state *from);
