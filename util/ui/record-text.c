// SPDX-License-Identifier: GPL-2.0
#include "util/ui/record-text.h"

#include <sys/mman.h>

#define POKED_BYTES_PER_LINE 16

const char *record__type_name(u32 type)
{
	static const char *const kernel[] = {
		"UNKNOWN",
		"MMAP",
		"LOST",
		"COMM",
		"EXIT",
		"THROTTLE",
		"UNTHROTTLE",
		"FORK",
		"READ",
		"SAMPLE",
		"MMAP2",
		"AUX",
		"ITRACE_START",
		"LOST_SAMPLES",
		"SWITCH",
		"SWITCH_CPU_WIDE",
		"NAMESPACES",
		"KSYMBOL",
		"BPF_EVENT",
		"CGROUP",
		"TEXT_POKE",
		"AUX_OUTPUT_HW_ID",
		"CALLCHAIN_DEFERRED",
	};
	static const char *const user[] = {
		"ATTR",		"EVENT_TYPE",	 "TRACING_DATA", "BUILD_ID",	   "FINISHED_ROUND",
		"ID_INDEX",	"AUXTRACE_INFO", "AUXTRACE",	 "AUXTRACE_ERROR", "THREAD_MAP",
		"CPU_MAP",	"STAT_CONFIG",	 "STAT",	 "STAT_ROUND",	   "EVENT_UPDATE",
		"TIME_CONV",	"FEATURE",	 "COMPRESSED",	 "FINISHED_INIT",  "COMPRESSED2",
		"BPF_METADATA",
	};
	u32 user_index = type - PERF_RECORD_USER_TYPE_START;

	if (type < ARRAY_SIZE(kernel))
		return kernel[type];
	return user_index < ARRAY_SIZE(user) ? user[user_index] : "UNKNOWN";
}

static void print_name(struct text *out, const struct record *record, const char *name)
{
	size_t start = out->length;

	text__append(out, name, strnlen(name, record__room_from(record, name)));
	text__escape_from(out, start);
}

static void describe_comm(const struct record *record, struct text *out)
{
	const struct perf_record_comm *comm = RECORD_AS(comm, record);

	text__string(out, record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
	print_name(out, record, comm->comm);
	text__printf(out, ":%d/%d", comm->pid, comm->tid);
}

static void describe_task(const struct record *record, struct text *out)
{
	const struct perf_record_fork *task = RECORD_AS(fork, record);

	text__printf(out, "(%d:%d):(%d:%d)", task->pid, task->tid, task->ppid, task->ptid);
}

/* MMAP2 begins as MMAP does. */
static void describe_range(const struct record *record, struct text *out)
{
	const struct perf_record_mmap *mmap = RECORD_AS(mmap, record);

	text__printf(out, " %d/%d: [%#lx(%#lx) @ %#lx", mmap->pid, mmap->tid, (u64)mmap->start,
		     (u64)mmap->len, (u64)mmap->pgoff);
}

static void describe_mmap(const struct record *record, struct text *out)
{
	describe_range(record, out);
	text__printf(out, "]: %c ", record->misc & PERF_RECORD_MISC_MMAP_DATA ? 'r' : 'x');
	print_name(out, record, RECORD_AS(mmap, record)->filename);
}

static void describe_mmap2(const struct record *record, struct text *out)
{
	const struct perf_record_mmap2 *mmap = RECORD_AS(mmap2, record);

	describe_range(record, out);
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		struct build_id id = build_id__from(mmap->build_id, mmap->build_id_size);

		text__printf(out, " <%s>", build_id__text(&id).hex);
	} else {
		text__printf(out, " %02x:%02x %lu %lu", mmap->maj, mmap->min, (u64)mmap->ino,
			     (u64)mmap->ino_generation);
	}
	text__printf(out, "]: %c%c%c%c ", mmap->prot & PROT_READ ? 'r' : '-',
		     mmap->prot & PROT_WRITE ? 'w' : '-', mmap->prot & PROT_EXEC ? 'x' : '-',
		     mmap->flags & MAP_SHARED ? 's' : 'p');
	print_name(out, record, mmap->filename);
}

static void describe_switch(const struct record *record, struct text *out)
{
	const struct perf_record_switch *other = RECORD_AS(switch, record);
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	text__printf(out, " %-11s", !is_out ? "IN" : preempted ? "OUT preempt" : "OUT");
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		text__printf(out, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev",
			     other->next_prev_pid, other->next_prev_tid);
}

static void describe_lost(const struct record *record, struct text *out)
{
	text__printf(out, " lost %lu", (u64)RECORD_AS(lost, record)->lost);
}

static void describe_aux(const struct record *record, struct text *out)
{
	const struct perf_record_aux *aux = RECORD_AS(aux, record);

	text__printf(out, " offset: %#lx size: %#lx flags: %#lx [", (u64)aux->aux_offset,
		     (u64)aux->aux_size, (u64)aux->flags);
	/* Truncated, overwritten, partial, collided. */
	for (int bit = 0; bit < 4; bit++)
		if (aux->flags & BIT(bit))
			text__char(out, "TOPC"[bit]);
	text__char(out, ']');
}

