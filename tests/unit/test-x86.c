// SPDX-License-Identifier: GPL-2.0
/* Each case is a function, the place and registers of a sample in it, and the expected blame. */
#include <stdio.h>

#include "tests/unit/unit.h"
#include "util/insn/x86-blame.h"

#define BASE 0x400000
#define AX 0xa000
#define CX 3
#define DX 0xd000
#define SP 0x7000
#define BP 0x7010
#define SI 0x5000
#define DI 0x6000
#define ON_STACK 0xf000 /* at %rsp + 8 */

struct word {
	u64 address;
	u64 value;
};

struct scenario {
	const char *assembly;
	const char *code; /* in hex, with | before the sampled instruction */
	const char *expected;
	u64 flags;
	const struct word *later; /* memory when the sample is drained, up to address 0 */
};

/* The rest of the first megabyte holds zeros. */
static bool read_later(const void *context, u64 address, void *to, size_t size)
{
	memset(to, 0, size);
	for (const struct word *word = context; word->address; word++)
		for (size_t i = 0; i < sizeof(u64); i++)
			if (word->address + i - address < size)
				((u8 *)to)[word->address + i - address] = word->value >> 8 * i;
	return address < MIB;
}

static size_t parse(const char *hex, u8 *bytes, size_t *sampled)
{
	size_t size = 0;

	for (; *hex; hex++) {
		if (*hex == '|')
			*sampled = size;
		else if (*hex != ' ')
			bytes[size++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16), hex++;
	}
	return size;
}

static void describe(const struct x86_blame *blame, char *text, size_t room)
{
	static const char *const classes[] = { NULL, "exact", "next", "unknown", "none" };
	const struct x86_access *access = &blame->access;

	snprintf(text, room, "%s +%lu %lx/%u%s%s%s", classes[blame->precision], blame->ip - BASE,
		 blame->address, access->size, access->load ? " load" : "",
		 access->store ? " store" : "", access->locked ? " locked" : "");
}

/* The scenarios are one thread's samples, in order. */
static void check(const struct scenario *scenarios, size_t count, u8 word_size, bool is_function)
{
	static const u8 stack[32] = { [9] = ON_STACK >> 8 };
	struct x86_notes notes = { 0 };

	for (const struct scenario *it = scenarios; it < scenarios + count; it++) {
		struct x86_snapshot snapshot = {
			{ AX, CX, DX, 0, SP, BP, SI, DI }, it->flags, 0, stack, sizeof(stack),
		};
		struct x86_memory memory = { read_later, it->later };
		size_t sampled = 0, size;
		struct x86_blame blame;
		struct x86_code code;
		char got[128];
		u8 bytes[128];

		size = parse(it->code, bytes, &sampled);
		if (is_function)
			x86_code__from_function(&code, bytes, size, word_size);
		else
			x86_code__from_window(&code, bytes, size, word_size, sampled, false);
		snapshot.ip = BASE + sampled;
		blame = x86_blame__find(&code, BASE, &snapshot, it->later ? &memory : NULL, &notes);
		x86_code__free(&code);
		describe(&blame, got, sizeof(got));
		if (strcmp(got, it->expected) != 0)
			fail_msg("%s: got \"%s\", not \"%s\"", it->assembly, got, it->expected);
	}
}

#define CASE(assembly, code, ...)                       \
	{                                               \
		assembly, code, .expected = __VA_ARGS__ \
	}
#define CHECK(word_size, is_function, ...)              \
	check((const struct scenario[]){ __VA_ARGS__ }, \
	      ARRAY_SIZE(((const struct scenario[]){ __VA_ARGS__ })), word_size, is_function)

