// SPDX-License-Identifier: GPL-2.0
#include "tests/unit/unit.h"
#include "util/machine/address-space.h"

#define NR_MAPPINGS 700
#define NR_ADDRESSES 300

static struct mapping mappings[NR_MAPPINGS];

static const struct mapping *latest_covering(u64 address, step_t step)
{
	for (size_t i = min_u64(step, NR_MAPPINGS); i--;)
		if (address >= mappings[i].start && address < mappings[i].end)
			return &mappings[i];
	return NULL;
}

static void check_region(const struct address_space *space, u64 address, step_t step, step_t born)
{
	struct region region = address_space__find(space, address, step);

	assert_ptr_equal(region.mapping, latest_covering(address, step));
	assert_in_range(address, region.first, region.last);
	assert_in_range(step, region.since, region.until - 1);
	/* A cached answer is used up to its corners. */
	assert_ptr_equal(region.mapping,
			 latest_covering(region.first, max_u64(region.since, born)));
	assert_ptr_equal(region.mapping, latest_covering(region.last, region.until - 1));
}

static void answers_are_those_of_a_search_through_every_mapping(UNUSED void **state)
{
	for (u64 round = 1; round <= 8; round++) {
		struct address_space *parent = address_space__new(NULL), *child = NULL;
		u64 seed = round * 7919;
		step_t fork = next_random(&seed) % NR_MAPPINGS;

		for (size_t i = 0; i < NR_MAPPINGS; i++) {
			u64 start = next_random(&seed) % (NR_ADDRESSES * round);

			mappings[i] = (struct mapping){ .start = start,
							.end = start + 1 + next_random(&seed) % 12,
							.since = i + 1 };
			if (i == fork)
				child = address_space__new(parent);
			address_space__add(child ?: parent, &mappings[i]);
		}
		/* What the parent maps after the fork is not the child's. */
		address_space__add(parent,
				   &(struct mapping){ .end = UINT64_MAX, .since = fork + 1 });
		for (int i = 0; i < 3000; i++)
			check_region(child, next_random(&seed) % (NR_ADDRESSES * round),
				     fork + next_random(&seed) % (NR_MAPPINGS - fork + 1), fork);
		address_space__free(child);
		address_space__free(parent);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(answers_are_those_of_a_search_through_every_mapping),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
