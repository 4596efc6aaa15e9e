// SPDX-License-Identifier: GPL-2.0
#include "util/data/env.h"

void env__free(struct env *env)
{
	strings__free(&env->cmdline);
	strings__free(&env->properties);
	vec__free(&env->cpus);
	vec__free(&env->memory_nodes);
	vec__free(&env->build_ids);
	vec__free(&env->pmus);
	vec__free(&env->pmu_caps);
	table__free(&env->tracepoints);
	arena__free(&env->arena);
}

void *env__keep(struct env *env, const void *bytes, size_t size)
{
	return arena__string(&env->arena, bytes, size);
}

void env__add_build_id(struct env *env, const struct record *record)
{
	const u8 *start = (const u8 *)record;
	const u8 *id = start + offsetof(struct perf_record_header_build_id, data);
	const char *path = (const char *)start + sizeof(struct perf_record_header_build_id);
	bool has_size = record->misc & PERF_RECORD_MISC_BUILD_ID_SIZE;
	struct binary_id binary = {
		.path = env__keep(env, path, strnlen(path, record__room_from(record, path))),
		.id = build_id__from(id, has_size ? id[BUILD_ID_MAX_SIZE] : BUILD_ID_MAX_SIZE),
		.pid = load_u32(record + 1),
		.cpumode = record__cpumode(record),
	};

	vec__push(&env->build_ids, binary);
}

struct cpu_place env__cpu(const struct env *env, s64 cpu)
{
	return (u64)cpu < env->cpus.count ? env->cpus.at[cpu] : (struct cpu_place){ -1, -1, -1 };
}

bool memory_node__has_block(const struct memory_node *node, u64 block)
{
	struct bytes words = node->blocks;

	bytes__take(&words, block / 64 * sizeof(u64));
	return block < node->nr_blocks && bytes__u64(&words) & BIT(block % 64);
}

s32 env__memory_node(const struct env *env, u64 physical)
{
	vec__each(node, &env->memory_nodes)
		if (memory_node__has_block(node, physical / env->memory_block_size))
			return node->number;
	return -1;
}

const char *env__property(const struct env *env, const char *key)
{
	size_t length = strlen(key);

	vec__each(property, &env->properties)
		if (starts_with(*property, key) && (*property)[length] == '=')
			return *property + length + 1;
	return NULL;
}

bool env__is_timer_sampled(const struct env *env)
{
	return !strcmp(env__property(env, "sampler") ?: "", "timer");
}

const char *env__pmu_cap(const struct env *env, const char *pmu, const char *cap)
{
	vec__each(entry, &env->pmu_caps)
		if (!strcmp(entry->pmu, pmu) && !strcmp(entry->name, cap))
			return entry->value;
	return NULL;
}

const char *env__tracepoint_name(const struct env *env, u64 id)
{
	const struct tracepoint *tracepoint = table__find(&env->tracepoints, &id);

	return tracepoint ? tracepoint->name : NULL;
}

const char *env__pmu_name(const struct env *env, u32 type)
{
	vec__each(pmu, &env->pmus)
		if (pmu->type == type)
			return pmu->name;
	return NULL;
}
