// SPDX-License-Identifier: GPL-2.0
/* heap-churn PAIRS: allocates and frees from a few calls deep, and prints the time for each pair.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LIVE 1024

static void *blocks[LIVE];

static __attribute__((noinline)) void replace(long i, int depth)
{
	if (depth) {
		replace(i, depth - 1);
		__asm__ volatile("" ::: "memory");
		return;
	}
	free(blocks[i % LIVE]);
	blocks[i % LIVE] = malloc(16 + i * 7 % 240);
	*(volatile char *)blocks[i % LIVE] = 1;
}

int main(int argc, char **argv)
{
	long pairs = argc > 1 ? atol(argv[1]) : 1;
	struct timespec start, end;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	for (long i = 0; i < pairs; i++)
		replace(i, 16);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	printf("%.1f\n", ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / pairs);
	return 0;
}
