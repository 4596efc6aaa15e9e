// SPDX-License-Identifier: GPL-2.0
/*
 * Runs code from the places where the timer sampler has to find it. Each mode spends its time on
 * locked additions to counters[0], which is at a fixed address; see main().
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define COUNTERS ((void *)0x10000000)
#define SECRET 0x5ec2e75ec2e75ec2
#define PAGE 4096
#define ROUNDS 100000

typedef void count_fn(uint64_t *counter, uint64_t rounds);

static void count(uint64_t *counter, uint64_t rounds)
{
	volatile uint64_t on_stack = SECRET;

	for (uint64_t i = 0; i < rounds; i++)
		__asm__ volatile("lock incq %0" : "+m"(*counter) : "r"(on_stack));
}

static void read_clock(uint64_t *counter, uint64_t rounds)
{
	while (rounds--)
		clock_gettime(CLOCK_MONOTONIC_COARSE, (struct timespec *)counter);
}

static void run(count_fn *function, int milliseconds)
{
	clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		function(COUNTERS, ROUNDS);
}

/* 1: lock incq OFFSET(%rdi); dec %rsi; jnz 1b; ret, amid int3 as a JIT would pad it. */
static count_fn *generate(uint8_t *page, uint8_t offset)
{
	const uint8_t code[] = {
		0xf0, 0x48, 0xff, 0x47, offset, 0x48, 0xff, 0xce, 0x75, 0xf6, 0xc3
	};

	memset(page, 0xcc, PAGE);
	return (count_fn *)memcpy(page + PAGE / 2, code, sizeof(code));
}

static void *map(void *address, int protection)
{
	return mmap(address, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(int argc, char **argv)
{
	uint8_t *page = map(NULL, PROT_READ | PROT_WRITE | PROT_EXEC);
	const char *mode = argc > 1 ? argv[1] : "";

	if (map(COUNTERS, PROT_READ | PROT_WRITE) != COUNTERS)
		return 1;
	if (!strcmp(mode,
		    "jit")) { /* then goes on to counters[1], with new code in the old place */
		run(generate(page, 0), 500);
		run(generate(page, 8), 500);
	} else if (!strcmp(mode, "vdso")) {
		run(read_clock, 200);
	} else if (!strcmp(mode, "deleted")) {
		unlink(argv[0]);
		run(count, 500);
	} else if (!strcmp(mode, "replaced")) {
		rename(argv[2], argv[0]);
		run(count, 500);
	} else {
		run(count, !strcmp(mode, "brief") ? 20 : 200);
	}
	return 0;
}