// clang-format off
static void intact_addresses(UNUSED void **state)
{
	CHECK(8, true,
	CASE("mov 8(%rdi,%rcx,4),%edx", "8b548f08|c3", "exact +0 6014/4 load"),
	CASE("mov %dl,0x10(%rip)", "881510000000|c3", "exact +0 400016/1 store"),
	CASE("vmovups (%rsi),%zmm0", "62f17c481006|c3", "exact +0 5000/64 load"),
	CASE("lock xadd %eax,(%rdi)", "f00fc107|c3", "exact +0 6000/4 load store locked"),
	CASE("xchg %rax,(%rdi)", "488707|c3", "exact +0 6000/8 load store locked"),
	CASE("mov (%rdi),%rax; inc %rax; mov %rax,(%rdi)", "488b07|48ffc0 488907 c3",
	     "exact +0 6000/8 load store"),
	CASE("mov (%rdi),%rax; mov %rax,8(%rdi)", "488b07|48894708 c3", "exact +0 6000/8 load"));
}

static void restored_addresses(UNUSED void **state)
{
	CHECK(8, true,
	CASE("push %rax", "50|c3", "exact +0 7000/8 store"),
	CASE("pop %rax", "58|c3", "exact +0 6ff8/8 load"),
	CASE("leave", "c9|c3", "exact +0 6ff8/8 load"),
	CASE("push 8(%rsp)", "ff742408|c3", "exact +0 7010/8 load"),
	CASE("stosq", "48ab|c3", "exact +0 5ff8/8 store"),
	CASE("lodsb, downwards", "ac|c3", "exact +0 5001/1 load", X86_DIRECTION),
	CASE("rep stosb, in progress", "90|f3aa c3", "exact +1 6000/1 store"),
	CASE("lea (%rdi,%rcx,8),%rax; mov (%rax),%rax", "488d04cf 488b00|c3",
	     "exact +4 6018/8 load"),
	CASE("mov %rax,%rdx; mov (%rax),%rax", "4889c2 488b00|c3", "exact +3 d000/8 load"),
	CASE("mov 8(%rsp),%rax; mov (%rax),%rax", "488b442408 488b00|c3", "exact +5 f000/8 load"),
	CASE("the same, but the slot is overwritten between",
	     "488b442408 4889542408 488b00|c3", "unknown +10 0/8 load"));
}

static void variables_below_the_stack_pointer(UNUSED void **state)
{
	CHECK(8, true,
	CASE("prologue; mov %rdi,-0x28(%rbp); jmp 1f; 1: mov -0x28(%rbp),%rax; mov (%rax),%rax",
	     "55 4889e5 48897dd8 eb00 488b45d8 488b00|5d c3", "exact +14 6000/8 load"),
	CASE("the same, then incq -0x28(%rbp)",
	     "55 4889e5 48897dd8 eb00 488b45d8 488b00|48ff45d8 5d c3", "unknown +14 0/8 load"),
	CASE("the same, then inc %rdi",
	     "55 4889e5 48897dd8 eb00 488b45d8 488b00|48ffc7 5d c3", "unknown +14 0/8 load"),
	CASE("the same, then lea -0x28(%rbp),%rdx",
	     "55 4889e5 48897dd8 eb00 488b45d8 488b00|488d55d8 5d c3", "unknown +14 0/8 load"));
}

/* prologue; mov (%rdi),%rdx; mov %rdx,-0x28(%rbp); jmp 1f; 1: */
#define SETS_POINTER "55 4889e5 488b17 488955d8 eb00 "

static void variables_seen_by_an_earlier_sample(UNUSED void **state)
{
	CHECK(8, true,
	CASE("mov -0x28(%rbp),%rax; mov (%rax),%rax, not yet seen",
	     SETS_POINTER "488b45d8 488b00|5d c3", "unknown +17 0/8 load"),
	CASE("seen in %rax", SETS_POINTER "488b45d8|488b00 5d c3", "exact +13 6fe8/8 load"),
	CASE("recalled", SETS_POINTER "488b45d8 488b00|5d c3", "next +17 a000/8 load"),
	CASE("in another function", "90|c3", "none +1 0/0"),
	CASE("forgotten", SETS_POINTER "488b45d8 488b00|5d c3", "unknown +17 0/8 load"),
	CASE("seen in %rax", SETS_POINTER "488b45d8|488b00 5d c3", "exact +13 6fe8/8 load"),
	CASE("seen in %rdx, with another value", SETS_POINTER "488b55d8|488b00 5d c3",
	     "exact +13 6fe8/8 load"),
	CASE("not trusted", SETS_POINTER "488b45d8 488b00|5d c3", "unknown +17 0/8 load"));
}