static void describe_trace_start(const struct record *record, struct text *out)
{
	const struct perf_record_itrace_start *start = RECORD_AS(itrace_start, record);

	text__printf(out, " pid: %u tid: %u", start->pid, start->tid);
}

static void describe_hardware_id(const struct record *record, struct text *out)
{
	text__printf(out, " hw_id: %#lx", (u64)RECORD_AS(aux_output_hw_id, record)->hw_id);
}

static void describe_namespaces(const struct record *record, struct text *out)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	const struct perf_record_namespaces *all = RECORD_AS(namespaces, record);
	size_t room = record__room_from(record, all->link_info) / sizeof(*all->link_info);
	size_t count = min_u64(all->nr_namespaces, room);

	text__printf(out, " %d/%d - nr_namespaces: %zu\n\t\t[", all->pid, all->tid, count);
	for (size_t i = 0; i < count; i++)
		text__printf(out, "%s%zu/%s: %lu/%#lx%s", i && i % 4 == 0 ? "\n\t\t " : "", i,
			     i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN",
			     (u64)all->link_info[i].dev, (u64)all->link_info[i].ino,
			     i + 1 < count ? ", " : "");
	text__char(out, ']');
}

static void describe_ksymbol(const struct record *record, struct text *out)
{
	const struct perf_record_ksymbol *symbol = RECORD_AS(ksymbol, record);

	text__printf(out, " addr %lx len %u type %u flags 0x%x name ", (u64)symbol->addr,
		     symbol->len, symbol->ksym_type, symbol->flags);
	print_name(out, record, symbol->name);
}

static void describe_bpf(const struct record *record, struct text *out)
{
	const struct perf_record_bpf_event *bpf = RECORD_AS(bpf_event, record);

	text__printf(out, " type %u, flags %u, id %u", bpf->type, bpf->flags, bpf->id);
}

static void describe_cgroup(const struct record *record, struct text *out)
{
	const struct perf_record_cgroup *cgroup = RECORD_AS(cgroup, record);

	text__printf(out, " cgroup: %lu ", (u64)cgroup->id);
	print_name(out, record, cgroup->path);
}

static void describe_poked_bytes(struct text *out, const char *age, const u8 *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i % POKED_BYTES_PER_LINE == 0)
			text__printf(out, "\n            %s bytes:", age);
		text__printf(out, " %02x", bytes[i]);
	}
}

static void describe_poke(const struct record *record, const struct timeline *timeline,
			  struct text *out)
{
	const struct perf_record_text_poke_event *poke = RECORD_AS(text_poke_event, record);
	const struct mapping *mapping =
		address_space__find(timeline__kernel(timeline), poke->addr, STEP_NEVER - 1).mapping;
	u64 address = mapping ? mapping__dso_address(mapping, poke->addr) : 0;
	const struct symbol *symbol = mapping ? dso__find_symbol(mapping->dso, address) : NULL;

	text__printf(out, " %lx ", (u64)poke->addr);
	if (symbol) {
		text__name(out, symbol__name(mapping->dso, symbol), 0);
		text__printf(out, "+0x%lx", address - symbol->start);
	}
	text__printf(out, " old len %u new len %u", poke->old_len, poke->new_len);
	if ((size_t)poke->old_len + poke->new_len > record__room_from(record, poke->bytes))
		return;
	describe_poked_bytes(out, "Old", poke->bytes, poke->old_len);
	describe_poked_bytes(out, "New", poke->bytes + poke->old_len, poke->new_len);
}

bool record__describe(const struct record *record, const struct timeline *timeline,
		      struct text *out)
{
	static void (*const describers[])(const struct record *, struct text *) = {
		[PERF_RECORD_MMAP] = describe_mmap,
		[PERF_RECORD_LOST] = describe_lost,
		[PERF_RECORD_COMM] = describe_comm,
		[PERF_RECORD_EXIT] = describe_task,
		[PERF_RECORD_FORK] = describe_task,
		[PERF_RECORD_MMAP2] = describe_mmap2,
		[PERF_RECORD_AUX] = describe_aux,
		[PERF_RECORD_ITRACE_START] = describe_trace_start,
		[PERF_RECORD_SWITCH] = describe_switch,
		[PERF_RECORD_SWITCH_CPU_WIDE] = describe_switch,
		[PERF_RECORD_NAMESPACES] = describe_namespaces,
		[PERF_RECORD_KSYMBOL] = describe_ksymbol,
		[PERF_RECORD_BPF_EVENT] = describe_bpf,
		[PERF_RECORD_CGROUP] = describe_cgroup,
		[PERF_RECORD_AUX_OUTPUT_HW_ID] = describe_hardware_id,
	};

	if (record->type == PERF_RECORD_TEXT_POKE)
		describe_poke(record, timeline, out);
	else if (record->type < ARRAY_SIZE(describers) && describers[record->type])
		describers[record->type](record, out);
	else
		return false;
	return true;
}
