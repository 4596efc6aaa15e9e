// SPDX-License-Identifier: GPL-2.0
/* Works out each event's line once, and hands samples and records to the parts that print them. */
#include "util/ui/script.h"

#include "util/arm-spe/branch.h"
#include "util/ui/chain-notice.h"
#include "util/ui/record-text.h"
#include "util/ui/script-line.h"

/* To resolve an address that no column holds. */
#define ANY_ADDRESS (BIT(COL_TASK) | BIT(COL_STEP))

static bool is_software(const struct perf_event_attr *attr, u64 config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static struct line_format format_of(const struct script *script, const struct event *event)
{
	const struct script_options *options = script->options;
	const struct env *env = script->recording->env;
	const struct perf_event_attr *attr = &event->attr;
	struct line_format format = {
		.event = event,
		.fields = script_fields__of(&options->fields, env, event),
		.is_timer = env__is_timer_sampled(env),
		.tells_of_branches = spe_branch__is_told_by(event),
		.is_branch_trace = attr->type == PERF_TYPE_HARDWARE && !attr->freq &&
				   attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
				   attr->sample_period == 1 && !event->synthesized,
	};

	format.has_call_chain = format.fields & F_IP && !options->hide_call_graph &&
				attr->sample_type & PERF_SAMPLE_CALLCHAIN;
	format.addr_has_symbol = format.is_branch_trace ||
				 is_software(attr, PERF_COUNT_SW_PAGE_FAULTS) ||
				 is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
				 is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
	if (format.is_branch_trace && attr->sample_type & PERF_SAMPLE_ADDR &&
	    !field_choice__is_given(&options->fields.choice[KIND_HARDWARE]))
		format.fields |= F_ADDR;
	if (!is_software(attr, PERF_COUNT_SW_BPF_OUTPUT))
		format.fields &= ~F_BPF_OUTPUT;
	return format;
}

static void make_formats(struct script *script)
{
	const struct event_list *events = script->recording->events;
	struct line_format *formats = must_calloc(events->all.count + 1, sizeof(*formats));
	size_t width = 0;

	for (size_t i = 0; i < events->all.count; i++) {
		formats[i] = format_of(script, events->all.at[i]);
		script->all_fields |= formats[i].fields;
		script->has_call_chains |= formats[i].has_call_chain;
		text__name(&formats[i].name, events->all.at[i]->name, 0);
		text__string(&formats[i].name, ": ");
		width = max_u64(width, formats[i].name.length);
	}
	for (size_t i = 0; i < events->all.count; i++) {
		if (formats[i].fields & F_EVENT)
			text__pad_from(&formats[i].name, 0, width);
		else
			text__free(&formats[i].name);
	}
	script->formats = formats;
}

static columns_t needed_columns(const struct script *script)
{
	columns_t needs = script_fields__needs(&script->options->fields, script->all_fields);

	for (size_t i = 0; i < script->recording->events->all.count; i++) {
		const struct line_format *format = &script->formats[i];

		if (format->addr_has_symbol && format->fields & F_ADDR)
			needs |= BIT(COL_ADDR) | ANY_ADDRESS;
	}
	if (script->has_call_chains)
		needs |= BIT(COL_RECORD) | ANY_ADDRESS;
	if (script->options->format)
		needs |= BIT(COL_CODE_MAP);
	return needs | BIT(COL_EVENTS);
}

static bool is_shown(const struct shown_records *show, u32 type)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return show->task;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return show->mmap;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return show->switches;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
		return show->bpf;
	case PERF_RECORD_NAMESPACES:
		return show->namespaces;
	case PERF_RECORD_CGROUP:
		return show->cgroup;
	case PERF_RECORD_LOST:
		return show->lost;
	case PERF_RECORD_TEXT_POKE:
		return show->text_poke;
	case PERF_RECORD_FINISHED_ROUND:
		return show->round;
	default:
		return false;
	}
}

static bool wants_record(void *context, const struct record *record)
{
	const struct script *script = context;
	const ranges_t *cpus = script->options->cpus;
	s32 cpu;

	if (!is_shown(&script->options->show, record->type))
		return false;
	cpu = event_list__sample_id(script->recording->events, record).cpu;
	return !cpus->count || cpu < 0 || ranges__contain(cpus, cpu);
}

/* The command shown is that of the thread that the record tells of, if not of its writer. */
static struct line_start start_of(const struct line *line, const struct record *record)
{
	const struct recording *recording = line->worker->script->recording;
	struct sample_id id = event_list__sample_id(recording->events, record);
	struct line_start start = { .id = id, .record = record };
	/* An exit is shown before it takes effect, and all else after. */
	struct moment moment = { id.time, line__value(line, COL_POSITION) -
						  (record->type == PERF_RECORD_EXIT) };

	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
		id.pid = RECORD_AS(fork, record)->pid;
		id.tid = RECORD_AS(fork, record)->tid;
	} else if (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_MMAP ||
		   record->type == PERF_RECORD_MMAP2 || record->type == PERF_RECORD_NAMESPACES) {
		/* These all begin alike. */
		id.pid = RECORD_AS(comm, record)->pid;
		id.tid = RECORD_AS(comm, record)->tid;
	}
	start.step = timeline__step_at(recording->timeline, moment).step;
	start.task = timeline__task(recording->timeline, id.pid, id.tid, start.step);
	return start;
}

