// SPDX-License-Identifier: GPL-2.0
/*
 * The fields of a sample's line, in perf's order and widths. This is the hot path of `script`:
 * whatever repeats from line to line comes from a cache, and nothing common goes through printf.
 */
#include "util/ui/script-line.h"

#include <time.h>

#include "util/sample/data-src.h"

/* perf cuts the text of data_src here, so none is wider. */
#define DATA_SRC_WIDTH 99
#define COMM_WIDTH 16
#define NARROW_COMM_WIDTH 8
#define NSEC_PER_USEC 1000

/* NULL once the thread has exited: perf forgets its name then, unless there is a trace. */
static ALWAYS_INLINE const char *comm_of(const struct line *line, const struct line_start *start)
{
	step_t exited = start->task->thread->exited;

	if (likely(start->step < exited) || start->task->since > exited ||
	    line->worker->script->recording->env->auxtrace_info)
		return start->task->comm;
	return NULL;
}

static void describe_comm(const struct line *line, const struct line_start *start)
{
	const char *name = comm_of(line, start);
	char *comm = name ? must_strdup(name) : must_asprintf(":%d", start->task->thread->tid);
	bool is_narrow = line->worker->script->options->latency_format;

	if (is_narrow)
		comm[strnlen(comm, NARROW_COMM_WIDTH)] = '\0';
	text__name(line->out, comm,
		   is_narrow			  ? NARROW_COMM_WIDTH
		   : line->format->has_call_chain ? 0
						  : COMM_WIDTH);
	text__char(line->out, ' ');
	free(comm);
}

static NOINLINE void describe_thread(const struct line *line, const struct line_start *start)
{
	fields_t ids = line->format->fields & (F_PID | F_TID);
	struct text *out = line->out;

	if (line->format->fields & F_COMM)
		describe_comm(line, start);
	if (ids == (F_PID | F_TID))
		text__printf(out, "%7d/%-7d ", start->id.pid, start->id.tid);
	else if (ids)
		text__printf(out, "%7d ", ids == F_PID ? start->id.pid : start->id.tid);
}

static ALWAYS_INLINE void print_thread(const struct line *line, const struct line_start *start)
{
	const struct line_format *format = line->format;
	u64 shape = (format->fields & (F_COMM | F_PID | F_TID)) << 1 | format->has_call_chain;
	const void *name = format->fields & F_COMM
				   ? (const void *)comm_of(line, start) ?: start->task->thread
				   : NULL;
	struct text_key key =
		text_key__of(name, shape, (u64)(u32)start->id.pid << 32 | (u32)start->id.tid);
	size_t begin = line->out->length;

	if (text_cache__append(&line->worker->tasks, key, line->out))
		return;
	describe_thread(line, start);
	text_cache__keep(&line->worker->tasks, key, line->out, begin);
}

static ALWAYS_INLINE void print_cpu(const struct line *line, s32 cpu)
{
	if (unlikely(line->worker->script->options->latency_format)) {
		text__printf(line->out, "%3d ", cpu);
	} else if (unlikely(cpu < 0)) {
		text__printf(line->out, "[%03d] ", cpu);
	} else {
		char *at = text__room(line->out, 2 * DIGITS_ROOM);

		*at = '[';
		at = likely(cpu < 1000) ? digits__exactly(at + 1, cpu, 3)
					: digits__decimal(at + 1, cpu, 0, '0');
		text__end_at(line->out, mempcpy(at, "] ", 2));
	}
}

static const char *misc_mark(const struct record *record)
{
	bool is_marked = record->misc & PERF_RECORD_MISC_MMAP_DATA;

	switch (is_marked ? record->type : 0) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return "M";
	case PERF_RECORD_COMM:
		return "E";
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S";
	default:
		return "";
	}
}

static void print_misc(struct text *out, const struct record *record)
{
	/* As in perf, a mode also shows the letters of the modes whose bits it includes. */
	static const char *const modes[] = { "", "K", "U", "KUH", "G", "KGg", "UG", "KUHGg" };
	size_t start = out->length;

	if (record) {
		text__string(out, modes[record__cpumode(record)]);
		text__string(out, misc_mark(record));
	}
	text__pad_from(out, start, -6);
}

static ALWAYS_INLINE char *put_fraction(char *at, u64 time, bool in_nanoseconds)
{
	*at++ = '.';
	if (in_nanoseconds)
		return digits__decimal(at, time % NSEC_PER_SEC, 9, '0');
	return digits__exactly(at, time % NSEC_PER_SEC / NSEC_PER_USEC, 6);
}

