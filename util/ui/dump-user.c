// SPDX-License-Identifier: GPL-2.0
/* The words in `report -D` for the records that perf itself writes. */
#include "util/arm-spe/dump.h"
#include "util/base/ranges.h"
#include "util/ui/attr-text.h"
#include "util/ui/dump-record.h"
#include "util/ui/header.h"

#define UNHANDLED ": unhandled!\n"

/* `body` is what follows the record's header. */
struct view {
	const struct dumped_record *dumped;
	const struct dump_input *input;
	struct bytes body;
	struct text *out;
};

static void print_string(struct view *view, size_t room)
{
	const char *string = (const char *)bytes__take(&view->body, room);
	size_t start = view->out->length;

	text__append(view->out, string, string ? strnlen(string, room) : 0);
	text__escape_from(view->out, start);
}

static void describe_time_conv(struct view *view)
{
	struct bytes *body = &view->body;
	const u8 *capabilities;
	u64 cycles, mask;

	text__printf(view->out, "\n... Time Shift      %lu\n", bytes__u64(body));
	text__printf(view->out, "... Time Multiplier %lu\n", bytes__u64(body));
	text__printf(view->out, "... Time Zero       %lu\n", bytes__u64(body));
	cycles = bytes__u64(body);
	mask = bytes__u64(body);
	capabilities = bytes__take(body, 2);
	if (capabilities)
		text__printf(view->out,
			     "... Time Cycles     %lu\n... Time Mask       %#lx\n"
			     "... Cap Time Zero   %d\n... Cap Time Short  %d\n",
			     cycles, mask, capabilities[0], capabilities[1]);
	text__string(view->out, UNHANDLED);
}

static void describe_id_index(struct view *view)
{
	static const char *const labels[] = { " ... id", "  idx", "  cpu", "  tid" };
	size_t entry_size = ARRAY_SIZE(labels) * sizeof(u64);
	u64 count = bytes__u64(&view->body);
	struct bytes entries = bytes__split(&view->body, min_u64(count, UINT16_MAX) * entry_size);
	bool has_guests = view->body.left;

	text__printf(view->out, " nr: %lu\n", count);
	while (entries.left) {
		for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
			text__printf(view->out, "%s: %ld", labels[i], bytes__u64(&entries));
		if (has_guests) {
			text__printf(view->out, "  machine_pid: %ld", bytes__u64(&view->body));
			text__printf(view->out, "  vcpu: %lu", bytes__u64(&view->body));
		}
		text__char(view->out, '\n');
	}
}

static void describe_thread_map(struct view *view)
{
	u64 count = bytes__u64(&view->body);

	text__printf(view->out, " nr: %lu thread%s: ", count, count > 1 ? "s" : "");
	for (u64 i = 0; i < count && view->body.left; i++) {
		text__printf(view->out, "%s%d", i ? ", " : "", (s32)bytes__u64(&view->body));
		bytes__take(&view->body, sizeof(((struct perf_record_thread_map_entry *)0)->comm));
	}
	text__string(view->out, "\n" UNHANDLED);
}

static void add_cpus(ranges_t *cpus, s64 first, s64 last)
{
	if (cpus->count && vec__last(cpus).last + 1 == (u64)first && first)
		vec__last(cpus).last = last;
	else
		vec__push(cpus, (struct range){ first, last });
}

static void read_cpu_mask(struct bytes *body, ranges_t *cpus)
{
	u16 count = bytes__u16(body), word_size = bytes__u16(body);
	int bits = word_size == sizeof(u32) ? 32 : 64;

	bytes__take(body, bits == 64 ? sizeof(u32) : 0);
	for (s64 i = 0; i < count; i++)
		for (u64 word = bits == 64 ? bytes__u64(body) : bytes__u32(body); word;
		     word &= word - 1)
			add_cpus(cpus, i * bits + __builtin_ctzl(word),
				 i * bits + __builtin_ctzl(word));
}

static void read_cpu_map(struct bytes *body, ranges_t *cpus)
{
	u16 type = bytes__u16(body);

	if (type == PERF_CPU_MAP__MASK) {
		read_cpu_mask(body, cpus);
	} else if (type == PERF_CPU_MAP__RANGE_CPUS) {
		const u8 *has_any = bytes__take(body, 2);
		u16 first = bytes__u16(body), last = bytes__u16(body);

		if (has_any && *has_any)
			add_cpus(cpus, -1, -1);
		add_cpus(cpus, first, last);
	} else {
		for (u16 count = bytes__u16(body); count && body->left; count--) {
			s16 cpu = bytes__u16(body);

			add_cpus(cpus, cpu, cpu);
		}
	}
}

