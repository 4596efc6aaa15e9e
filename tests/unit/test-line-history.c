// SPDX-License-Identifier: GPL-2.0
#include "tests/unit/unit.h"
#include "util/analysis/line-history.h"

#define NR_ACCESSES (5 * LINE_HISTORY_MOST + 1)
#define INTERVAL 10000

/* Adds an access at each interval, in the order that a stride through them gives. */
static struct line_history history_of(u64 count, u64 stride)
{
	struct line_history history = { 0 };

	for (u64 i = 0; i < count; i++)
		line_history__add(&history,
				  &(struct access){ .time = i * stride % count * INTERVAL });
	line_history__finish(&history);
	return history;
}

static void keeps_all_of_a_few_in_time_order(UNUSED void **state)
{
	struct line_history history = history_of(1000, 7);

	assert_int_equal(history.accesses.count, 1000);
	for (size_t i = 0; i < history.accesses.count; i++)
		assert_int_equal(history.accesses.at[i].time, i * INTERVAL);
	line_history__free(&history);
}

static void keeps_the_same_slices_of_many_in_any_order(UNUSED void **state)
{
	struct line_history ordered = history_of(NR_ACCESSES, 1);
	struct line_history mixed = history_of(NR_ACCESSES, 4096);
	const struct access *kept = ordered.accesses.at;
	size_t nr_gaps = 0;

	assert_int_equal(ordered.accesses.count, LINE_HISTORY_MOST);
	assert_int_equal(mixed.accesses.count, LINE_HISTORY_MOST);
	for (size_t i = 0; i < LINE_HISTORY_MOST; i++) {
		assert_int_equal(kept[i].time, mixed.accesses.at[i].time);
		nr_gaps += i && kept[i].time - kept[i - 1].time > INTERVAL;
	}
	assert_in_range(nr_gaps, 20, 100);
	assert_true(kept[LINE_HISTORY_MOST - 1].time - kept[0].time >
		    NR_ACCESSES * INTERVAL * 3 / 4);
	line_history__free(&ordered);
	line_history__free(&mixed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keeps_all_of_a_few_in_time_order),
		cmocka_unit_test(keeps_the_same_slices_of_many_in_any_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