static ALWAYS_INLINE void print_time(const struct line *line, u64 time)
{
	bool in_nanoseconds = line->worker->script->options->nanoseconds;
	char *at = text__room(line->out, 2 * DIGITS_ROOM);

	at = digits__decimal(at, time / NSEC_PER_SEC, 5, ' ');
	at = put_fraction(at, time, in_nanoseconds);
	text__end_at(line->out, mempcpy(at, ": ", 2));
}

static void print_time_of_day(const struct line *line, u64 time)
{
	const struct env *env = line->worker->script->recording->env;
	u64 time_of_day = env->clock.wall_ns + time - env->clock.clock_ns;
	time_t seconds = time_of_day / NSEC_PER_SEC;
	struct text_key key = { { 0, seconds } };
	size_t start = line->out->length;

	if (!text_cache__append(&line->worker->names, key, line->out)) {
		char date[64];
		struct tm local;

		strftime(date, sizeof(date), "%F %T", localtime_r(&seconds, &local));
		text__string(line->out, date);
		text_cache__keep(&line->worker->names, key, line->out, start);
	}
	text__end_at(line->out, put_fraction(text__room(line->out, DIGITS_ROOM), time_of_day,
					     line->worker->script->options->nanoseconds));
	text__char(line->out, ' ');
}

static ALWAYS_INLINE void print_start(const struct line *line, const struct line_start *start)
{
	fields_t fields = line->format->fields;

	if (fields & (F_COMM | F_PID | F_TID))
		print_thread(line, start);
	if (fields & F_CPU)
		print_cpu(line, start->id.cpu);
	if (fields & F_MISC)
		print_misc(line->out, start->record);
	if (fields & F_TOD)
		print_time_of_day(line, start->id.time);
	if (fields & F_TIME)
		print_time(line, start->id.time - min_u64(line->time_origin, start->id.time));
}

void line__start(const struct line *line, const struct line_start *start)
{
	print_start(line, start);
}

static NOINLINE void describe_data_src(struct text *out, u64 data_src)
{
	size_t start = out->length;

	text__printf(out, "%16lx ", data_src);
	data_src__describe(data_src, out);
	text__pad_from(out, start, -DATA_SRC_WIDTH);
	out->length = start + DATA_SRC_WIDTH;
}

static ALWAYS_INLINE void print_data_src(const struct line *line)
{
	struct text_key key = { { line__value(line, COL_DATA_SRC) } };
	size_t start = line->out->length;

	if (text_cache__append(&line->worker->data_srcs, key, line->out))
		return;
	describe_data_src(line->out, key.word[0]);
	text_cache__keep(&line->worker->data_srcs, key, line->out, start);
}

void line__extra(const struct line *line, size_t extra)
{
	const struct field_use *use = &line->worker->script->extras[extra];
	struct field_value value =
		field_values__at(use->field, &line->worker->extra_values[extra], line->row);

	use->field->print(use, &value, line->out);
}

static void print_extras(const struct line *line)
{
	for (u64 left = line->format->fields >> FIRST_EXTRA_BIT; left; left &= left - 1) {
		const struct field *field =
			line->worker->script->extras[__builtin_ctzl(left)].field;
		size_t start = line->out->length + 1;

		text__char(line->out, ' ');
		line__extra(line, __builtin_ctzl(left));
		text__escape_from(line->out, start);
		text__pad_from(line->out, start,
			       field->kind == FIELD_TEXT ? -field->width : field->width);
	}
}

static void print_cgroup(const struct line *line)
{
	const struct timeline *timeline = line->worker->script->recording->timeline;

	text__char(line->out, ' ');
	text__name(line->out,
		   timeline__cgroup(timeline, line__value(line, COL_CGROUP)) ?: "unknown", 0);
}

static void print_page_size(const struct line *line, enum column column)
{
	text__char(line->out, ' ');
	page_size__print(line__value(line, column), line->out);
}