static void print_cpus(struct view *view)
{
	ranges_t cpus = { 0 };

	read_cpu_map(&view->body, &cpus);
	vec__each(range, &cpus) {
		text__printf(view->out, "%s%ld", range > cpus.at ? "," : "", range->first);
		if (range->last != range->first)
			text__printf(view->out, "-%ld", range->last);
	}
	text__char(view->out, '\n');
	vec__free(&cpus);
}

static void describe_cpu_map(struct view *view)
{
	text__string(view->out, ": ");
	print_cpus(view);
	text__string(view->out, UNHANDLED);
}

static void describe_event_update(struct view *view)
{
	u64 type = bytes__u64(&view->body);
	double scale;

	text__printf(view->out, "\n... id:    %lu\n... ", bytes__u64(&view->body));
	if (type == PERF_EVENT_UPDATE__CPUS) {
		print_cpus(view);
	} else if (type == PERF_EVENT_UPDATE__SCALE) {
		memcpy(&scale, &(u64){ bytes__u64(&view->body) }, sizeof(scale));
		text__printf(view->out, "scale: %f\n", scale);
	} else if (type == PERF_EVENT_UPDATE__NAME || type == PERF_EVENT_UPDATE__UNIT) {
		text__string(view->out, type == PERF_EVENT_UPDATE__NAME ? "name:  " : "unit:  ");
		print_string(view, view->body.left);
		text__char(view->out, '\n');
	} else {
		text__string(view->out, "unknown type\n");
	}
}

static void describe_attr(struct view *view)
{
	static const struct attr_style style = { ", ", ", ", " = ", 0 };
	struct perf_event_attr attr = { 0 };

	memcpy(&attr, view->body.at, min_u64(view->body.left, PERF_ATTR_SIZE_VER0));
	memcpy(&attr, view->body.at, min_u64(view->body.left, min_u64(attr.size, sizeof(attr))));
	attr__print(view->out, &attr, view->input->recording->env, &style);
}

static void describe_feature(struct view *view)
{
	u64 feature = bytes__u64(&view->body);
	size_t start = view->out->length;

	text__string(view->out, ", ");
	if (feature < NR_FEATURES)
		header__print_feature(view->out, view->input->reader, feature, true);
	if (view->out->length == start + strlen(", "))
		view->out->length = start;
}

static void describe_trace_info(struct view *view)
{
	const struct env *env = view->input->recording->env;
	u32 type = bytes__u32(&view->body);

	text__printf(view->out, " type: %u\n", type);
	if (view->input->spe && view->dumped->record->size == env->auxtrace_info->size &&
	    !memcmp(view->dumped->record, env->auxtrace_info, env->auxtrace_info->size))
		spe_metadata__dump(env->auxtrace_info, view->out);
}

static void describe_trace(struct view *view)
{
	const struct record *record = view->dumped->record;
	size_t size = view->dumped->extent - record->size;
	const struct perf_record_auxtrace *trace = RECORD_AS(auxtrace, record);
	struct spe_cpu cpu;

	text__printf(view->out, " size: %#lx  offset: %#lx  ref: %#lx  idx: %u  tid: %d  cpu: %d\n",
		     (u64)trace->size, (u64)trace->offset, (u64)trace->reference, trace->idx,
		     trace->tid, trace->cpu);
	if (!view->input->spe)
		return;
	cpu = spe_metadata__cpu(view->input->spe, trace->cpu);
	spe_dump__heading(size, view->out);
	for (size_t at = 0; at < size;)
		at = spe_dump__packet((const u8 *)record + record->size, size, at, trace->offset,
				      &cpu, view->out);
}

static void describe_nothing(struct view *view)
{
	text__char(view->out, '\n');
}

void dumped_user_record__describe(const struct dumped_record *dumped,
				  const struct dump_input *input, struct text *out)
{
	static void (*const describers[])(struct view *) = {
		[PERF_RECORD_HEADER_ATTR] = describe_attr,
		[PERF_RECORD_FINISHED_ROUND] = describe_nothing,
		[PERF_RECORD_ID_INDEX] = describe_id_index,
		[PERF_RECORD_AUXTRACE_INFO] = describe_trace_info,
		[PERF_RECORD_AUXTRACE] = describe_trace,
		[PERF_RECORD_THREAD_MAP] = describe_thread_map,
		[PERF_RECORD_CPU_MAP] = describe_cpu_map,
		[PERF_RECORD_EVENT_UPDATE] = describe_event_update,
		[PERF_RECORD_TIME_CONV] = describe_time_conv,
		[PERF_RECORD_HEADER_FEATURE] = describe_feature,
	};
	const struct record *record = dumped->record;
	struct view view = { dumped, input, record__body(record), out };

	if (record->type < ARRAY_SIZE(describers) && describers[record->type])
		describers[record->type](&view);
	else
		text__string(out, UNHANDLED);
}
