// SPDX-License-Identifier: GPL-2.0
#include "util/data/event-names.h"

#include <linux/hw_breakpoint.h>
#include <strings.h>

#include "util/base/memory.h"
#include "util/base/text.h"

#define MAX_SPELLINGS 5

/* The first is the one that is shown. */
typedef const char *const spellings_t[MAX_SPELLINGS];

static spellings_t hardware_events[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { "cycles", "cpu-cycles" },
	[PERF_COUNT_HW_INSTRUCTIONS] = { "instructions" },
	[PERF_COUNT_HW_CACHE_REFERENCES] = { "cache-references" },
	[PERF_COUNT_HW_CACHE_MISSES] = { "cache-misses" },
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { "branches", "branch-instructions" },
	[PERF_COUNT_HW_BRANCH_MISSES] = { "branch-misses" },
	[PERF_COUNT_HW_BUS_CYCLES] = { "bus-cycles" },
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { "stalled-cycles-frontend",
						    "idle-cycles-frontend" },
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { "stalled-cycles-backend",
						   "idle-cycles-backend" },
	[PERF_COUNT_HW_REF_CPU_CYCLES] = { "ref-cycles" },
};

static spellings_t software_events[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = { "cpu-clock" },
	[PERF_COUNT_SW_TASK_CLOCK] = { "task-clock" },
	[PERF_COUNT_SW_PAGE_FAULTS] = { "page-faults", "faults" },
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = { "context-switches", "cs" },
	[PERF_COUNT_SW_CPU_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = { "minor-faults" },
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = { "major-faults" },
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = { "alignment-faults" },
	[PERF_COUNT_SW_EMULATION_FAULTS] = { "emulation-faults" },
	[PERF_COUNT_SW_DUMMY] = { "dummy" },
	[PERF_COUNT_SW_BPF_OUTPUT] = { "bpf-output" },
	[PERF_COUNT_SW_CGROUP_SWITCHES] = { "cgroup-switches" },
};

static spellings_t caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

/* The second is the plural. */
static spellings_t cache_ops[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static spellings_t cache_results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

static bool cache_has_op(u64 cache, u64 op)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return op == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || op != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Takes the longest spelling that is a whole word or words of `*name`. Returns its row, or -1. */
static int take_word(const char **name, spellings_t *table, size_t nr_rows)
{
	size_t longest = 0;
	int found = -1;

	for (size_t row = 0; row < nr_rows; row++) {
		for (size_t i = 0; i < MAX_SPELLINGS && table[row][i]; i++) {
			size_t length = strlen(table[row][i]);

			if (length > longest && !strncasecmp(*name, table[row][i], length) &&
			    (!(*name)[length] || ((*name)[length] == '-' && (*name)[length + 1]))) {
				longest = length;
				found = row;
			}
		}
	}
	*name += longest + (longest && (*name)[longest]);
	return found;
}

#define TAKE_WORD(name, table) take_word(name, table, ARRAY_SIZE(table))

static bool parse_cache_event(const char *name, u64 *config)
{
	int cache = TAKE_WORD(&name, caches);
	int op = TAKE_WORD(&name, cache_ops);
	int result = TAKE_WORD(&name, cache_results);

	if (op < 0)
		op = TAKE_WORD(&name, cache_ops);
	op = op < 0 ? PERF_COUNT_HW_CACHE_OP_READ : op;
	result = result < 0 ? PERF_COUNT_HW_CACHE_RESULT_ACCESS : result;
	*config = cache | op << 8 | result << 16;
	return cache >= 0 && !*name && cache_has_op(cache, op);
}

static bool parse_whole(const char *name, spellings_t *table, size_t nr_rows, u64 *config)
{
	int row = take_word(&name, table, nr_rows);

	*config = row;
	return row >= 0 && !*name;
}

bool generic_event__parse(const char *name, u32 *type, u64 *config)
{
	u64 found;

	if (parse_whole(name, hardware_events, ARRAY_SIZE(hardware_events), &found))
		*type = PERF_TYPE_HARDWARE;
	else if (parse_whole(name, software_events, ARRAY_SIZE(software_events), &found))
		*type = PERF_TYPE_SOFTWARE;
	else if (parse_cache_event(name, &found))
		*type = PERF_TYPE_HW_CACHE;
	else
		return false;
	*config = found;
	return true;
}

static void append_cache_name(struct text *name, u64 config)
{
	u8 cache = config, op = config >> 8, result = config >> 16;

	if (cache >= ARRAY_SIZE(caches))
		text__string(name, "unknown-ext-hardware-cache-type");
	else if (op >= ARRAY_SIZE(cache_ops))
		text__string(name, "unknown-ext-hardware-cache-op");
	else if (result >= ARRAY_SIZE(cache_results))
		text__string(name, "unknown-ext-hardware-cache-result");
	else if (!cache_has_op(cache, op))
		text__string(name, "invalid-cache");
	else if (result)
		text__printf(name, "%s-%s-%s", *caches[cache], *cache_ops[op],
			     *cache_results[result]);
	else
		text__printf(name, "%s-%s", *caches[cache], cache_ops[op][1]);
}

static void append_modifiers(struct text *name, const struct perf_event_attr *attr)
{
	bool excludes_level = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	struct text letters = { 0 };

	text__repeat(&letters, 'k', excludes_level && !attr->exclude_kernel);
	text__repeat(&letters, 'u', excludes_level && !attr->exclude_user);
	text__repeat(&letters, 'h', excludes_level && !attr->exclude_hv);
	text__repeat(&letters, 'p', attr->precise_ip);
	if (attr->exclude_host != attr->exclude_guest) {
		text__repeat(&letters, 'H', !attr->exclude_host);
		text__repeat(&letters, 'G', !attr->exclude_guest);
	}
	if (letters.length)
		text__printf(name, ":%s", text__cstring(&letters));
	text__free(&letters);
}

/* On a hybrid machine the high half of the config is the type of the core PMU. */
static void append_hardware_name(struct text *name, u64 config, const struct env *env)
{
	u32 event = config, pmu_type = config >> PERF_PMU_TYPE_SHIFT;
	const char *pmu = pmu_type ? env__pmu_name(env, pmu_type) : NULL;
	const char *plain =
		event < ARRAY_SIZE(hardware_events) ? *hardware_events[event] : "unknown-hardware";

	if (pmu_type)
		text__printf(name, "%s/%s/", pmu ?: "cpu", plain);
	else
		text__string(name, plain);
}

char *attr__default_name(const struct perf_event_attr *attr, const struct env *env)
{
	struct text name = { 0 };
	u64 config = attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		append_hardware_name(&name, config, env);
		break;
	case PERF_TYPE_SOFTWARE:
		text__string(&name, config <= PERF_COUNT_SW_DUMMY ? *software_events[config]
								  : "unknown-software");
		break;
	case PERF_TYPE_HW_CACHE:
		append_cache_name(&name, config);
		break;
	case PERF_TYPE_RAW:
		text__printf(&name, "raw 0x%lx", config);
		break;
	case PERF_TYPE_BREAKPOINT:
		text__printf(&name, "mem:0x%lx:", (u64)attr->bp_addr);
		text__repeat(&name, 'r', !!(attr->bp_type & HW_BREAKPOINT_R));
		text__repeat(&name, 'w', !!(attr->bp_type & HW_BREAKPOINT_W));
		text__repeat(&name, 'x', !!(attr->bp_type & HW_BREAKPOINT_X));
		break;
	case PERF_TYPE_TRACEPOINT:
		if (env__tracepoint_name(env, config))
			return must_strdup(env__tracepoint_name(env, config));
		return must_asprintf("unknown tracepoint id=%#lx", config);
	default:
		return must_asprintf("unknown event PMU=%d config=%#lx", attr->type, config);
	}
	append_modifiers(&name, attr);
	return (char *)text__cstring(&name);
}