#define LATER(...) .later = (const struct word[]){ __VA_ARGS__, { 0 } }
#define INDEXED "8b06 488b04c7|c3"
#define VISITS_NODE "488b45d8 488b4010|48ff45d8 c3"

static void addresses_from_memory_that_is_read_later(UNUSED void **state)
{
	CHECK(8, true,
	CASE("mov (%rsi),%eax; mov (%rdi,%rax,8),%rax", INDEXED, "next +2 6010/8 load",
	     LATER({ SI, 2 }, { DI + 16, AX })),
	CASE("the index has changed", INDEXED, "unknown +2 0/8 load",
	     LATER({ SI, 3 }, { DI + 16, AX })),
	CASE("mov -0x28(%rbp),%rax; mov 16(%rax),%rax", VISITS_NODE, "next +4 b010/8 load",
	     LATER({ BP - 0x28, 0xb000 })),
	CASE("the thread has not moved", VISITS_NODE, "unknown +4 0/8 load",
	     LATER({ BP - 0x28, 0xb000 })),
	CASE("it has", VISITS_NODE, "next +4 c010/8 load", LATER({ BP - 0x28, 0xc000 })),
	CASE("it is in another call", VISITS_NODE, "unknown +4 0/8 load",
	     LATER({ BP - 0x28, 0xb000 }, { BP + 8, BASE })),
	CASE("nothing is mapped there", VISITS_NODE, "unknown +4 0/8 load",
	     LATER({ BP - 0x28, 2 * MIB })));
}

static void pointer_chases(UNUSED void **state)
{
	CHECK(8, true,
	CASE("1: mov 8(%rax),%rax; dec %ecx; jnz 1b", "488b4008|ffc9 75f8 c3", "next +0 a008/8 load"),
	CASE("the same, in its last round", "488b4008|83e903 75f7 c3", "unknown +0 0/8 load"),
	CASE("1: mov (%rax),%rax; cmp (%rdi),%edx; jne 1b", "488b00|3b17 75f9 c3",
	     "unknown +0 0/8 load"),
	CASE("1: mov (%rdi,%rcx,8),%rcx; and $1,%ecx; jmp 1b", "488b0ccf|83e101 ebf7",
	     "next +0 6008/8 load"),
	CASE("unrolled: 1: mov (%rdx),%rax; mov (%rax),%rdx; mov (%rdx),%rdx; jmp 1b",
	     "488b02 488b10 488b12|ebf5", "next +6 d000/8 load"),
	CASE("no chase: 1: mov (%rdi),%rax; mov (%rax),%rax; mov (%rax),%rdx; add $8,%rdi; jmp 1b",
	     "488b07 488b00|488b10 4883c708 ebf1", "unknown +3 0/8 load"),
	CASE("-O0: 1: mov -0x28(%rbp),%rax; mov (%rax),%rax; mov %rax,-0x28(%rbp); decq -0x30(%rbp); jnz",
	     "488b45d8 488b00|488945d8 48ff4dd0 75ef c3", "next +4 a000/8 load"));
}

static void no_access(UNUSED void **state)
{
	CHECK(8, true,
	CASE("lea (%rdi),%rax", "488d07|c3", "none +3 0/0"),
	CASE("nopl (%rax)", "0f1f00|c3", "none +3 0/0"),
	CASE("prefetcht0 (%rax)", "0f1808|c3", "none +3 0/0"),
	CASE("prefetchw (%rax)", "0f0d08|c3", "none +3 0/0"),
	CASE("clflush (%rax)", "0fae38|c3", "none +3 0/0"),
	CASE("call *(%rax), returned", "ff10|c3", "none +2 0/0"),
	CASE("a function's start", "|488b07 c3", "none +0 0/0"),
	CASE("movabs $0x078b48..., which ends like a load", "48b80000000000488b07|c3",
	     "none +10 0/0"));
}

