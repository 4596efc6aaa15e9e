// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a recording. All that can refuse comes first, while the command waits and the output
 * has a temporary name, so a failed start has no effect. Then rounds: take what the rings hold,
 * pass it through the stages, write it. However that ends, the file is finished before the command
 * is waited for.
 */
#include "util/record/recorder.h"

#include <stdio.h>
#include <unistd.h>

#include "util/heap/tracer.h"
#include "util/record/binaries.h"
#include "util/record/describe.h"
#include "util/record/diagnose.h"
#include "util/record/filter.h"
#include "util/record/rings.h"
#include "util/record/tally.h"
#include "util/record/tasks.h"
#include "util/record/timer.h"
#include "util/record/workload.h"

/* This also bounds what a killed recorder loses. */
#define ROUND_MS 100

struct recorder {
	const struct record_options *options;
	struct plan *plan;
	struct workload workload;
	pids_t threads;	  /* to open the events for; -1 stands for all */
	pids_t processes; /* that run already */
	struct counters counters;
	struct rings rings;
	struct event_list events;

	stages_t stages;
	struct tally tally;
	struct binaries *binaries; /* or NULL */
	struct heap_tracer *heap;  /* or NULL */
	struct writer *writer;
	struct text round; /* as it comes from the rings */
	struct text staged;
};

static const struct planned_event *tracker_of(const struct recorder *recorder)
{
	return &recorder->plan->events.at[recorder->plan->tracker];
}

static int add_stages(struct recorder *recorder, struct error *err)
{
	const struct record_options *options = recorder->options;
	const struct plan *plan = recorder->plan;

	if (plan->uses_timer)
		vec__push(&recorder->stages,
			  timer__new_stage(&(struct timer_options){ options->memory.loads,
								    options->memory.stores }));
	if (filters__install(plan, &recorder->counters, &recorder->stages, err))
		return -1;
	if (!options->no_build_ids) {
		recorder->binaries =
			binaries__new(options->all_build_ids || plan__first_trace(plan));
		vec__push(&recorder->stages, binaries__stage(recorder->binaries));
	}
	tally__init(&recorder->tally);
	vec__push(&recorder->stages, &recorder->tally.stage);
	return 0;
}

static int print_plan(const struct plan *plan, int fd, struct error *err)
{
	struct text text = { 0 };
	int status;

	plan__print(plan, &text);
	status = text__flush(&text, fd, err);
	text__free(&text);
	return status;
}

static int open_events(struct recorder *recorder, struct error *err)
{
	const struct record_options *options = recorder->options;
	struct plan *plan = recorder->plan;

	if (plan->target != TARGET_TASKS)
		vec__push(&recorder->threads,
			  plan->target == TARGET_CPUS ? -1 : recorder->workload.pid);
	else if (tasks__find(options, &recorder->threads, &recorder->processes, err))
		return -1;
	if (counters__open(&recorder->counters, plan, &recorder->threads, err) ||
	    rings__map(&recorder->rings, &recorder->counters, options->rings, err))
		return -1;
	counters__describe(&recorder->counters, plan, &recorder->events);
	return options->verbose ? print_plan(plan, STDERR_FILENO, err) : 0;
}

static int begin_file(struct recorder *recorder, struct error *err)
{
	struct text preamble = { 0 };
	int status;

	describe_run(recorder->writer, recorder->plan);
	rings__describe(&recorder->rings, &preamble);
	if (recorder->heap)
		heap_tracer__announce(&preamble);
	status = describe_traces(&preamble, recorder->plan, err) ||
		 stages__start(&recorder->stages, &recorder->events, &preamble, err) ||
		 writer__begin(recorder->writer, &recorder->events, &preamble, err);
	text__free(&preamble);
	return -status;
}

static int write_staged(struct recorder *recorder, struct error *err)
{
	recorder->staged.length = 0;
	stages__run(&recorder->stages, &recorder->round, &recorder->staged);
	recorder->round.length = 0;
	if (!recorder->staged.length)
		return 0;
	return writer__append(recorder->writer, recorder->staged.data, recorder->staged.length,
			      err);
}

