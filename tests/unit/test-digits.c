// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tests/unit/unit.h"
#include "util/base/digits.h"
#include "util/base/table.h"

static void check(u64 value, int width)
{
	char got[4 * DIGITS_ROOM], expected[4 * DIGITS_ROOM];
	char *at = digits__decimal(got, value, width, ' ');

	at = digits__decimal(at, value, width, '0');
	at = digits__hex(at, value, width, ' ');
	*digits__hex(at, value, width, '0') = '\0';
	snprintf(expected, sizeof(expected), "%*lu%0*lu%*lx%0*lx", width, value, width, value,
		 width, value, width, value);
	assert_string_equal(got, expected);
}

static void test_agrees_with_printf(UNUSED void **state)
{
	for (u64 i = 0; i < 50000; i++) {
		check(i, i % (DIGITS_MAX_WIDTH + 1));
		check(hash_word(1, i) >> i % 64, i % (DIGITS_MAX_WIDTH + 1));
	}
}

static void test_where_a_digit_is_added(UNUSED void **state)
{
	for (int width = 0; width <= DIGITS_MAX_WIDTH; width++) {
		u64 power = 1;

		for (int exponent = 0; exponent < 20; exponent++, power *= 10) {
			check(power - 1, width);
			check(power, width);
		}
		check(UINT64_MAX, width);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_agrees_with_printf),
		cmocka_unit_test(test_where_a_digit_is_added),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
