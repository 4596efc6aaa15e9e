// SPDX-License-Identifier: GPL-2.0
#include "tests/unit/unit.h"
#include "util/heap/live.h"

#define NR_ADDRESSES 9000
#define SPACING 24

static void events_decode_as_they_were_encoded(UNUSED void **state)
{
	struct log_event decoded = { 0 };
	u64 seed = 3;

	for (int i = 0; i < 5000; i++) {
		u64 shift = next_random(&seed) % 64;
		struct log_event event = { next_random(&seed) % (LOG_CALLER + 1),
					   next_random(&seed),
					   decoded.ticks + (next_random(&seed) >> shift),
					   next_random(&seed) >> shift,
					   next_random(&seed) >> shift };
		u8 bytes[LOG_LONGEST_EVENT];
		const u8 *at = bytes,
			 *end = log_event__encode(&event, decoded.ticks, decoded.address, bytes);

		assert_false(log_event__decode(&(struct log_event){ 0 }, &(const u8 *){ bytes },
					       end - 1));
		assert_true(log_event__decode(&decoded, &at, end));
		assert_ptr_equal(at, end);
		if (event.kind == LOG_FREE) {
			event.size = decoded.size;
			event.caller = 0;
		}
		assert_memory_equal(&decoded, &event, sizeof(event));
	}
}

struct model {
	u64 start;
	u64 end;
	u32 caller;
};

/* Every sampled address knows its owner, and an allocation evicts whatever it overlaps. */
static void apply_to_model(struct model *owners, const u64 *addresses,
			   const struct log_event *event)
{
	u64 start = event->address, end = start + event->size;

	for (size_t i = 0; i < NR_ADDRESSES; i++) {
		if (event->kind == LOG_FREE ? owners[i].start == start
					    : owners[i].start < end && owners[i].end > start)
			owners[i] = (struct model){ 0 };
		if (event->kind == LOG_ALLOCATE && addresses[i] >= start && addresses[i] < end)
			owners[i] = (struct model){ start, end, event->caller };
	}
}

static void the_live_set_agrees_with_a_plain_model(UNUSED void **state)
{
	static struct model owners[NR_ADDRESSES];
	static u64 addresses[NR_ADDRESSES];
	heap_objects_t kept = { 0 };
	struct live_set *set;
	u64 seed = 5;

	for (size_t i = 0; i < NR_ADDRESSES; i++)
		addresses[i] = (i + 1) * SPACING;
	set = live_set__new(addresses, NR_ADDRESSES, &kept);
	for (u32 time = 1; time <= 600; time++) {
		struct log_event event = { LOG_ALLOCATE, time, 0,
					   (1 + next_random(&seed) % NR_ADDRESSES) * SPACING - 8,
					   (1 + next_random(&seed) % (time % 8 ? 20 : 2000)) *
						   SPACING };

		if (time % 3 == 0)
			event = (struct log_event){
				.kind = LOG_FREE,
				.address = owners[next_random(&seed) % NR_ADDRESSES].start
			};
		live_set__apply(set, &event, time);
		apply_to_model(owners, addresses, &event);
		for (size_t i = time % 37; i < NR_ADDRESSES; i += 37) {
			const struct live_allocation *found = live_set__find(set, addresses[i]);

			assert_int_equal(found ? found->caller : 0, owners[i].caller);
		}
	}
	live_set__free(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_decode_as_they_were_encoded),
		cmocka_unit_test(the_live_set_agrees_with_a_plain_model),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