/* The tracker is already on, so that no change falls between this and its first record. */
static int describe_present(struct recorder *recorder, struct error *err)
{
	const struct perf_event_attr *tracker = &tracker_of(recorder)->in_file;
	struct text *out = &recorder->round;

	if (plan__samples_kernel(recorder->plan) && !tasks__describe_kernel(tracker, out))
		notice("the kernel hides its addresses (kernel.kptr_restrict): its samples get no names");
	if (recorder->plan->target == TARGET_CPUS)
		tasks__list_processes(&recorder->processes);
	tasks__describe(&recorder->processes, tracker, out);
	record__end(out, record__begin(out, PERF_RECORD_FINISHED_INIT, 0));
	return write_staged(recorder, err);
}

static int start(struct recorder *recorder, struct error *err)
{
	const struct record_options *options = recorder->options;
	bool follows_command = recorder->plan->target == TARGET_COMMAND;

	if (workload__prepare(&recorder->workload, options->command,
			      path_is_stdout(options->output), err))
		return -1;
	if (open_events(recorder, err) || add_stages(recorder, err) || begin_file(recorder, err))
		return -1;
	if (!follows_command)
		counters__enable(&recorder->counters, tracker_of(recorder));
	if (describe_present(recorder, err))
		return -1;
	if (workload__is_over(&recorder->workload))
		return error__set(err, "interrupted before the recording began");
	if (!follows_command && !options->delay_ms)
		counters__enable(&recorder->counters, NULL);
	return workload__start(&recorder->workload, err) ?: writer__publish(recorder->writer, err);
}

static int run_round(struct recorder *recorder, bool more_to_come, struct error *err)
{
	u64 size_before = writer__size(recorder->writer);
	s64 traced;

	rings__take_records(&recorder->rings, &recorder->round);
	if (write_staged(recorder, err))
		return -1;
	traced = rings__write_traces(&recorder->rings, recorder->writer, more_to_come, err);
	if (traced < 0)
		return -1;
	recorder->tally.trace_bytes += traced;
	return writer__size(recorder->writer) > size_before
		       ? writer__end_round(recorder->writer, err)
		       : 0;
}

static u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool is_large_enough(const struct recorder *recorder)
{
	u64 limit = recorder->options->max_size;

	if (!limit || writer__size(recorder->writer) < limit)
		return false;
	notice("the recording has reached --max-size, and ends here");
	return true;
}

static int run_rounds(struct recorder *recorder, struct error *err)
{
	u64 started = now_ms(), delay_left = recorder->options->delay_ms;
	u64 round_ms = recorder->plan->uses_timer ? TIMER_ROUND_MS : ROUND_MS;

	while (!workload__is_over(&recorder->workload) && !is_large_enough(recorder)) {
		bool tasks_live = rings__wait(&recorder->rings, recorder->workload.signal_fd,
					      min_u64(delay_left ?: round_ms, round_ms));

		if (delay_left) {
			delay_left = recorder->options->delay_ms -
				     min_u64(now_ms() - started, recorder->options->delay_ms);
			if (!delay_left)
				counters__enable(&recorder->counters, NULL);
		}
		if (recorder->heap)
			heap_tracer__tick(recorder->heap);
		if (run_round(recorder, true, err))
			return -1;
		/* Our own command has yet to give its status. */
		if (!tasks_live && !recorder->options->command)
			break;
	}
	return 0;
}

/* The kernel reports a loss with the next record that fits, and there may have been none. */
static int account_for_last_losses(struct recorder *recorder, struct error *err)
{
	const struct counter *first = recorder->counters.all.at;
	u64 lost = counters__lost(&recorder->counters);
	struct text *out = &recorder->round;
	size_t start;

	if (lost <= recorder->tally.lost_records)
		return 0;
	start = record__begin(out, PERF_RECORD_LOST, 0);
	put_u64(out, first->id);
	put_u64(out, lost - recorder->tally.lost_records);
	text__repeat(out, '\0', sample_id__size(&first->event->in_file));
	record__end(out, start);
	return write_staged(recorder, err);
}

static int write_allocations(struct recorder *recorder, struct error *err)
{
	struct text *records = &recorder->round;

	if (!recorder->heap)
		return 0;
	return heap_tracer__finish(recorder->heap, records, err)
		       ?: writer__append(recorder->writer, records->data, records->length, err);
}

