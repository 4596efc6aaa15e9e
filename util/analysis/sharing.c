// SPDX-License-Identifier: GPL-2.0
/*
 * Most lines have a sample or two, so each step looks more closely at fewer of them: all are
 * counted, the suspects are put in time order and judged, and only the costliest are named.
 */
#include "util/analysis/sharing.h"

#include "util/analysis/line-history.h"
#include "util/analysis/sharing-names.h"

#define NSEC_PER_MSEC 1000000UL
/* Accesses are close within a few intervals between samples, but for these bounds. */
#define CLOSE_INTERVALS 3
#define LEAST_CLOSE_TIME NSEC_PER_MSEC
#define MOST_CLOSE_TIME (25 * NSEC_PER_MSEC)

struct counted_line {
	struct line_id id;
	const struct thread *thread; /* any one */
	u64 cost;
	u64 nr_samples;
	bool has_other_threads;
	bool may_be_written;
};

struct suspect {
	struct line_id id;
	u64 cost;
	u64 nr_samples;
	size_t rank; /* when it is to be described */
	struct line_history history;
};

struct partition {
	VEC(struct contended_line) lines;
	u64 nr_suspects;
	struct table to_describe; /* of suspects */
};

struct analysis {
	struct sharing *sharing;
	struct access_log *log;
	struct type_finder *types;
	struct partition partitions[ACCESS_LOG_PARTITIONS];
};

const char *verdict__name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_NONE] = "none",
		[VERDICT_FALSE_SHARING] = "false sharing",
		[VERDICT_TRUE_SHARING] = "true sharing",
		[VERDICT_MIXED] = "mixed",
	};

	return names[verdict];
}

static struct table analysis__count_lines(const struct analysis *analysis, size_t partition)
{
	struct table lines = TABLE_OF(struct counted_line, LINE_ID_WORDS);
	u32 line_size = analysis->sharing->line_size;
	struct access_cursor cursor;

	access_cursor__start(&cursor, analysis->log, partition);
	for (const struct access *access; (access = access_cursor__next(&cursor));) {
		struct counted_line *line = line_table__get(&lines, access, line_size);
		const struct thread *thread = access->context->task->thread;

		line->has_other_threads |= line->nr_samples++ && line->thread != thread;
		line->may_be_written |= access->writes | access->hitm | access->peer;
		line->thread = thread;
		line->cost += access__cost(access, analysis->sharing->has_latencies);
	}
	return lines;
}

static struct table analysis__find_suspects(const struct analysis *analysis, size_t partition)
{
	struct table lines = analysis__count_lines(analysis, partition);
	struct table suspects = TABLE_OF(struct suspect, LINE_ID_WORDS);

	for (u32 i = 0; i < lines.count; i++) {
		const struct counted_line *line = table__at(&lines, i);
		struct suspect *suspect;

		if (line->nr_samples < SHARING_LEAST_EVIDENCE || !line->has_other_threads ||
		    !line->may_be_written)
			continue;
		suspect = table__get(&suspects, &line->id);
		suspect->cost = line->cost;
		suspect->nr_samples = line->nr_samples;
		vec__reserve(&suspect->history.accesses,
			     min_u64(line->nr_samples, LINE_HISTORY_MOST));
	}
	table__free(&lines);
	return suspects;
}

static void analysis__gather(const struct analysis *analysis, size_t partition,
			     struct table *suspects)
{
	u32 line_size = analysis->sharing->line_size;
	struct access_cursor cursor;

	if (!suspects->count)
		return;
	access_cursor__start(&cursor, analysis->log, partition);
	for (const struct access *access; (access = access_cursor__next(&cursor));) {
		struct suspect *suspect = line_table__find(suspects, access, line_size);

		if (suspect)
			line_history__add(&suspect->history, access);
	}
}

static void touch__fill(struct touch *touch, const struct access *access, u32 line_size)
{
	u32 offset = access__offset(access, line_size);

	touch->time = access->time;
	touch->thread = access->context->task->thread;
	touch->allocation = NULL;
	touch->cpu = access->cpu;
	touch->offset = offset;
	touch->end = min_u64(offset + (access->size ?: 1), line_size);
	touch->writes = access->writes;
	touch->hitm = access->hitm;
	touch->peer = access->peer;
	touch->untimed = access->untimed;
}

static struct namer analysis__namer(const struct analysis *analysis, unsigned int worker)
{
	return (struct namer){ session__resolver(access_log__session(analysis->log), worker),
			       analysis->types, worker };
}

static void analysis__judge(const struct analysis *analysis, const struct namer *namer,
			    struct line_history *history, struct judgement *judgement)
{
	const struct sharing *sharing = analysis->sharing;
	struct touch *touches;
	size_t count;

	line_history__finish(history);
	count = history->accesses.count;
	touches = must_realloc(NULL, count, sizeof(*touches));
	for (size_t i = 0; i < count; i++)
		touch__fill(&touches[i], &history->accesses.at[i], sharing->line_size);
	judge_line(touches, count, sharing->line_size, sharing->close_time, judgement);
	/* Allocations cost more to find than the verdict does, and can only acquit. */
	if (judgement->verdict &&
	    namer__find_allocations(namer, history->accesses.at, touches, count))
		judge_line(touches, count, sharing->line_size, sharing->close_time, judgement);
	free(touches);
}

static struct contended_line convicted(const struct suspect *suspect,
				       const struct judgement *judgement, u32 line_size)
{
	const struct access *first = &suspect->history.accesses.at[judgement->first];

	return (struct contended_line){
		.verdict = judgement->verdict,
		.id = suspect->id,
		.address = first->address - access__offset(first, line_size),
		.pid = first->context->task->thread->pid,
		.first_time = first->time,
		.cost = suspect->cost,
		.nr_samples = suspect->nr_samples,
		.nr_judged = suspect->history.accesses.count,
		.evidence = judgement->evidence,
	};
}

