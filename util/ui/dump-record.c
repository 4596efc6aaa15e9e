// SPDX-License-Identifier: GPL-2.0
#include "util/ui/dump-record.h"

#include "util/ui/record-text.h"

#define BYTES_PER_LINE 16

static void print_hex_line(const u8 *bytes, size_t count, size_t offset, struct text *out)
{
	size_t length = 4 * BYTES_PER_LINE + 2;
	char *hex, *characters;

	text__string(out, ".  ");
	text__hex_zeros(out, offset, 4);
	text__string(out, ": ");
	hex = memset(text__room(out, length), ' ', length);
	characters = hex + length - BYTES_PER_LINE;
	for (size_t i = 0; i < count; i++) {
		hex[3 * i + 1] = "0123456789abcdef"[bytes[i] >> 4];
		hex[3 * i + 2] = "0123456789abcdef"[bytes[i] & 0xf];
		characters[i] = bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.';
	}
	out->length += length;
	text__char(out, '\n');
}

void dump__hex(struct text *out, u64 value)
{
	if (value)
		text__string(out, "0x");
	text__hex(out, value, 0);
}

static void print_bytes(const struct dumped_record *dumped, const struct dump_input *input,
			struct text *out)
{
	const struct record *record = dumped->record;

	text__char(out, '\n');
	dump__hex(out, dumped->position);
	text__char(out, '@');
	text__name(out, input->recording->env->pipe_mode ? "pipe" : input->recording->path, 0);
	text__string(out, " [0x");
	text__hex(out, record->size, 0);
	text__string(out, "]: event: ");
	text__unsigned(out, record->type, 0);
	text__string(out, "\n.\n. ... raw event: size ");
	text__unsigned(out, record->size, 0);
	text__string(out, " bytes\n");
	for (size_t offset = 0; offset < record->size; offset += BYTES_PER_LINE)
		print_hex_line((const u8 *)record + offset,
			       min_u64(BYTES_PER_LINE, record->size - offset), offset, out);
	text__char(out, '\n');
}

static u32 cpu_of(const struct record *record, const struct event_list *events)
{
	const struct event *event;
	u64 word;

	if (record->type >= PERF_RECORD_USER_TYPE_START)
		return 0;
	if (record->type != PERF_RECORD_SAMPLE)
		return event_list__sample_id(events, record).cpu;
	event = event_list__of_record(events, record);
	if (!event || !event->layout.field[SAMPLE_CPU])
		return -1;
	word = sample__field(record, &event->layout, SAMPLE_CPU);
	return load_u32(&word);
}

static void print_heading(const struct dumped_record *dumped, const struct dump_input *input,
			  struct text *out)
{
	const struct event_list *events = input->recording->events;
	const struct record *record = dumped->record;
	bool has_trailers = !dumped->precedes_events && events->all.at[0]->attr.sample_id_all;
	bool is_placed = has_trailers || record->type == PERF_RECORD_SAMPLE;
	u64 shown = is_placed ? input->sample_type : 0;

	if (!is_placed)
		text__string(out, "-1 -1 ");
	if (shown & PERF_SAMPLE_CPU) {
		text__unsigned(out, cpu_of(record, events), 0);
		text__char(out, ' ');
	}
	if (shown & PERF_SAMPLE_TIME) {
		text__unsigned(out, dumped->time, 0);
		text__char(out, ' ');
	}
	dump__hex(out, dumped->position);
	text__string(out, " [0x");
	text__hex(out, record->size, 0);
	text__string(out, "]: PERF_RECORD_");
	text__string(out, record__type_name(record->type));
}

static void describe_read(const struct record *record, const struct event *event, struct text *out)
{
	static const struct {
		u64 format;
		const char *label;
	} optional[] = {
		{ PERF_FORMAT_TOTAL_TIME_ENABLED, "time enabled" },
		{ PERF_FORMAT_TOTAL_TIME_RUNNING, "time running" },
		{ PERF_FORMAT_ID, "id" },
		{ PERF_FORMAT_LOST, "lost" },
	};
	struct bytes body = record__body(record);
	s32 pid = bytes__u32(&body), tid = bytes__u32(&body);

	text__printf(out, ": %d %d ", pid, tid);
	text__name(out, event ? event->name : "unknown", 0);
	text__printf(out, " %lu", bytes__u64(&body));
	for (size_t i = 0; event && i < ARRAY_SIZE(optional); i++)
		if (event->attr.read_format & optional[i].format)
			text__printf(out, "\n... %-12s : %lu", optional[i].label,
				     bytes__u64(&body));
}

static void describe_kernel_record(const struct record *record, const struct recording *recording,
				   struct text *out)
{
	if (record->type == PERF_RECORD_LOST)
		text__printf(out, ": id:%lu: lost:%lu", (u64)RECORD_AS(lost, record)->id,
			     (u64)RECORD_AS(lost, record)->lost);
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		text__printf(out, ": id:%lu: lost samples :%lu%s",
			     event_list__sample_id(recording->events, record).id,
			     (u64)RECORD_AS(lost_samples, record)->lost,
			     record->misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF ? " (BPF)" : "");
	else if (record->type == PERF_RECORD_READ)
		describe_read(record, event_list__of_record(recording->events, record), out);
	else if (!record__describe(record, recording->timeline, out))
		text__string(out, ": unhandled!");
	text__char(out, '\n');
}

void dumped_record__print(const struct dumped_record *dumped, const struct dump_input *input,
			  struct text *out)
{
	print_bytes(dumped, input, out);
	print_heading(dumped, input, out);
	if (dumped->record->type == PERF_RECORD_SAMPLE)
		dumped_sample__describe(dumped, input, out);
	else if (dumped->record->type >= PERF_RECORD_USER_TYPE_START)
		dumped_user_record__describe(dumped, input, out);
	else
		describe_kernel_record(dumped->record, input->recording, out);
}