static int finish_file(struct recorder *recorder, struct error *err)
{
	struct text *times = writer__feature(recorder->writer, FEATURE_SAMPLE_TIME);

	if (recorder->tally.samples) {
		put_u64(times, recorder->tally.first_time);
		put_u64(times, recorder->tally.last_time);
	}
	if (recorder->binaries)
		binaries__list(recorder->binaries,
			       writer__feature(recorder->writer, FEATURE_BUILD_ID));
	return writer__finish(recorder->writer, err);
}

static void print_summary(const struct recorder *recorder)
{
	const struct tally *tally = &recorder->tally;
	bool only_traced = plan__first_trace(recorder->plan) && !tally->samples;

	fprintf(stderr, "[ memperf record: Captured and wrote %.3f MB %s (%lu %s) ]\n",
		(double)writer__size(recorder->writer) / MIB, recorder->options->output,
		only_traced ? tally->trace_bytes : tally->samples,
		only_traced ? "bytes of trace" : "samples");
}

static int record(struct recorder *recorder, struct error *err)
{
	int status = run_rounds(recorder, err);

	counters__disable(&recorder->counters);
	status = status ?: run_round(recorder, false, err) ?: account_for_last_losses(recorder, err);
	status = status ?: write_allocations(recorder, err);
	status |= finish_file(recorder, err);
	tally__report_losses(&recorder->tally);
	if (recorder->binaries && !recorder->options->no_cache && !status)
		binaries__cache(recorder->binaries);
	if (status)
		return path_is_stdout(recorder->options->output)
			       ? -1
			       : error__advise(
					 err, "The recording ends there; what fitted can be read.");
	if (!recorder->options->quiet)
		print_summary(recorder);
	return workload__end(&recorder->workload);
}

/* Before the signals are taken, since opening a FIFO may block, and before the command is forked.
 */
static int open_outputs(struct recorder *recorder, struct error *err)
{
	const struct record_options *options = recorder->options;

	if (options->heap) {
		recorder->heap = heap_tracer__new(
			options->output, options->clock.given ? &options->clock.id : NULL, err);
		if (!recorder->heap)
			return -1;
	}
	recorder->writer = writer__new(options->output, options->zstd_level, err);
	if (!recorder->writer)
		heap_tracer__free(recorder->heap);
	return recorder->writer ? 0 : -1;
}

static int run_plan(struct plan *plan, struct error *err)
{
	struct recorder recorder = { .options = plan->options, .plan = plan };
	int status;

	if (open_outputs(&recorder, err))
		return -1;
	status = start(&recorder, err) ?: record(&recorder, err);

	heap_tracer__free(recorder.heap);
	writer__free(recorder.writer);
	rings__unmap(&recorder.rings);
	counters__close(&recorder.counters);
	workload__free(&recorder.workload);
	stages__free(&recorder.stages);
	event_list__free(&recorder.events);
	text__free(&recorder.round);
	text__free(&recorder.staged);
	vec__free(&recorder.threads);
	vec__free(&recorder.processes);
	return status;
}

/* On standard error, as perf has it. */
static int list_memory_events(const struct host *host, const struct record_options *options,
			      struct error *err)
{
	struct text text = { 0 };
	int status;

	mem_events__list(host, &options->memory, options->verbose, &text);
	status = text.length ? text__flush(&text, STDERR_FILENO, err) : diagnose_absence(host, err);
	text__free(&text);
	return status;
}

static int run_on_host(const struct host *host, const struct record_options *options,
		       struct error *err)
{
	struct plan plan;
	int status;

	if (strings__contain(&options->memory.tags, "list"))
		return list_memory_events(host, options, err);
	if (path_is_stdout(options->output) && isatty(STDOUT_FILENO) && !options->dry_run)
		return error__usage(err, "-o - would write the recording to the terminal");
	status = plan__make(&plan, host, options, err);
	if (!status)
		status = options->dry_run ? print_plan(&plan, STDOUT_FILENO, err)
					  : run_plan(&plan, err);
	plan__free(&plan);
	return status;
}

int record__run(const struct record_options *options, struct error *err)
{
	struct host *host = host__new(err);
	int status = host ? run_on_host(host, options, err) : -1;

	host__free(host);
	return status;
}

int record__command(enum record_purpose purpose, const struct command_line *line, int argc,
		    char **argv, struct error *err)
{
	struct record_options options = record_options__defaults(purpose);
	int status = record_options__parse(&options, *line, argc, argv, err);

	if (status > 0)
		status = record__run(&options, err);
	record_options__free(&options);
	return status;
}
