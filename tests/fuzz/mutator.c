// SPDX-License-Identifier: GPL-2.0
/*
 * A recording is mostly sizes, counts and addresses, and a mutation that moves bytes spoils all
 * that follow. So half of the mutations set one number, in place, to a value at an edge.
 */
#include <stdlib.h>

#include "util/base/types.h"

size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t most, unsigned int seed);

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t most, unsigned int seed)
{
	size_t width = 1UL << rand_r(&seed) % 4, offset;
	u64 value = 0, top = 1ULL << (8 * width - 1);

	if (size < sizeof(u64) || rand_r(&seed) % 2)
		return LLVMFuzzerMutate(data, size, most);
	offset = rand_r(&seed) % (size / width) * width;
	memcpy(&value, data + offset, width);

	const u64 edges[] = { 0, top, value, value ^ top >> rand_r(&seed) % (8 * width) };
	const s64 steps[] = { 0, 0, 0, -1, -1, 1, -8, 8 };

	value = edges[rand_r(&seed) % ARRAY_SIZE(edges)] + steps[rand_r(&seed) % ARRAY_SIZE(steps)];
	memcpy(data + offset, &value, width);
	return size;
}
