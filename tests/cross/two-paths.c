// SPDX-License-Identifier: GPL-2.0
/* Allocates along two paths in turn. Prints each block, and the return addresses that led to it. */
#include <stdio.h>
#include <stdlib.h>

#define CALLER __builtin_return_address(0)

__attribute__((noinline)) static void allocate(size_t size, void *outer)
{
	void *block = malloc(size);

	printf("%p %zu %p %p\n", block, size, CALLER, outer);
	free(block);
}

__attribute__((noinline)) static void pass_on(size_t size)
{
	allocate(size, CALLER);
	__asm__ volatile("" ::: "memory");
}

int main(void)
{
	for (size_t size = 10000; size < 30000; size += 2) {
		pass_on(size);
		pass_on(size + 1);
	}
	return 0;
}