static void addresses_that_cannot_be_had(UNUSED void **state)
{
	CHECK(8, true,
	CASE("mov %fs:(%rdi),%rax", "64488b07|c3", "unknown +0 0/8 load"),
	CASE("vpgatherdd %ymm1,(%rdi,%ymm2,4),%ymm0", "c4e275900497|c3", "unknown +0 0/4 load"),
	CASE("bt %rax,(%rdi)", "480fa307|c3", "unknown +0 0/8 load"),
	CASE("xlat", "d7|c3", "unknown +0 0/1 load"),
	CASE("inside an instruction", "488b|07 c3", "unknown +2 0/0"),
	CASE("after jmp *(%rdi)", "ff27|c3", "unknown +2 0/0"));
}

static void branches(UNUSED void **state)
{
	CHECK(8, true,
	CASE("fused, not taken: cmp (%rdi),%eax; je", "3b07 7401|90 c3", "exact +0 6000/4 load"),
	CASE("fused, taken", "3b07 7401 c3|c3", "exact +0 6000/4 load", X86_ZERO),
	CASE("never fused: cmpl $0,8(%rdi); je", "837f0800 7401|90 c3", "none +6 0/0"),
	CASE("je 1f; mov (%rdi),%eax; 1: the flags rule the branch out", "7402 8b07|c3",
	     "exact +2 6000/4 load"),
	CASE("the same, and they rule the load out", "7402 8b07|c3", "none +4 0/0", X86_ZERO),
	CASE("je 1f; add (%rdi),%eax; 1: either could be", "7402 0307|c3", "unknown +4 0/0", X86_ZERO),
	CASE("jb 1f; nop; jmp 2f; 1: mov (%rdi),%eax; 2:", "7203 90 eb02 8b07|c3",
	     "exact +5 6000/4 load", X86_CARRY),
	CASE("jmp 2f; 1: mov (%rax),%rax; 2: test %rax,%rax; jnz 1b", "eb03 488b00|4885c0 75f8 c3",
	     "next +2 a000/8 load"),
	CASE("mov %ecx,-4(%rbp); 1: dec %ecx; jnz 1b", "894dfc|ffc9 75fc c3", "none +3 0/0"),
	CASE("mov (%rdi),%eax; 1: dec %ecx; jnz 1b", "8b07|ffc9 75fc c3", "unknown +2 0/0"));
}

static void ways_that_end_in_other_registers(UNUSED void **state)
{
	CHECK(8, true,
	CASE("cmp $3,%ecx; jne 1f; incl (%rdi); 1:", "83f903 7502 ff07|c3",
	     "exact +5 6000/4 load store"),
	CASE("cmp $2,%ecx; jne 1f; incl (%rdi); 1:", "83f902 7502 ff07|c3", "none +7 0/0"),
	CASE("cmpl $3,(%rsi); jne 1f; incl (%rdi); 1:", "833e03 7502 ff07|c3", "unknown +7 0/0"),
	CASE("xor %ecx,%ecx; jmp 2f; 1: incl (%rdi); 2: cmp (%rsi),%ecx; jne 1b",
	     "31c9 eb02 ff07|3b0e 75fa c3", "exact +4 6000/4 load store"));
}

#define UNTIL_STOPPED "eb06 488b06 f0ff02|803f00 74f5 c3"

