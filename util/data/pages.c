// SPDX-License-Identifier: GPL-2.0
#include "util/data/pages.h"

#include <sys/mman.h>
#include <unistd.h>

void pages__release(const void *data, size_t size)
{
	uintptr_t start = (uintptr_t)data & ~(uintptr_t)(getpagesize() - 1);

	madvise((void *)start, (uintptr_t)data + size - start, MADV_DONTNEED);
}
