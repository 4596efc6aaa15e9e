// SPDX-License-Identifier: GPL-2.0
/*
 * The integer instructions that compilers use for addresses and loop conditions, forward and
 * backward. Each step first makes unknown all that the decoder says is written, and then fills in
 * what it can work out, so an instruction that is missing here costs knowledge and not truth.
 */
#include "util/insn/x86-state.h"

typedef unsigned __int128 u128;

/* An instruction with the values that it starts from. */
struct execution {
	struct x86_state *state;
	const struct x86_insn *insn;
	struct x86_value address;
	struct x86_value in[4]; /* of each operand */
	struct x86_value condition;
	u8 size; /* of the first operand */
};

static s64 sign_extend(u64 bits, u8 size)
{
	return (s64)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

static struct x86_value plus(struct x86_value value, u64 addend)
{
	value.bits += addend;
	return value;
}

static struct x86_value read_operand(const struct execution *run, const struct x86_operand *operand)
{
	struct x86_value value;

	switch (operand->kind) {
	case X86_REGISTER:
		return x86_value__cut(run->state->registers[operand->reg], operand->size);
	case X86_HIGH_BYTE:
		value = run->state->registers[operand->reg];
		value.bits >>= 8;
		return x86_value__cut(value, 1);
	case X86_MEMORY:
		return x86_state__load(run->state, run->address, run->insn->access.size);
	case X86_IMMEDIATE:
		return x86_value__known(run->insn->immediate);
	default:
		return x86_value__lost();
	}
}

/* A write of one or two bytes keeps the rest of its register, which is therefore an input. */
static void write_operand(struct execution *run, size_t number, struct x86_value value,
			  const struct x86_value *before)
{
	const struct x86_operand *operand = &run->insn->operands[number];

	value = x86_value__cut(value, operand->size);
	if (operand->kind == X86_MEMORY) {
		x86_state__store(run->state, run->address, operand->size, value);
	} else if (operand->kind != X86_UNTRACKED) {
		if (operand->size < sizeof(u32)) {
			int shift = operand->kind == X86_HIGH_BYTE ? 8 : 0;
			u64 mask = (BIT(8 * operand->size) - 1) << shift;

			value.bits = value.bits << shift | (before[operand->reg].bits & ~mask);
			value.doubt |= before[operand->reg].doubt;
		}
		run->state->registers[operand->reg] = value;
	}
}

/* `others` are the carry and the overflow. Only flags that the instruction writes are set. */
static void set_flags(struct execution *run, struct x86_value result, u16 others)
{
	struct x86_state *state = run->state;
	u16 mask = run->insn->flags_written & (X86_CARRY | X86_OVERFLOW | X86_ZERO | X86_SIGN);
	s64 value = sign_extend(result.bits, run->size);

	state->flags_doubt = result.doubt;
	if (result.doubt)
		return;
	others |= (value ? 0 : X86_ZERO) | (value < 0 ? X86_SIGN : 0);
	state->flags = (state->flags & ~mask) | (others & mask);
	state->flags_known |= mask;
}

static struct x86_value add_or_subtract(struct execution *run, struct x86_value a,
					struct x86_value b, bool subtract)
{
	u64 x = x86_value__cut(a, run->size).bits, y = x86_value__cut(b, run->size).bits;
	struct x86_value result = { subtract ? x - y : x + y, a.doubt | b.doubt };
	u64 z = x86_value__cut(result, run->size).bits;
	bool carry = subtract ? x < y : z < x;
	bool overflow = sign_extend((x ^ z) & (subtract ? x ^ y : y ^ z), run->size) < 0;

	set_flags(run, result, (carry ? X86_CARRY : 0) | (overflow ? X86_OVERFLOW : 0));
	return result;
}

static struct x86_value logic(struct execution *run, struct x86_value a, struct x86_value b)
{
	enum x86_operation operation = run->insn->operation;
	struct x86_value result = { a.bits & b.bits, a.doubt | b.doubt };

	if (operation == X86_OR)
		result.bits = a.bits | b.bits;
	else if (operation == X86_XOR)
		result.bits = a.bits ^ b.bits;
	set_flags(run, result, 0);
	return result;
}

static u64 low_bits(u64 bits, u8 count)
{
	return count < 64 ? bits & (BIT(count) - 1) : bits;
}

/* Operations whose flags compilers seldom test, and which are left unknown. */
static u64 shift_or_multiply(enum x86_operation operation, u64 a, u64 b, u8 size)
{
	unsigned int width = 8 * size, count = b & (size == 8 ? 63 : 31), turn = count % width;

	switch (operation) {
	case X86_SHL:
		return a << count;
	case X86_SHR:
		return a >> count;
	case X86_SAR:
		return sign_extend(a, size) >> count;
	case X86_ROL:
		return turn ? a << turn | a >> (width - turn) : a;
	case X86_ROR:
		return turn ? a >> turn | a << (width - turn) : a;
	case X86_BEXTR:
		return (u8)b < width ? low_bits(a >> (u8)b, b >> 8) : 0;
	case X86_BZHI:
		return low_bits(a, b);
	default:
		return a * b;
	}
}

/* xor %eax,%eax */
static bool is_zeroing(const struct x86_insn *insn)
{
	return (insn->operation == X86_XOR || insn->operation == X86_SUB) &&
	       !memcmp(&insn->operands[0], &insn->operands[1], sizeof(insn->operands[0]));
}

/* The new value of the first operand. */
static struct x86_value evaluate(struct execution *run)
{
	const struct x86_insn *insn = run->insn;
	const struct x86_value *sources = run->in + (insn->nr_explicit == 3);
	struct x86_value a = sources[0], b = sources[1];

	if (is_zeroing(insn))
		a = b = x86_value__known(0);
	switch (insn->operation) {
	case X86_MOV:
		return b;
	case X86_MOVSX:
		return (struct x86_value){ sign_extend(b.bits, insn->operands[1].size), b.doubt };
	case X86_LEA:
		return run->address;
	case X86_CMOV:
		if (run->condition.doubt)
			return (struct x86_value){ 0, run->condition.doubt | a.doubt | b.doubt };
		return run->condition.bits ? b : a;
	case X86_SET:
		return run->condition;
	case X86_ADD ... X86_CMP:
		return add_or_subtract(run, a, b, insn->operation != X86_ADD);
	case X86_INC ... X86_DEC:
		return add_or_subtract(run, a, x86_value__known(1), insn->operation == X86_DEC);
	case X86_NEG:
		return add_or_subtract(run, x86_value__known(0), a, true);
	case X86_AND ... X86_XOR:
		return logic(run, a, b);
	case X86_NOT:
		return (struct x86_value){ ~a.bits, a.doubt };
	default:
		return (struct x86_value){
			shift_or_multiply(insn->operation, a.bits, b.bits, run->size),
			a.doubt | b.doubt,
		};
	}
}

/* The operands are: mul and div (source, %rax, %rdx), and mulx (high, low, source, %rdx). */
static void step_double_width(struct execution *run, const struct x86_value *before)
{
	bool is_mulx = run->insn->operation == X86_MULX;
	struct x86_value a = run->in[is_mulx ? 2 : 0], b = run->in[is_mulx ? 3 : 1];
	u128 product = (u128)a.bits * b.bits;
	struct x86_value low = { product, a.doubt | b.doubt };
	struct x86_value high = { product >> 8 * run->size, low.doubt };

	if (run->insn->operation == X86_DIV) {
		u128 dividend = (u128)run->in[2].bits << 8 * run->size | b.bits;

		if (!a.bits)
			return;
		low = (struct x86_value){ dividend / a.bits, low.doubt | run->in[2].doubt };
		high = (struct x86_value){ dividend % a.bits, low.doubt };
	}
	write_operand(run, 1, low, before);
	write_operand(run, is_mulx ? 0 : 2, high, before);
}

/* How far push or pop moves the stack pointer. */
static s64 stack_change(const struct x86_insn *insn)
{
	return insn->operation == X86_PUSH ? -insn->access.size : insn->access.size;
}

static void step_stack(struct execution *run, const struct x86_value *before)
{
	const struct x86_insn *insn = run->insn;
	struct x86_state *state = run->state;
	struct x86_value top = before[insn->operation == X86_LEAVE ? X86_BP : X86_SP];
	u64 size = insn->access.size;

	state->registers[X86_SP] = plus(top, stack_change(insn));
	if (insn->operation == X86_PUSH)
		x86_state__store(state, state->registers[X86_SP], size, run->in[0]);
	else if (insn->operation == X86_POP)
		write_operand(run, 0, x86_state__load(state, top, size), before);
	else
		state->registers[X86_BP] = x86_state__load(state, top, size);
}

/* Stores that may reach beyond what `access` says. */
static bool stores_widely(const struct x86_insn *insn)
{
	return insn->operation == X86_CALL || insn->operation == X86_SYSTEM ||
	       (insn->access.store && (insn->repeated || insn->access.size > 64));
}

static void forget_results(struct x86_state *state, const struct x86_insn *insn)
{
	x86_state__forget_registers(state, insn->written);
	if (insn->flags_written) {
		state->flags_known &= ~insn->flags_written;
		state->flags_doubt = X86_LOST;
	}
	if (stores_widely(insn))
		x86_state__forget_memory(state);
}

void x86_state__step(struct x86_state *state, const struct x86_insn *insn, u64 next_ip)
{
	struct execution run = { .state = state, .insn = insn, .size = insn->operands[0].size };
	struct x86_value before[NR_X86_REGISTERS], result;

	memcpy(before, state->registers, sizeof(before));
	run.address = x86_state__address(state, &insn->access, next_ip);
	for (size_t i = 0; i < ARRAY_SIZE(run.in); i++)
		run.in[i] = read_operand(&run, &insn->operands[i]);
	if (insn->operation == X86_CMOV || insn->operation == X86_SET)
		run.condition = x86_state__test(state, insn->condition);
	forget_results(state, insn);

	switch (insn->operation) {
	case X86_MOV ... X86_IMUL:
		result = evaluate(&run);
		if (insn->operation != X86_CMP && insn->operation != X86_TEST)
			write_operand(&run, 0, result, before);
		break;
	case X86_MUL ... X86_DIV:
		step_double_width(&run, before);
		break;
	case X86_PUSH ... X86_LEAVE:
		step_stack(&run, before);
		break;
	default:
		if (insn->access.store)
			x86_state__store(state, run.address, insn->access.size, x86_value__lost());
	}
}

static bool is_whole_register(const struct x86_operand *operand)
{
	return operand->kind == X86_REGISTER && operand->size == sizeof(u64);
}

/* Copies and sums of whole registers can be undone. */
static void restore_inputs(struct x86_state *state, const struct x86_insn *insn,
			   const struct x86_value *after)
{
	const struct x86_operand *to = &insn->operands[0], *from = &insn->operands[1];
	struct x86_value term = x86_value__known(insn->immediate);

	if (!is_whole_register(to) || after[to->reg].doubt)
		return;
	if (insn->operation == X86_MOV) {
		if (is_whole_register(from))
			state->registers[from->reg] = after[to->reg];
		return;
	}
	if (from->kind != X86_IMMEDIATE)
		term = is_whole_register(from) ? state->registers[from->reg] : x86_value__lost();
	term.bits = after[to->reg].bits + (insn->operation == X86_ADD ? -term.bits : term.bits);
	state->registers[to->reg] = term;
}

/* To where the pointers were for the last element. */
static void restore_string_pointers(struct x86_state *state, const struct x86_insn *insn,
				    const struct x86_value *after)
{
	s64 step = state->flags & X86_DIRECTION ? -insn->access.size : insn->access.size;

	if (!(state->flags_known & X86_DIRECTION))
		return;
	state->registers[insn->access.base] = plus(after[insn->access.base], -step);
	if (insn->paired)
		state->registers[X86_SI] = plus(after[X86_SI], -step);
}

void x86_state__step_back(struct x86_state *state, const struct x86_insn *insn, u64 next_ip)
{
	struct x86_value after[NR_X86_REGISTERS];

	memcpy(after, state->registers, sizeof(after));
	forget_results(state, insn);
	switch (insn->operation) {
	case X86_MOV:
	case X86_ADD:
	case X86_SUB:
		restore_inputs(state, insn, after);
		break;
	case X86_PUSH:
		state->registers[X86_SP] = plus(after[X86_SP], -stack_change(insn));
		x86_state__store(state, after[X86_SP], insn->access.size, x86_value__lost());
		break;
	case X86_POP:
		if (insn->operands[0].reg != X86_SP)
			state->registers[X86_SP] = plus(after[X86_SP], -stack_change(insn));
		break;
	case X86_LEAVE:
		state->registers[X86_BP] = plus(after[X86_SP], -stack_change(insn));
		break;
	case X86_STRING:
		restore_string_pointers(state, insn, after);
		break;
	default:
		break;
	}
	if (insn->access.store)
		x86_state__store(state, x86_state__address(state, &insn->access, next_ip),
				 insn->access.size, x86_value__lost());
}