static void loops_that_are_entered_at_their_test(UNUSED void **state)
{
	CHECK(8, true,
	CASE("jmp 2f; 1: mov (%rsi),%rax; lock incl (%rdx); 2: cmpb $0,(%rdi); je 1b",
	     UNTIL_STOPPED, "unknown +8 0/0"),
	CASE("again", UNTIL_STOPPED, "next +5 d000/4 load store locked"),
	CASE("a load enters it: mov (%rsi),%eax; 1: cmpb $0,(%rdi); je 1b", "8b06|803f00 74fb c3",
	     "unknown +2 0/0", X86_ZERO),
	CASE("again", "8b06|803f00 74fb c3", "unknown +2 0/0", X86_ZERO),
	CASE("a branch within it: 1: cmpb $0,(%rdi); jne 2f; incl (%rdx); 2: jmp 1b",
	     "90 803f00 7502 ff02|ebf7", "unknown +8 0/0"),
	CASE("again", "90 803f00 7502 ff02|ebf7", "unknown +8 0/0"));
}

static void code_of_32_bits(UNUSED void **state)
{
	CHECK(4, true,
	CASE("inc %eax; mov (%edi),%eax", "40 8b07|c3", "exact +1 6000/4 load"),
	CASE("mov 0x8049000,%edx", "8b1500900408|c3", "exact +0 8049000/4 load"),
	CASE("pop %eax", "58|c3", "exact +0 6ffc/4 load"),
	CASE("mov -0x7000(%edi),%eax", "8b870090ffff|c3", "exact +0 fffff000/4 load"));
}

static void code_with_no_known_start(UNUSED void **state)
{
	CHECK(8, false,
	CASE("the tail of an instruction; mov %rdi,%rax, seven times; mov (%rdi),%rax",
	     "ff7f 4889f8 4889f8 4889f8 4889f8 4889f8 4889f8 4889f8 488b07|c3",
	     "exact +23 6000/8 load"),
	CASE("too little to go by", "488b07|c3", "unknown +3 0/0"),
	CASE("zero fill", "0000000000000000 0000000000000000 0000000000000000|c3",
	     "unknown +24 0/0"));
}
// clang-format on

/* Whatever is in executable memory, the sampler ends, and gives an address only with a class. */
static void any_bytes(UNUSED void **state)
{
	u64 seed = 1;

	for (int round = 0; round < 1000; round++) {
		u8 bytes[128], word_size = round % 4 ? 8 : 4;
		struct x86_snapshot snapshot = { .stack = bytes, .stack_size = sizeof(bytes) };
		struct x86_memory memory = { read_later, (struct word[]){ { 0 } } };
		struct x86_code code;

		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = next_random(&seed);
		for (size_t i = 0; i < NR_X86_REGISTERS; i++)
			snapshot.registers[i] = next_random(&seed) >> round % 64;
		if (round % 3)
			x86_code__from_function(&code, bytes, sizeof(bytes), word_size);
		else
			x86_code__from_window(&code, bytes, sizeof(bytes), word_size, 64, false);
		vec__each(node, &code.nodes) {
			struct x86_blame blame;

			snapshot.ip = BASE + node->offset;
			snapshot.flags = next_random(&seed);
			blame = x86_blame__find(&code, BASE, &snapshot, &memory,
						&(struct x86_notes){ 0 });
			assert_int_equal(blame.address != 0, blame.precision <= PRECISION_NEXT);
		}
		x86_code__free(&code);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intact_addresses),
		cmocka_unit_test(restored_addresses),
		cmocka_unit_test(variables_below_the_stack_pointer),
		cmocka_unit_test(variables_seen_by_an_earlier_sample),
		cmocka_unit_test(addresses_from_memory_that_is_read_later),
		cmocka_unit_test(pointer_chases),
		cmocka_unit_test(no_access),
		cmocka_unit_test(addresses_that_cannot_be_had),
		cmocka_unit_test(branches),
		cmocka_unit_test(ways_that_end_in_other_registers),
		cmocka_unit_test(loops_that_are_entered_at_their_test),
		cmocka_unit_test(code_of_32_bits),
		cmocka_unit_test(code_with_no_known_start),
		cmocka_unit_test(any_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