static void print_record(struct line *line)
{
	const struct script *script = line->worker->script;
	const struct record *record = batch__record(line->batch, line->row);
	const struct event *event = event_list__of_record(script->recording->events, record);
	struct line_start start = start_of(line, record);

	line->format = &script->formats[event ? event->index : 0];
	if (record->type < PERF_RECORD_USER_TYPE_START)
		line__start(line, &start);
	text__string(line->out, "PERF_RECORD_");
	text__string(line->out, record__type_name(record->type));
	record__describe(record, script->recording->timeline, line->out);
	text__char(line->out, '\n');
}

static void print_batch(void *context, unsigned int worker, const struct batch *batch,
			const struct preceding *preceding, struct text *out)
{
	const struct script *script = context;
	const struct script_options *options = script->options;
	struct line line = { .worker = script->workers[worker], .out = out, .batch = batch };
	u64 last_time = preceding->last_time;

	line.worker->resolver = session__resolver(script->session, worker);
	for (size_t i = 0; i < options->fields.nr_extras; i++)
		script->extras[i].field->extract(&script->extras[i], worker, batch,
						 &line.worker->extra_values[i]);

	if (script->all_fields & F_SYM && !options->format)
		script_worker__fetch_symbols(line.worker, batch);
	for (; line.row < batch->count; line.row++) {
		if (options->relative_time || options->delta_time)
			line.time_origin = options->delta_time && last_time ? last_time
									    : preceding->first_time;
		if (unlikely(!line__value(&line, COL_EVENTS)))
			print_record(&line);
		else if (options->format)
			line__export(&line);
		else
			line__sample(&line);
		last_time = max_u64(last_time, line__value(&line, COL_TIME));
	}
}

static void start_workers(struct script *script, unsigned int nr_workers)
{
	const struct script_fields *fields = &script->options->fields;
	struct field_options wishes = { .nanoseconds = script->options->nanoseconds };

	for (size_t i = 0; i < fields->nr_extras; i++)
		script->extras[i] =
			field__open(fields->extras[i], script->recording, &wishes, nr_workers);

	script->workers = must_calloc(nr_workers, sizeof(*script->workers));
	for (unsigned int i = 0; i < nr_workers; i++) {
		struct script_worker *worker = must_calloc(1, sizeof(*worker));

		worker->script = script;
		worker->extra_values =
			must_calloc(fields->nr_extras + 1, sizeof(struct field_values));
		if (script->all_fields & F_TRACE)
			worker->tracepoints = tracepoint_printer__new(script->recording->env);
		script->workers[i] = worker;
	}
}

static void end_workers(struct script *script, unsigned int nr_workers)
{
	for (unsigned int i = 0; i < nr_workers; i++) {
		struct script_worker *worker = script->workers[i];

		text_cache__free(&worker->tasks);
		text_cache__free(&worker->data_srcs);
		text_cache__free(&worker->names);
		text_cache__free(&worker->places);
		text_cache__free(&worker->cells);
		text__free(&worker->symbols);
		tracepoint_printer__free(worker->tracepoints);
		free(worker->extra_values);
		free(worker);
	}
	free(script->workers);
	for (size_t i = 0; i < script->options->fields.nr_extras; i++)
		field_use__close(&script->extras[i]);
}

static int print_all(struct script *script, int fd, struct error *err)
{
	unsigned int nr_workers = pool__workers(session__pool(script->session));
	const struct shown_records *show = &script->options->show;
	struct printer printer = {
		.needs = needed_columns(script),
		.wants_record = shown_records__any(show) ? wants_record : NULL,
		.in_file_order = show->round,
		.print = print_batch,
		.context = script,
	};
	struct text heading = { 0 };
	int status;

	start_workers(script, nr_workers);
	if (script->options->format)
		script__plan_export(script);
	script__export_heading(script, &heading);
	status = text__flush(&heading, fd, err)
			 ?: ordered__print(script->session, &printer, fd, err);
	text__free(&heading);
	end_workers(script, nr_workers);
	return status;
}

int script__print(struct session *session, struct script_options *options, int fd,
		  struct error *err)
{
	struct script script = {
		.options = options,
		.session = session,
		.recording = session__recording(session),
	};
	int status;

	if (script_fields__settle(&options->fields, script.recording, !options->hide_call_graph,
				  err))
		return -1;
	make_formats(&script);
	if (script.has_call_chains)
		chain_notice__give(script.recording);
	status = print_all(&script, fd, err);
	for (size_t i = 0; i < script.recording->events->all.count; i++)
		text__free(&script.formats[i].name);
	free(script.formats);
	return status;
}
