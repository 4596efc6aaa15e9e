// SPDX-License-Identifier: GPL-2.0
#include "util/machine/parallelism.h"

void parallelism__add(struct parallelism *parallelism, const struct record *record, u64 time)
{
	bool is_switch =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	bool arrives = is_switch && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT);

	/* A thread that exits has no record of its last switch. */
	if (is_switch || record->type == PERF_RECORD_EXIT)
		vec__push(&parallelism->waiting, (struct keyed){ time, arrives ? 1 : -1 });
}

void parallelism__advance(struct parallelism *parallelism, u64 time)
{
	struct keyed level = { 0 };
	size_t nr_left = 0;

	if (parallelism->levels.count)
		level = vec__last(&parallelism->levels);
	sort_keyed(parallelism->waiting.at, parallelism->waiting.count);
	vec__each(change, &parallelism->waiting) {
		if (change->key > time) {
			parallelism->waiting.at[nr_left++] = *change;
			continue;
		}
		level = (struct keyed){ max_u64(level.key, change->key),
					level.value + change->value };
		vec__push(&parallelism->levels, level);
	}
	parallelism->waiting.count = nr_left;
	if (!nr_left)
		vec__free(&parallelism->waiting);
}

struct parallelism_level parallelism__at(const struct parallelism *parallelism, u64 time)
{
	/* The first thread has no record of its first switch. */
	struct parallelism_level level = { .threads = 1, .last_time = UINT64_MAX };
	size_t count = vec__count_up_to(&parallelism->levels, time);

	if (count < parallelism->levels.count)
		level.last_time = parallelism->levels.at[count].key - 1;
	if (count) {
		level.first_time = parallelism->levels.at[count - 1].key;
		level.threads += (s64)parallelism->levels.at[count - 1].value;
	}
	return level;
}

void parallelism__free(struct parallelism *parallelism)
{
	vec__free(&parallelism->waiting);
	vec__free(&parallelism->levels);
}
