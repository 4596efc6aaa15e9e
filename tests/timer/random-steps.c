// SPDX-License-Identifier: GPL-2.0
/*
 * Runs random instructions on the processor, from random registers, and holds the evaluator to the
 * result: one step forward, one step back, and the memory that the instruction changed.
 *
 *	random-steps SEED COUNT
 */
#include <stdio.h>
#include <sys/mman.h>

#include "tests/timer/tracee.h"
#include "tests/unit/unit.h"

#define PAGE 4096

/* Shared with the child. All registers that form an address point into `data`. */
struct pages {
	u8 code[PAGE];
	u8 data[PAGE];
};

struct bench {
	struct tracee tracee;
	struct pages *pages;
	u64 seed;
	size_t ran[X86_END + 1];
	size_t wrong;
};

/* Small numbers and those around a sign bit find the mistakes in flags. */
static u64 random_value(u64 *seed)
{
	u64 bits = next_random(seed), choice = next_random(seed);

	switch (choice % 4) {
	case 0:
		return bits % 70;
	case 1:
		return BIT(8 * (choice >> 8 & 7) + 7) + bits % 3 - 1;
	case 2:
		return (s64)bits >> (choice >> 8 & 63);
	default:
		return bits;
	}
}

static void random_bytes(u8 *bytes, u64 *seed)
{
	u64 choice = next_random(seed);

	for (size_t i = 0; i < X86_MAX_LENGTH; i++)
		bytes[i] = next_random(seed);
	if (choice % 8 == 0) { /* VEX, in the maps of the BMI instructions */
		bytes[0] = 0xc4;
		bytes[1] = (bytes[1] & 0xe0) | (2 + (choice >> 8) % 2);
		bytes[2] &= ~4;
		bytes[3] = 0xf0 | (bytes[3] & 7);
		return;
	}
	if ((choice >> 8) % 8 == 0)
		*bytes++ = 0x66;
	if (choice >> 16 & 1)
		*bytes++ = 0x40 | (choice >> 24 & 15);
	if ((choice >> 32) % 4 == 0)
		*bytes = 0x0f;
}

/* Leaves out what enters the kernel or changes state that the next trial does not set anew. */
static bool is_harmless(const struct x86_insn *insn, const u8 *bytes)
{
	/* smsw, str and the like, which the kernel emulates without a trap after them. */
	if (memmem(bytes, insn->length, "\x0f\x00", 2) ||
	    memmem(bytes, insn->length, "\x0f\x01", 2))
		return false;
	if (insn->operation == X86_OTHER)
		return insn->operands[0].kind == X86_REGISTER ||
		       (insn->nr_explicit == 2 && insn->operands[0].kind == X86_MEMORY);
	if (insn->operation == X86_MOV || insn->operation == X86_POP)
		return insn->operands[0].kind != X86_UNTRACKED;
	return insn->operation <= X86_BRANCH && !insn->repeated &&
	       !(insn->operation == X86_BRANCH && insn->condition == X86_OTHER_CONDITION);
}

static void set_up(struct bench *bench, const struct x86_insn *insn)
{
	const struct x86_access *access = &insn->access;
	struct tracee *tracee = &bench->tracee;
	u64 middle = (u64)bench->pages->data + PAGE / 2, index = next_random(&bench->seed) % 16;

	for (size_t i = PAGE / 2 - 64; i < PAGE / 2 + 256; i += sizeof(u64))
		*(u64 *)&bench->pages->data[i] = random_value(&bench->seed);
	for (int i = 0; i < NR_X86_REGISTERS; i++)
		*tracee__register(tracee, i) = random_value(&bench->seed);
	tracee->regs.rsp = middle;
	if (insn->paired)
		tracee->regs.rsi = middle + 128;
	if (x86_insn__accesses_memory(insn) && access->base < NR_X86_REGISTERS) {
		if (access->index != X86_NO_REGISTER)
			*tracee__register(tracee, access->index) = index;
		*tracee__register(tracee, access->base) = middle - access->displacement;
	}
	tracee->regs.rip = (u64)bench->pages->code;
	tracee->regs.eflags = next_random(&bench->seed) & 0xcd5;
	tracee->regs.orig_rax = -1;
	ptrace(PTRACE_SETREGS, tracee->pid, NULL, &tracee->regs);
}

/* The state must know each byte of the page as it is, or admit that it does not. */
static bool memory_agrees(const struct x86_state *state, const struct pages *pages, const u8 *truth)
{
	for (size_t i = PAGE / 2 - 64; i < PAGE / 2 + 256; i++) {
		struct x86_value byte =
			x86_state__load(state, x86_value__known((u64)&pages->data[i]), 1);

		if (!byte.doubt && byte.bits != truth[i])
			return false;
	}
	for (size_t i = 0; i < state->nr_cells; i++) {
		const struct x86_cell *cell = &state->cells[i];

		if (!cell->value.doubt && cell->address - (u64)pages->data < PAGE - sizeof(u64) &&
		    memcmp(&cell->value.bits, truth + (cell->address - (u64)pages->data),
			   cell->size) != 0)
			return false;
	}
	return true;
}

static bool branch_agrees(const struct x86_state *state, const struct x86_insn *insn, u64 next_ip,
			  u64 went_to)
{
	return insn->operation != X86_BRANCH ||
	       went_to == next_ip + (x86_state__test(state, insn->condition).bits ? insn->immediate
										  : 0);
}

static void try_one(struct bench *bench, const struct x86_insn *insn)
{
	u64 next_ip = (u64)bench->pages->code + insn->length;
	struct x86_snapshot before, after;
	struct x86_state forward, backward;
	u8 old_stack[sizeof(bench->tracee.stack)], old_data[PAGE];

	set_up(bench, insn);
	before = tracee__snapshot(&bench->tracee);
	before.stack = memcpy(old_stack, before.stack, sizeof(old_stack));
	memcpy(old_data, bench->pages->data, PAGE);
	if (!tracee__step(&bench->tracee))
		return;
	after = tracee__snapshot(&bench->tracee);
	x86_state__init(&forward, &before);
	x86_state__step(&forward, insn, next_ip);
	x86_state__init(&backward, &after);
	x86_state__step_back(&backward, insn, next_ip);
	bench->ran[insn->operation]++;
	if (state_agrees(&forward, &after) && state_agrees(&backward, &before) &&
	    memory_agrees(&forward, bench->pages, bench->pages->data) &&
	    memory_agrees(&backward, bench->pages, old_data) &&
	    branch_agrees(&forward, insn, next_ip, after.ip))
		return;
	bench->wrong++;
	for (size_t i = 0; i < insn->length; i++)
		printf("%02x ", bench->pages->code[i]);
	printf("is evaluated wrongly\n");
}

int main(UNUSED int argc, char **argv)
{
	struct bench bench = { .seed = strtoul(argv[1], NULL, 10) };
	struct x86_insn insn;

	bench.pages = mmap(NULL, sizeof(*bench.pages), PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (bench.pages == MAP_FAILED || !tracee__fork(&bench.tracee))
		return 1;
	for (size_t left = strtoul(argv[2], NULL, 10); left;) {
		random_bytes(bench.pages->code, &bench.seed);
		if (x86_insn__decode(&insn, bench.pages->code, X86_MAX_LENGTH, sizeof(u64)) &&
		    is_harmless(&insn, bench.pages->code)) {
			try_one(&bench, &insn);
			left--;
		}
	}
	tracee__kill(&bench.tracee);
	for (int operation = 0; operation <= X86_BRANCH; operation++)
		printf("operation %d ran %zu times\n", operation, bench.ran[operation]);
	return bench.wrong != 0;
}
