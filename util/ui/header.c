// SPDX-License-Identifier: GPL-2.0
#include "util/ui/header.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/data/features.h"
#include "util/ui/attr-text.h"
#include "util/ui/header-sections.h"

#define NSEC_PER_USEC 1000

void section_view__end_line(struct section_view *view)
{
	text__escape_from(view->out, view->line_start);
	text__char(view->out, '\n');
	view->line_start = view->out->length;
}

void section_view__line(struct section_view *view, const char *format, ...)
{
	va_list args;
	char *line;

	va_start(args, format);
	if (vasprintf(&line, format, args) < 0)
		out_of_memory();
	va_end(args);
	text__printf(view->out, "# %s", line);
	section_view__end_line(view);
	free(line);
}

static void print_label(struct section_view *view)
{
	section_view__line(view, "%s", view->label);
}

static void print_string(struct section_view *view)
{
	struct substring string = bytes__string(&view->section);

	section_view__line(view, "%s : %.*s", view->label, SUBSTRING(string));
}

static void print_nr_cpus(struct section_view *view)
{
	u32 available = bytes__u32(&view->section);

	section_view__line(view, "nrcpus online : %u", bytes__u32(&view->section));
	section_view__line(view, "nrcpus avail : %u", available);
}

static void print_total_memory(struct section_view *view)
{
	section_view__line(view, "total memory : %lu kB", bytes__u64(&view->section));
}

static void print_cmdline(struct section_view *view)
{
	text__string(view->out, "# cmdline : ");
	vec__each(word, &view->env->cmdline) {
		for (const char *at = *word; *at; at++) {
			text__repeat(view->out, '\\', *at == '\'');
			text__char(view->out, *at);
		}
		text__char(view->out, ' ');
	}
	section_view__end_line(view);
}

static void print_events(struct section_view *view)
{
	static const struct attr_style style = { ", ", ", ", " = ", 0 };
	u32 count = bytes__count(&view->section, PERF_ATTR_SIZE_VER0);
	u32 attr_size = bytes__u32(&view->section);

	while (count--) {
		struct event_desc desc = event_desc__take(&view->section, attr_size);

		text__printf(view->out, "# event : name = %.*s, ", SUBSTRING(desc.name));
		for (const char *before = ", id = { "; desc.ids.left; before = ", ") {
			text__string(view->out, before);
			text__unsigned(view->out, bytes__u64(&desc.ids), 0);
			text__string(view->out, desc.ids.left ? "" : " }");
		}
		attr__print(view->out, &desc.attr, view->env, &style);
		section_view__end_line(view);
	}
}

static void print_pmus(struct section_view *view)
{
	const struct env *env = view->env;

	text__printf(view->out, "# pmu mappings: %s", env->pmus.count ? "" : "not available");
	vec__each(pmu, &env->pmus)
		text__printf(view->out, "%s%s = %u", pmu == env->pmus.at ? "" : ", ", pmu->name,
			     pmu->type);
	section_view__end_line(view);
}

static void print_groups(struct section_view *view)
{
	vec__each(leader, &view->events->all) {
		if ((*leader)->nr_members < 2)
			continue;
		text__printf(view->out, "# group: %s", (*leader)->group_name ?: "");
		for (u32 i = 0; i < (*leader)->nr_members; i++)
			text__printf(view->out, "%c%s", i ? ',' : '{', leader[i]->name);
		text__char(view->out, '}');
		section_view__end_line(view);
	}
}

static void print_sample_times(struct section_view *view)
{
	u64 first = view->env->first_sample_time, last = view->env->last_sample_time;

	section_view__line(view, "time of first sample : %lu.%06lu", first / NSEC_PER_SEC,
			   first % NSEC_PER_SEC / NSEC_PER_USEC);
	section_view__line(view, "time of last sample : %lu.%06lu", last / NSEC_PER_SEC,
			   last % NSEC_PER_SEC / NSEC_PER_USEC);
	section_view__line(view, "sample duration : %10.3f ms", (last - first) / 1e6);
}

