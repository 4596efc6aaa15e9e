// SPDX-License-Identifier: GPL-2.0
#include "util/base/huge.h"

#include <stdlib.h>
#include <sys/mman.h>

void *must_malloc_huge(size_t size)
{
	void *memory;

	if (size < HUGE_PAGE_SIZE)
		return must_malloc(size);
	if (posix_memalign(&memory, HUGE_PAGE_SIZE, size))
		out_of_memory();
	madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}