static void judge_partition(void *context, size_t index, unsigned int worker)
{
	struct analysis *analysis = context;
	struct table suspects = analysis__find_suspects(analysis, index);
	struct namer namer = analysis__namer(analysis, worker);
	struct judgement judgement;

	analysis->partitions[index].nr_suspects = suspects.count;
	analysis__gather(analysis, index, &suspects);
	for (u32 i = 0; i < suspects.count; i++) {
		struct suspect *suspect = table__at(&suspects, i);

		analysis__judge(analysis, &namer, &suspect->history, &judgement);
		if (judgement.verdict)
			vec__push(&analysis->partitions[index].lines,
				  convicted(suspect, &judgement, analysis->sharing->line_size));
		line_history__free(&suspect->history);
	}
	table__free(&suspects);
}

static void describe_partition(void *context, size_t index, unsigned int worker)
{
	struct analysis *analysis = context;
	struct table *suspects = &analysis->partitions[index].to_describe;
	struct namer namer = analysis__namer(analysis, worker);
	struct judgement judgement;

	analysis__gather(analysis, index, suspects);
	for (u32 i = 0; i < suspects->count; i++) {
		struct suspect *suspect = table__at(suspects, i);

		analysis__judge(analysis, &namer, &suspect->history, &judgement);
		contended_line__describe(&analysis->sharing->lines.at[suspect->rank],
					 suspect->history.accesses.at, &judgement,
					 analysis->sharing->line_size, &namer);
		line_history__free(&suspect->history);
	}
}

static int compare_costs(const void *left, const void *right)
{
	const struct contended_line *a = left, *b = right;

	return compare_u64(b->cost, a->cost)
		       ?: compare_u64(a->address, b->address)
		       ?: compare_u64(a->pid, b->pid)
		       ?: compare_u64(a->first_time, b->first_time);
}

static void analysis__rank(struct analysis *analysis, size_t most_described)
{
	struct sharing *sharing = analysis->sharing;

	for (size_t i = 0; i < ACCESS_LOG_PARTITIONS; i++) {
		vec__each(line, &analysis->partitions[i].lines)
			vec__push(&sharing->lines, *line);
		vec__free(&analysis->partitions[i].lines);
		sharing->nr_suspects += analysis->partitions[i].nr_suspects;
		analysis->partitions[i].to_describe = TABLE_OF(struct suspect, LINE_ID_WORDS);
	}
	vec__sort(&sharing->lines, compare_costs);
	sharing->nr_described = min_u64(sharing->lines.count, most_described);
	for (size_t rank = 0; rank < sharing->nr_described; rank++) {
		struct line_id id = sharing->lines.at[rank].id;
		struct suspect *suspect =
			table__get(&analysis->partitions[line_id__partition(id)].to_describe, &id);

		suspect->rank = rank;
	}
}

/* The time between a busy thread's samples, where an event's attributes tell it. */
static u64 nominal_interval(const struct event_list *events)
{
	u64 longest = 0;

	vec__each(event, &events->all) {
		const struct perf_event_attr *attr = &(*event)->attr;

		if (event__is_dummy(*event) || !attr->sample_period)
			continue;
		if (attr->freq)
			longest = max_u64(longest, NSEC_PER_SEC / attr->sample_freq);
		else if (attr->type == PERF_TYPE_SOFTWARE &&
			 attr->config == PERF_COUNT_SW_CPU_CLOCK)
			longest = max_u64(longest, attr->sample_period);
	}
	return longest;
}

static u64 close_time(const struct recording *recording, const struct access_summary *summary)
{
	u64 interval = nominal_interval(recording->events);

	/* A timer keeps its pace. Hardware samples only what happens, which may be far less. */
	if (!env__is_timer_sampled(recording->env) && summary->nr_accesses)
		interval = max_u64(interval, (summary->last_time - summary->first_time) /
						     summary->nr_accesses);
	interval = min_u64(interval, MOST_CLOSE_TIME / CLOSE_INTERVALS);
	return max_u64(CLOSE_INTERVALS * interval, LEAST_CLOSE_TIME);
}

int sharing__analyze(struct sharing *sharing, struct access_log *log, size_t most_described,
		     struct error *err)
{
	const struct recording *recording = session__recording(access_log__session(log));
	struct access_summary summary = access_log__summary(log);
	struct analysis *analysis = must_calloc(1, sizeof(*analysis));
	int status;

	*sharing = (struct sharing){
		.env = recording->env,
		.line_size = access_log__line_size(log),
		.close_time = close_time(recording, &summary),
		.nr_accesses = summary.nr_accesses,
		.total_cost = summary.cost,
		.has_latencies = summary.has_latencies,
		.timed = summary.last_time,
	};
	analysis->sharing = sharing;
	analysis->log = log;
	analysis->types = type_finder__new(pool__workers(session__pool(access_log__session(log))));
	status = access_log__run(log, judge_partition, analysis, err);
	analysis__rank(analysis, most_described);
	if (!status)
		status = access_log__run(log, describe_partition, analysis, err);
	for (size_t i = 0; i < ACCESS_LOG_PARTITIONS; i++)
		table__free(&analysis->partitions[i].to_describe);
	type_finder__free(analysis->types);
	free(analysis);
	return status;
}

void sharing__free(struct sharing *sharing)
{
	vec__each(line, &sharing->lines)
		contended_line__free(line);
	vec__free(&sharing->lines);
}
