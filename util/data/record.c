// SPDX-License-Identifier: GPL-2.0
#include "util/data/record.h"

/* Well above the types in use, so that a newer perf's records are skipped and garbage is not. */
#define TYPE_LIMIT 256

#define UP_TO(name, member) offsetof(struct perf_record_##name, member)
#define WHOLE(name) sizeof(struct perf_record_##name)

static const u8 least_sizes[TYPE_LIMIT] = {
	[PERF_RECORD_MMAP] = UP_TO(mmap, filename),
	[PERF_RECORD_LOST] = WHOLE(lost),
	[PERF_RECORD_COMM] = UP_TO(comm, comm),
	[PERF_RECORD_EXIT] = WHOLE(fork),
	[PERF_RECORD_THROTTLE] = WHOLE(throttle),
	[PERF_RECORD_UNTHROTTLE] = WHOLE(throttle),
	[PERF_RECORD_FORK] = WHOLE(fork),
	[PERF_RECORD_READ] = UP_TO(read, time_enabled),
	[PERF_RECORD_MMAP2] = UP_TO(mmap2, filename),
	[PERF_RECORD_AUX] = WHOLE(aux),
	[PERF_RECORD_ITRACE_START] = WHOLE(itrace_start),
	[PERF_RECORD_LOST_SAMPLES] = WHOLE(lost_samples),
	[PERF_RECORD_SWITCH_CPU_WIDE] = WHOLE(switch),
	[PERF_RECORD_NAMESPACES] = WHOLE(namespaces),
	[PERF_RECORD_KSYMBOL] = UP_TO(ksymbol, name),
	[PERF_RECORD_BPF_EVENT] = WHOLE(bpf_event),
	[PERF_RECORD_CGROUP] = UP_TO(cgroup, path),
	[PERF_RECORD_TEXT_POKE] = UP_TO(text_poke_event, bytes),
	[PERF_RECORD_HEADER_TRACING_DATA] = UP_TO(header_tracing_data, size) + sizeof(u32),
	[PERF_RECORD_HEADER_BUILD_ID] = UP_TO(header_build_id, filename),
	[PERF_RECORD_AUXTRACE_INFO] = WHOLE(auxtrace_info),
	[PERF_RECORD_AUXTRACE] = WHOLE(auxtrace),
	[PERF_RECORD_TIME_CONV] = UP_TO(time_conv, time_cycles),
	[PERF_RECORD_HEADER_FEATURE] = UP_TO(header_feature, data),
};

bool record__is_plausible(const struct record *record)
{
	if (!record->type || record->type >= TYPE_LIMIT)
		return false;
	if (record->type < PERF_RECORD_USER_TYPE_START && record->size % sizeof(u64))
		return false;
	return record->size >= max_u64(sizeof(*record), least_sizes[record->type]);
}

u64 record__extent(const struct record *record)
{
	const u8 *first_member = (const u8 *)(record + 1);

	if (record->type == PERF_RECORD_AUXTRACE)
		return record->size + min_u64(load_u64(first_member), INT64_MAX);
	if (record->type == PERF_RECORD_HEADER_TRACING_DATA)
		return record->size + (u64)load_u32(first_member);
	return record__indexed_size(record);
}