/* From the event's name to the instruction's address. */
static ALWAYS_INLINE void print_access(const struct line *line)
{
	fields_t fields = line->format->fields;
	struct text *out = line->out;

	if (fields & F_TRACE)
		line__trace(line);
	if (fields & F_ADDR && line->format->addr_has_symbol)
		line__addr(line);
	else if (fields & F_ADDR)
		digits__append_hex(out, line__value(line, COL_ADDR), 16);
	if (fields & F_DATA_SRC)
		print_data_src(line);
	if (fields & F_WEIGHT && line->format->is_timer)
		text__name(out, "N/A", 16);
	else if (fields & F_WEIGHT)
		digits__append_decimal(out, line__value(line, COL_WEIGHT), 16);
	if (fields & F_INS_LAT)
		digits__append_decimal(out, line__value(line, COL_WEIGHT2), 16);
	if (fields & F_RETIRE_LAT)
		digits__append_decimal(out, line__value(line, COL_WEIGHT3), 16);
	if (fields & F_CGROUP)
		print_cgroup(line);
	if (fields >> FIRST_EXTRA_BIT)
		print_extras(line);
}

static ALWAYS_INLINE void print_code(const struct line *line)
{
	if (line->format->has_call_chain)
		line__call_chain(line);
	else if (line->format->fields & F_IP)
		line__ip(line);
}

static ALWAYS_INLINE void print_rest(const struct line *line)
{
	const struct perf_event_attr *attr = &line->format->event->attr;
	fields_t fields = line->format->fields;

	if (fields & F_IREGS)
		line__registers(line, SAMPLE_REGS_INTR, attr->sample_regs_intr);
	if (fields & F_UREGS)
		line__registers(line, SAMPLE_REGS_USER, attr->sample_regs_user);
	if (fields & F_ANY_BRSTACK)
		line__branch_stack(line);
	if (fields & F_BPF_OUTPUT)
		line__bpf_output(line);
	if (fields & F_PHYS_ADDR)
		digits__append_hex(line->out, line__value(line, COL_PHYS_ADDR), 16);
	if (fields & F_DATA_PAGE_SIZE)
		print_page_size(line, COL_DATA_PAGE_SIZE);
	if (fields & F_CODE_PAGE_SIZE)
		print_page_size(line, COL_CODE_PAGE_SIZE);
}

/* A sample of every branch is shown as "from => to". */
static void print_traced_branch(const struct line *line)
{
	print_code(line);
	if (!(line->format->fields & F_ADDR))
		return;
	text__string(line->out, " => ");
	line__addr(line);
}

size_t line__fields(const struct line *line)
{
	const struct line_format *format = line->format;
	struct line_start start = {
		.task = batch__task(line->batch, line->row),
		.step = line__value(line, COL_STEP),
		.id = { line__value(line, COL_PID), line__value(line, COL_TID),
			line__value(line, COL_CPU), line__value(line, COL_TIME), 0 },
		.record = batch__record(line->batch, line->row),
	};
	size_t name_at;

	print_start(line, &start);
	if (format->fields & F_PERIOD) {
		digits__append_decimal(line->out, line__value(line, COL_PERIOD), 10);
		text__char(line->out, ' ');
	}
	name_at = line->out->length;
	if (format->fields & F_EVENT)
		text__append(line->out, format->name.data, format->name.length);
	if (format->fields & F_FLAGS)
		line__flags(line);
	if (unlikely(format->is_branch_trace)) {
		print_traced_branch(line);
	} else {
		print_access(line);
		print_code(line);
		print_rest(line);
	}
	return name_at;
}

/* The events of one SPE record have the same line but for their names. */
static void repeat_line(const struct line *line, u64 events, size_t start, size_t name_at)
{
	struct text *out = line->out;
	size_t length = out->length - start;

	while (!event_set__is_empty(events)) {
		const struct text *name =
			&line->worker->script->formats[event_set__pop(&events)].name;
		char *copy = text__room(out, length);

		memcpy(copy, out->data + start, length);
		if (name->length)
			memcpy(copy + name_at - start, name->data, name->length);
		out->length += length;
	}
}

void line__sample(struct line *line)
{
	const struct script *script = line->worker->script;

	for (u64 events = line__value(line, COL_EVENTS); !event_set__is_empty(events);) {
		size_t start = line->out->length, name_at;

		line->format = &script->formats[event_set__pop(&events)];
		if (!line->format->fields)
			continue;
		name_at = line__fields(line);
		text__char(line->out, '\n');
		if (script->options->delta_time) {
			line->time_origin = line__value(line, COL_TIME);
		} else if (!(line->format->fields & (F_FLAGS | F_ANY_BRSTACK))) {
			repeat_line(line, events, start, name_at);
			return;
		}
	}
}