static void print_clock_frequency(struct section_view *view)
{
	section_view__line(view, "clockid frequency: %lu MHz", bytes__u64(&view->section) * 1000);
}

static void print_directory_version(struct section_view *view)
{
	section_view__line(view, "directory data version : %lu", bytes__u64(&view->section));
}

static void print_compression(struct section_view *view)
{
	u32 type, level, ratio;

	bytes__u32(&view->section); /* the version */
	type = bytes__u32(&view->section);
	level = bytes__u32(&view->section);
	ratio = bytes__u32(&view->section);
	section_view__line(view, "compressed : %s, level = %d, ratio = %d",
			   type == 1 ? "Zstd" : "Unknown", level, ratio);
}

/* The PMU's name follows its capabilities, unless it is given. */
static void print_caps(struct section_view *view, struct substring pmu)
{
	u32 count = bytes__count(&view->section, 2 * sizeof(u32));
	struct text caps = { 0 };

	for (u32 i = 0; i < count; i++) {
		struct substring name = bytes__string(&view->section);
		struct substring value = bytes__string(&view->section);

		text__printf(&caps, "%s%.*s=%.*s", i ? ", " : "", SUBSTRING(name),
			     SUBSTRING(value));
	}
	if (!pmu.length)
		pmu = bytes__string(&view->section);
	section_view__line(view, "%.*s pmu capabilities: %s", SUBSTRING(pmu),
			   count ? text__cstring(&caps) : "not available");
	text__free(&caps);
}

static void print_cpu_caps(struct section_view *view)
{
	print_caps(view, (struct substring){ "cpu", strlen("cpu") });
}

static void print_pmu_caps(struct section_view *view)
{
	const char *max_precise = env__pmu_cap(view->env, "cpu", "max_precise");
	bool has_ibs = false;

	for (u32 left = bytes__count(&view->section, 2 * sizeof(u32)); left; left--)
		print_caps(view, (struct substring){ 0 });
	vec__each(pmu, &view->env->pmus)
		has_ibs |= !strcmp(pmu->name, "ibs_op");
	if (has_ibs && !strcmp(max_precise ?: "", "0"))
		section_view__line(view, "AMD systems uses ibs_op// PMU for some precise events, "
					 "e.g.: cycles:p, see the 'perf list' man page for further "
					 "details.");
}

static void print_clock_reference(struct section_view *view)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	const struct clock_reference *clock = &view->env->clock;
	const char *name = clock->clockid < ARRAY_SIZE(names) ? names[clock->clockid] : NULL;
	u64 microseconds = clock->wall_ns % NSEC_PER_SEC / NSEC_PER_USEC;
	time_t seconds = clock->wall_ns / NSEC_PER_SEC;
	struct tm local;
	char date[64];

	if (!clock->known || !localtime_r(&seconds, &local))
		return;
	name = name ?: "(not found)";
	strftime(date, sizeof(date), "%F %T", &local);
	section_view__line(view, "clockid: %s (%u)", name, clock->clockid);
	section_view__line(view, "reference time: %s.%06lu = %ld.%06lu (TOD) = %lu.%09lu (%s)",
			   date, microseconds, seconds, microseconds,
			   clock->clock_ns / NSEC_PER_SEC, clock->clock_ns % NSEC_PER_SEC, name);
}

static void print_elf_machine(struct section_view *view)
{
	section_view__line(view, "e_machine : %u", bytes__u32(&view->section));
	section_view__line(view, "  e_flags : %u", bytes__u32(&view->section));
}

static void print_line_size(struct section_view *view)
{
	section_view__line(view, "cacheline size: %u", bytes__u32(&view->section));
}

#define ROW(id, ...) [FEATURE_##id] = { .name = #id, __VA_ARGS__ }

