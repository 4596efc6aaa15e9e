// SPDX-License-Identifier: GPL-2.0
#include "util/base/sort.h"

#include <stdlib.h>

#include "util/base/memory.h"

#define DIGIT_BITS 8
#define DIGIT_MASK (BIT(DIGIT_BITS) - 1)
#define FEW_ITEMS 48

static void insertion_sort(struct keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct keyed item = items[i];
		size_t place = i;

		for (; place && items[place - 1].key > item.key; place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

static void scatter_by_digit(const struct keyed *from, struct keyed *to, size_t count, int shift)
{
	size_t next[DIGIT_MASK + 1] = { 0 };
	size_t total = 0;

	for (size_t i = 0; i < count; i++)
		next[from[i].key >> shift & DIGIT_MASK]++;
	for (size_t digit = 0; digit <= DIGIT_MASK; digit++) {
		total += next[digit];
		next[digit] = total - next[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[next[from[i].key >> shift & DIGIT_MASK]++] = from[i];
}

void sort_keyed(struct keyed *items, size_t count)
{
	struct keyed *from = items, *to, *spare;
	bool in_order = true;
	u64 varying_bits = 0;

	if (count <= FEW_ITEMS) {
		insertion_sort(items, count);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		varying_bits |= items[i].key ^ items[0].key;
		in_order &= items[i - 1].key <= items[i].key;
	}
	if (in_order)
		return;

	to = spare = must_realloc(NULL, count, sizeof(*items));
	while (varying_bits) {
		int shift = __builtin_ctzl(varying_bits);
		struct keyed *sorted = to;

		scatter_by_digit(from, to, count, shift);
		varying_bits &= ~(DIGIT_MASK << shift);
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
	free(spare);
}
