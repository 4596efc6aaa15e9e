// SPDX-License-Identifier: GPL-2.0
#include "util/sample/batch.h"

void batch__keep(struct batch *batch, const bool *keep)
{
	u16 kept[BATCH_CAPACITY];
	size_t count = 0;

	for (size_t i = 0; i < batch->count; i++) {
		kept[count] = i;
		count += keep[i];
	}
	if (count == batch->count)
		return;
	for (columns_t left = batch->filled; left; left &= left - 1) {
		u64 *column = batch->column[__builtin_ctzl(left)];

		for (size_t i = 0; i < count; i++)
			column[i] = column[kept[i]];
	}
	batch->count = count;
}
