// SPDX-License-Identifier: GPL-2.0
/* A new vendor is one table and one hook. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/unit.h"
#include "util/record/plan.h"

static const struct mem_event toy_mem_events[NR_MEM_EVENTS] = {
	[MEM_EVENT_LOAD] = { .tag = "toy-loads",
			     .template = "$PMU/reads,slower=$LDLAT/",
			     .needs = "reads",
			     .default_ldlat = 5 },
	[MEM_EVENT_STORE] = { .tag = "toy-stores", .template = "$PMU/config=2/" },
};

static void toy__init_pmu(struct pmu *pmu)
{
	if (!strcmp(pmu->name, "toy"))
		pmu->mem_events = toy_mem_events;
}

static const struct arch_hooks toy_hooks = { .init_pmu = toy__init_pmu };

/* A folder has no contents. */
static const char *const tree[][2] = {
	{ "devices" },
	{ "devices/system" },
	{ "devices/system/cpu" },
	{ "devices/system/cpu/online", "0-3" },
	{ "bus" },
	{ "bus/event_source" },
	{ PMU_FOLDER },
	{ PMU_FOLDER "/toy" },
	{ PMU_FOLDER "/toy/type", "42" },
	{ PMU_FOLDER "/toy/format" },
	{ PMU_FOLDER "/toy/format/slower", "config1:0-1,8-11" },
	{ PMU_FOLDER "/toy/events" },
	{ PMU_FOLDER "/toy/events/reads", "config=1" },
};
static char root[] = "/tmp/memperf-toy-XXXXXX";

static int make_host(void **state)
{
	struct error err;
	struct host *host;

	assert_int_equal(chdir(mkdtemp(root) ?: ""), 0);
	for (size_t i = 0; i < ARRAY_SIZE(tree); i++) {
		FILE *file = tree[i][1] ? fopen(tree[i][0], "w") : NULL;

		if (file) {
			fputs(tree[i][1], file);
			fclose(file);
		} else {
			assert_int_equal(mkdir(tree[i][0], 0700), 0);
		}
	}
	setenv("SYSFS_PATH", root, 1);
	*state = host = host__new(&err);
	host->has_perfmon = true;
	host->hooks = &toy_hooks;
	vec__each(pmu, &host->pmus)
		perf_pmu__arch_init(*pmu);
	return 0;
}

static int remove_host(void **state)
{
	host__free(*state);
	for (size_t i = ARRAY_SIZE(tree); i--;)
		remove(tree[i][0]);
	return remove(root);
}

static void test_a_toy_vendor_is_planned(void **state)
{
	struct record_options options = record_options__defaults(RECORD_MEMORY);
	struct text text = { 0 };
	struct error err;
	struct plan plan;

	options.command = (char *[]){ "true", NULL };
	options.period = 100;
	assert_int_equal(plan__make(&plan, *state, &options, &err), 0);
	plan__print(&plan, &text);
	assert_string_equal(text__cstring(&text),
			    "name=toy/reads,slower=5/ type=42 config=0x1 config1=0x101 config2=0x0 "
			    "config3=0x0 precise_ip=0 period=100 freq=0 leader=- cpus=0,1,2,3\n"
			    "name=toy/config=2/ type=42 config=0x2 config1=0x0 config2=0x0 "
			    "config3=0x0 precise_ip=0 period=100 freq=0 leader=- cpus=0,1,2,3\n");
	text__free(&text);
	plan__free(&plan);
}

static void test_any_event_text_gives_events_or_a_message(void **state)
{
	static const char *const pieces[] = { "toy",	"/",  "/",    ",",	"{",	 "}",
					      ":",	"=",  "u",    "P",	"reads", "cs",
					      "r1",	"7",  " ",    "*",	"'",	 "?",
					      "slower", "..", "name", "cycles", "config" };
	u64 seed = 1, accepted = 0;

	for (int round = 0; round < 20000; round++) {
		event_specs_t events = { 0 };
		struct error err = { 0 };
		struct text text = { 0 };

		for (u64 left = next_random(&seed) % 8; left; left--)
			text__string(&text, pieces[next_random(&seed) % ARRAY_SIZE(pieces)]);
		if (event_specs__parse(&events, *state, text__cstring(&text), &err)) {
			assert_true(*err.message);
		} else {
			assert_true(events.count);
			accepted++;
		}
		event_specs__free(&events);
		text__free(&text);
	}
	assert_true(accepted > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_toy_vendor_is_planned),
		cmocka_unit_test(test_any_event_text_gives_events_or_a_message),
	};

	return cmocka_run_group_tests(tests, make_host, remove_host);
}
