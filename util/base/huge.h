/* SPDX-License-Identifier: GPL-2.0 */
/* Memory for large arrays, where page faults and TLB misses would cost more than the work. */
#pragma once

#include "util/base/memory.h"

#define HUGE_PAGE_SIZE (2 * MIB)

/* Like must_malloc(), but asks for huge pages if the size fills one. */
RETURNS_MEMORY void *must_malloc_huge(size_t size);
