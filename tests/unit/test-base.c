// SPDX-License-Identifier: GPL-2.0
#include <stdatomic.h>
#include <stdio.h>

#include "tests/unit/unit.h"
#include "util/base/names.h"
#include "util/base/pool.h"
#include "util/base/ranges.h"
#include "util/base/sort.h"
#include "util/base/text.h"
#include "util/base/words.h"

static u64 random_magnitude(u64 *seed)
{
	u64 shift = next_random(seed) % 64;

	return next_random(seed) >> shift;
}

static void numbers_print_as_printf_does(UNUSED void **state)
{
	struct text got = { 0 }, expected = { 0 };
	u64 seed = 1;

	for (int i = 0; i < 20000; i++) {
		u64 value = i < 2 ? 0 : random_magnitude(&seed);
		s64 signed_value = i % 2 ? value : -value;
		int width = (int)(next_random(&seed) % 81) - 40;

		got.length = expected.length = 0;
		text__unsigned(&got, value, width);
		text__signed(&got, signed_value, width);
		text__hex(&got, value, width);
		text__unsigned_zeros(&got, value, abs(width));
		text__hex_zeros(&got, value, abs(width));
		text__printf(&expected, "%*lu%*ld%*lx%0*lu%0*lx", width, value, width, signed_value,
			     width, value, abs(width), value, abs(width), value);
		assert_string_equal(text__cstring(&got), text__cstring(&expected));
	}
	text__free(&got);
	text__free(&expected);
}

static void names_lose_their_control_characters(UNUSED void **state)
{
	struct text text = { 0 };

	text__name(&text, "a\x1b[2J\n\xc2\x9b\xc3\xa9", 24);
	assert_string_equal(text__cstring(&text), "    a\\x1b[2J\\n\\xc2\\x9b\xc3\xa9");
	text__free(&text);
}

static void equal_names_share_one_copy(UNUSED void **state)
{
	struct names names = { 0 };
	const char *first = names__intern(&names, "name 7 and more", 6);

	for (int i = 0; i < 1000; i++) {
		char name[16];
		const char *copy;

		snprintf(name, sizeof(name), "name %d", i);
		copy = names__intern(&names, name, sizeof(name));
		assert_string_equal(copy, name);
		assert_int_equal(copy == first, i == 7);
	}
	names__free(&names);
}

static void sorting_is_ascending_and_stable(UNUSED void **state)
{
	static struct keyed items[3000];
	u64 seed = 2;

	for (size_t count = 0; count <= ARRAY_SIZE(items); count += 1 + count / 2) {
		for (size_t i = 0; i < count; i++)
			items[i] = (struct keyed){ random_magnitude(&seed), i };
		sort_keyed(items, count);
		for (size_t i = 1; i < count; i++)
			assert_true(items[i - 1].key < items[i].key ||
				    (items[i - 1].key == items[i].key &&
				     items[i - 1].value < items[i].value));
	}
}

static void add_task_number(void *context, size_t task, UNUSED unsigned int worker)
{
	*(atomic_ulong *)context += task + 1;
}

static void the_pool_runs_each_task_once(UNUSED void **state)
{
	struct pool *pool = pool__new(5);

	for (size_t count = 0; count < 200; count++) {
		atomic_ulong sum = 0;

		pool__run(pool, count, add_task_number, &sum);
		assert_int_equal(sum, count * (count + 1) / 2);
	}
	pool__free(pool);
}

static void ranges_tolerate_stray_spaces(UNUSED void **state)
{
	ranges_t ranges = { 0 };
	struct error err;

	assert_int_equal(ranges__parse(&ranges, " 0 - 3,,8\r\n", &err), 0);
	assert_true(ranges__contain(&ranges, 3) && ranges__contain(&ranges, 8));
	assert_false(ranges__contain(&ranges, 4));
	assert_int_equal(ranges__parse(&ranges, "3-1", &err), -1);
	assert_string_equal(err.message, "'3-1' is not a list of numbers such as 0-3,8");
	vec__free(&ranges);
}

static void only_a_near_word_is_suggested(UNUSED void **state)
{
	struct suggestion suggestion = { .typed = "reprot" };

	suggestion__consider(&suggestion, "evlist");
	assert_null(suggestion.best);
	suggestion__consider(&suggestion, "record");
	suggestion__consider(&suggestion, "report");
	assert_string_equal(suggestion.best, "report");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_print_as_printf_does),
		cmocka_unit_test(names_lose_their_control_characters),
		cmocka_unit_test(equal_names_share_one_copy),
		cmocka_unit_test(sorting_is_ascending_and_stable),
		cmocka_unit_test(the_pool_runs_each_task_once),
		cmocka_unit_test(ranges_tolerate_stray_spaces),
		cmocka_unit_test(only_a_near_word_is_suggested),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
