// SPDX-License-Identifier: GPL-2.0
#include "util/insn/register-state.h"

struct value state__evaluate(const struct state *state, const struct sum *sum)
{
	struct value base = value__number(0), term;

	if (sum->base == IMAGE_BASE)
		base.origin = ORIGIN_IMAGE;
	else if (sum->base != NO_REGISTER)
		base = state->registers[sum->base];
	if (sum->index == NO_REGISTER)
		return value__add(base, value__number(sum->constant));
	term = state->registers[sum->index];
	if (sum->multiplier != NO_REGISTER)
		term = value__multiply(term, state->registers[sum->multiplier]);
	else if (sum->scale != 1)
		term = value__multiply(term, value__number(sum->scale));
	/* What is taken away may be another pointer. */
	if (sum->scale < 0 && term.stride == 1 && !(term.label && term.label == base.label))
		return VALUE_UNKNOWN;
	return value__add(value__add(base, term), value__number(sum->constant));
}

const struct slot *state__slot(const struct state *state, s64 offset)
{
	for (size_t i = 0; i < state->nr_slots; i++)
		if (state->slots[i].offset == offset)
			return &state->slots[i];
	return NULL;
}

/* Not a constant: that may be a variable's first value, which a callee changes. */
static bool is_worth_keeping(struct value value)
{
	return value.origin != ORIGIN_ZERO || value.stride > 1;
}

void state__store(struct state *state, const struct effect *effect, s64 offset)
{
	u32 kept = 0;

	for (size_t i = 0; i < state->nr_slots; i++)
		if ((u64)state->slots[i].offset - offset + WORD - 1 >= effect->size + WORD - 1UL)
			state->slots[kept++] = state->slots[i];
	for (size_t i = 0; i < ARRAY_SIZE(effect->moved) && kept < MAX_SLOTS; i++) {
		s8 reg = effect->moved[i];

		if (reg != NO_REGISTER && is_worth_keeping(state->registers[reg]))
			state->slots[kept++] =
				(struct slot){ offset + i * WORD,
					       value__unlabelled(state->registers[reg]) };
	}
	state->nr_slots = kept;
}

void state__label_unknowns(struct state *state, size_t index, bool starts_block)
{
	for (size_t reg = 0; reg < NR_REGISTERS; reg++) {
		struct value *value = &state->registers[reg];

		if (value->origin == ORIGIN_ZERO && value->stride &&
		    (starts_block || !value->label)) {
			value->label = index * NR_REGISTERS + reg + 1;
			value->factor = 1;
		}
	}
}

void state__declare_copies(struct state *state, struct value original, struct value declared)
{
	for (size_t reg = 0; reg < NR_REGISTERS; reg++) {
		struct value *copy = &state->registers[reg];

		if (copy->label == original.label && copy->factor == original.factor)
			*copy = value__add(declared,
					   value__number((u64)copy->offset - original.offset));
	}
}

static void meet_value(struct state *into, struct value *old, struct value new)
{
	struct value met = value__equal(*old, new) ? new : value__meet(*old, new);

	into->has_changed |= !value__equal(met, *old);
	*old = met;
}

void state__meet(struct state *into, const struct state *from)
{
	u32 kept = 0;

	if (!into->is_reached) {
		*into = *from;
		into->has_changed = true;
		return;
	}
	for (size_t reg = 0; reg < NR_REGISTERS; reg++)
		meet_value(into, &into->registers[reg], from->registers[reg]);
	for (size_t i = 0; i < into->nr_slots; i++) {
		const struct slot *other = state__slot(from, into->slots[i].offset);

		meet_value(into, &into->slots[i].value, other ? other->value : VALUE_UNKNOWN);
		if (is_worth_keeping(into->slots[i].value))
			into->slots[kept++] = into->slots[i];
	}
	into->nr_slots = kept;
}