static const struct feature_row {
	const char *name;
	section_print_fn *print;
	const char *label;
	bool only_in_full;
} rows[NR_FEATURES] = {
	ROW(TRACING_DATA),
	ROW(BUILD_ID),
	ROW(HOSTNAME, .print = print_string, .label = "hostname"),
	ROW(OSRELEASE, .print = print_string, .label = "os release"),
	ROW(VERSION, .print = print_string, .label = "perf version"),
	ROW(ARCH, .print = print_string, .label = "arch"),
	ROW(NRCPUS, .print = print_nr_cpus),
	ROW(CPUDESC, .print = print_string, .label = "cpudesc"),
	ROW(CPUID, .print = print_string, .label = "cpuid"),
	ROW(TOTAL_MEM, .print = print_total_memory),
	ROW(CMDLINE, .print = print_cmdline),
	ROW(EVENT_DESC, .print = print_events),
	ROW(CPU_TOPOLOGY, .print = print_cpu_topology, .only_in_full = true),
	ROW(NUMA_TOPOLOGY, .print = print_numa_topology, .only_in_full = true),
	ROW(BRANCH_STACK, .print = print_label, .label = "contains samples with branch stack"),
	ROW(PMU_MAPPINGS, .print = print_pmus),
	ROW(GROUP_DESC, .print = print_groups),
	ROW(AUXTRACE, .print = print_label,
	    .label = "contains AUX area data (e.g. instruction trace)"),
	ROW(STAT, .print = print_label, .label = "contains stat data"),
	ROW(CACHE, .print = print_caches, .only_in_full = true),
	ROW(SAMPLE_TIME, .print = print_sample_times),
	ROW(MEM_TOPOLOGY, .print = print_memory_topology, .only_in_full = true),
	ROW(CLOCKID, .print = print_clock_frequency),
	ROW(DIR_FORMAT, .print = print_directory_version),
	ROW(BPF_PROG_INFO, .print = print_bpf_programs),
	ROW(BPF_BTF, .print = print_btf_ids),
	ROW(COMPRESSED, .print = print_compression),
	ROW(CPU_PMU_CAPS, .print = print_cpu_caps),
	ROW(CLOCK_DATA, .print = print_clock_reference),
	ROW(HYBRID_TOPOLOGY, .print = print_hybrid_topology, .only_in_full = true),
	ROW(PMU_CAPS, .print = print_pmu_caps),
	ROW(CPU_DOMAIN_INFO, .print = print_sched_domains, .only_in_full = true),
	ROW(E_MACHINE, .print = print_elf_machine),
	ROW(CLN_SIZE, .print = print_line_size),
};

void header__print_feature(struct text *out, struct reader *reader, enum feature feature, bool full)
{
	const struct feature_row *row = &rows[feature];
	const struct env *env = reader__env(reader);
	size_t start = out->length;
	struct section_view view = {
		out, env, reader__events(reader), env->features[feature], row->label, start
	};

	if (!row->print || !view.section.at || (!view.section.left && row->print != print_label))
		return;
	if (row->only_in_full && !full)
		section_view__line(&view, "%s info available, use -I to display", row->name);
	else
		row->print(&view);
	if (view.section.failed)
		out->length = start;
}

static void print_file_header(struct text *out, const struct env *env)
{
	const struct file_section *data = &env->header.data;
	char date[64];

	text__printf(out,
		     "# ========\n"
		     "# captured on    : %s"
		     "# header version : 1\n"
		     "# data offset    : %lu\n"
		     "# data size      : %lu\n"
		     "# feat offset    : %lu\n",
		     ctime_r(&env->modified, date) ?: "\n", data->offset, data->size,
		     data->offset + data->size);
}

static void print_missing_features(struct text *out, const struct env *env)
{
	text__string(out, "# missing features: ");
	for (enum feature feature = FEATURE_TRACING_DATA; feature < NR_FEATURES; feature++)
		if (!env->features[feature].at)
			text__printf(out, "%s ", rows[feature].name);
	text__char(out, '\n');
}

void header__print(struct text *out, struct reader *reader, bool full)
{
	const char *closing = "# ========\n#\n";
	const struct env *env = reader__env(reader);

	print_file_header(out, env);
	if (env->pipe_mode)
		text__string(out, closing);
	for (enum feature feature = FEATURE_TRACING_DATA; feature < NR_FEATURES; feature++)
		header__print_feature(out, reader, feature, full);
	if (!env->pipe_mode) {
		print_missing_features(out, env);
		text__string(out, closing);
	}
}
