// SPDX-License-Identifier: GPL-2.0
#include "util/insn/x86-state.h"

#include <endian.h>

void x86_state__init(struct x86_state *state, const struct x86_snapshot *snapshot)
{
	for (size_t i = 0; i < NR_X86_REGISTERS; i++)
		state->registers[i] = x86_value__known(snapshot->registers[i]);
	state->flags = snapshot->flags;
	state->flags_known = UINT16_MAX;
	state->flags_doubt = 0;
	state->snapshot = snapshot;
	state->memory = NULL;
	state->stack_is_stale = false;
	state->nr_cells = 0;
}

struct x86_value x86_state__address(const struct x86_state *state, const struct x86_access *access,
				    u64 next_ip)
{
	struct x86_value address = { access->displacement, access->opaque ? X86_LOST : 0 };

	if (access->base == X86_IP) {
		address.bits += next_ip;
	} else if (access->base != X86_NO_REGISTER) {
		address.bits += state->registers[access->base].bits;
		address.doubt |= state->registers[access->base].doubt;
	}
	if (access->index != X86_NO_REGISTER) {
		address.bits += state->registers[access->index].bits * access->scale;
		address.doubt |= state->registers[access->index].doubt;
	}
	return x86_value__cut(address, access->address_size);
}

struct x86_value x86_state__test(const struct x86_state *state, u8 condition)
{
	/* An even condition holds if any of its flags is set; an odd one is its opposite. */
	static const u16 tested[] = {
		X86_OVERFLOW,
		X86_CARRY,
		X86_ZERO,
		X86_CARRY | X86_ZERO,
		X86_SIGN,
		X86_PARITY,
		X86_SIGN | X86_OVERFLOW,
		X86_SIGN | X86_OVERFLOW | X86_ZERO,
	};
	const u16 less = X86_SIGN | X86_OVERFLOW;
	u16 mask, set;

	if (condition == X86_OTHER_CONDITION)
		return x86_value__lost();
	mask = tested[condition / 2];
	if (mask & ~state->flags_known)
		return (struct x86_value){ 0, state->flags_doubt ?: X86_LOST };
	set = state->flags & mask;
	if ((set & less) == less) /* "less" is for the two to differ */
		set &= ~less;
	return x86_value__known(!!set ^ (condition & 1));
}

static bool contains(u64 start, u64 size, u64 inner_start, u64 inner_size)
{
	return inner_size <= size && inner_start - start <= size - inner_size;
}

struct x86_value x86_memory__load(const struct x86_memory *memory, u64 address, u64 size)
{
	u64 bits = 0;

	if (!memory || size > sizeof(bits) || !memory->read(memory->context, address, &bits, size))
		return x86_value__lost();
	return x86_value__known(le64toh(bits));
}

static struct x86_value load_from_snapshot(const struct x86_state *state, u64 address, u64 size)
{
	const struct x86_snapshot *snapshot = state->snapshot;
	u64 top = snapshot->registers[X86_SP], bits = 0;

	if (state->stack_is_stale)
		return x86_value__lost();
	if (!contains(top - X86_RED_ZONE, X86_LARGEST_FRAME, address, size))
		return x86_memory__load(state->memory, address, size);
	if (!contains(top, snapshot->stack_size, address, size))
		return (struct x86_value){ 0, X86_LOCAL };
	memcpy(&bits, snapshot->stack + (address - top), size);
	return x86_value__known(le64toh(bits));
}

struct x86_value x86_state__load(const struct x86_state *state, struct x86_value address, u64 size)
{
	if (address.doubt || size > sizeof(u64))
		return x86_value__lost();
	for (size_t i = state->nr_cells; i--;) {
		const struct x86_cell *cell = &state->cells[i];

		if (cell->address == address.bits && size <= cell->size)
			return x86_value__cut(cell->value, size);
		if (address.bits - cell->address < cell->size ||
		    cell->address - address.bits < size)
			return x86_value__lost();
	}
	return load_from_snapshot(state, address.bits, size);
}

void x86_state__forget_memory(struct x86_state *state)
{
	state->nr_cells = 0;
	state->stack_is_stale = true;
}

void x86_state__store(struct x86_state *state, struct x86_value address, u64 size,
		      struct x86_value value)
{
	size_t kept = 0;

	for (size_t i = 0; i < state->nr_cells; i++)
		if (!contains(address.bits, size, state->cells[i].address, state->cells[i].size))
			state->cells[kept++] = state->cells[i];
	state->nr_cells = kept;
	if (address.doubt || kept == ARRAY_SIZE(state->cells))
		x86_state__forget_memory(state);
	if (!address.doubt)
		state->cells[state->nr_cells++] = (struct x86_cell){ address.bits, size, value };
}

void x86_state__forget_registers(struct x86_state *state, u16 mask)
{
	for (; mask; mask &= mask - 1)
		state->registers[__builtin_ctz(mask)] = x86_value__lost();
}
