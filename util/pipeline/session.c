// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/session.h"

#include "util/arm-spe/source.h"
#include "util/data/pages.h"

/* A worker gives pages back after a task, so a task is whole huge pages. */
#define LARGEST_TASK (2 * PAGES_GRAIN)
#define TASKS_PER_WORKER 4
/* A fault maps pages around it, also where a task has already given them back. */
#define TASKS_PER_SWEEP 64

struct worker {
	struct sink sink;
	const struct filter *filter;
	const struct consumer *consumer;
	struct resolver *resolver;
	struct batch batch;
};

struct session {
	struct recording recording;
	struct passes passes;
	struct filter *filter;
	struct pool *pool;
	struct worker **workers; /* each made when first used */
	struct progress progress;
};

static int open_trace(struct session *session, const struct session_options *options,
		      struct error *err)
{
	struct recording *recording = &session->recording;
	const struct env *env = recording->env;

	if (!env->auxtrace_info || options->no_itrace)
		return 0;
	if (RECORD_AS(auxtrace_info, env->auxtrace_info)->type != AUXTRACE_TYPE_ARM_SPE) {
		notice("%s: skipping its hardware trace, which is not Arm SPE", recording->path);
		return 0;
	}
	session->passes.index.trace =
		spe_source__new(recording, env->auxtrace_info, env->time_conv,
				options->itrace && *options->itrace ? options->itrace : NULL,
				pool__workers(session->pool), err);
	recording->has_spe = true;
	if (session->passes.index.trace)
		return 0;
	return err->status == EXIT_USAGE ? -1 : error__wrap(err, "%s", recording->path);
}

static int open_parts(struct session *session, const struct session_options *options,
		      struct error *err)
{
	struct recording *recording = &session->recording;
	struct reader *reader = session->passes.reader;

	recording->path = reader__path(reader);
	recording->env = reader__env(reader);
	recording->events = reader__events(reader);
	if (!recording->events->all.count)
		return error__set(err, "%s: the recording has no events", recording->path);
	recording->dsos = dso_table__new(&options->symbols, recording->env, err);
	if (!recording->dsos)
		return -1;
	recording->timeline = timeline__new(recording->events, recording->dsos);
	session->passes.index = (struct index){
		.recording = recording,
		.env = reader__env(reader),
		.pool = session->pool,
		.progress = &session->progress,
		.plain = plain_source__new(recording, pool__workers(session->pool)),
	};
	if (open_trace(session, options, err))
		return -1;
	session->filter = filter__new(&options->filter, recording, err);
	return session->filter ? 0 : -1;
}

struct session *session__open_path(const struct session_options *options, const char *path,
				   struct error *err)
{
	struct session *session = must_calloc(1, sizeof(*session));

	session->progress = progress__start();
	session->pool = pool__new(options->jobs);
	session->workers = must_calloc(pool__workers(session->pool), sizeof(*session->workers));
	session->passes.reader = reader__open(path, options->force, err);
	if (session->passes.reader && !open_parts(session, options, err))
		return session;
	session__close(session);
	return NULL;
}

struct session *session__open(const struct session_options *options, struct error *err)
{
	if (options->inputs.count > 1) {
		error__usage(err, "this command reads one recording, and -i names %zu",
			     options->inputs.count);
		return NULL;
	}
	return session__open_path(options, options->inputs.count ? options->inputs.at[0] : NULL,
				  err);
}

void session__close(struct session *session)
{
	struct index *index;

	if (!session)
		return;
	for (unsigned int i = 0; i < pool__workers(session->pool); i++) {
		if (session->workers[i])
			resolver__free(session->workers[i]->resolver);
		free(session->workers[i]);
	}
	index = &session->passes.index;
	if (index->plain)
		index->plain->free(index->plain);
	if (index->trace)
		index->trace->free(index->trace);
	free(session->workers);
	pool__free(session->pool);
	filter__free(session->filter);
	passes__free(&session->passes);
	timeline__free(session->recording.timeline);
	if (session->recording.dsos)
		dso_table__free(session->recording.dsos);
	if (session->passes.reader)
		reader__close(session->passes.reader);
	free(session);
}

struct recording *session__recording(struct session *session)
{
	return &session->recording;
}

struct reader *session__reader(struct session *session)
{
	return session->passes.reader;
}

struct pool *session__pool(struct session *session)
{
	return session->pool;
}

const struct filter *session__filter(const struct session *session)
{
	return session->filter;
}

static void flush_batch(struct sink *sink)
{
	struct worker *worker = (struct worker *)sink;
	const struct consumer *consumer = worker->consumer;
	struct batch *batch = sink->batch;

	batch->filled = sink->needs & (BIT(NR_SOURCE_COLUMNS) - 1);
	filter__apply(worker->filter, worker->resolver, batch, consumer->needs & BIT(COL_HIDDEN));
	if (batch->count) {
		resolver__fill(worker->resolver, batch, consumer->needs);
		consumer->consume(consumer->context, sink->worker, batch);
	}
	batch->count = 0;
}

static struct worker *get_worker(struct session *session, unsigned int number)
{
	struct worker *worker = session->workers[number];

	if (worker)
		return worker;
	worker = must_calloc(1, sizeof(*worker));
	worker->sink =
		(struct sink){ .batch = &worker->batch, .worker = number, .flush = flush_batch };
	worker->filter = session->filter;
	worker->resolver =
		resolver__new(session->recording.timeline, session->recording.env->nr_cpus);
	session->workers[number] = worker;
	return worker;
}

struct resolver *session__resolver(struct session *session, unsigned int worker)
{
	return get_worker(session, worker)->resolver;
}

void session__decode(struct session *session, unsigned int worker, const struct chunk *chunk,
		     const struct consumer *consumer)
{
	struct worker *own = get_worker(session, worker);

	if (!filter__passes_times(session->filter, chunk->first_time, chunk->last_time))
		return;
	own->consumer = consumer;
	own->sink.needs = resolver__with_inputs(consumer->needs | filter__needs(session->filter));
	chunk->source->decode(chunk->source, chunk, &own->sink);
	if (own->batch.count)
		flush_batch(&own->sink);
}

void session__keep_payloads(struct session *session)
{
	session->passes.index.keeps_payloads = true;
}

bool session__chunk_has_records(const struct session *session, const struct chunk *chunk)
{
	return chunk->source == session->passes.index.plain;
}

void session__release_pages(struct session *session)
{
	passes__release(&session->passes, 0, UINTPTR_MAX);
}

static int next_pass(struct session *session, struct pass *pass, struct error *err)
{
	int status = passes__next(&session->passes, pass, err);

	for (unsigned int i = 0; i < pool__workers(session->pool); i++)
		if (status > 0 && session->workers[i])
			resolver__forget(session->workers[i]->resolver);
	return status;
}

int session__next_pass(struct session *session, struct pass *pass, struct error *err)
{
	int status = next_pass(session, pass, err);

	progress__clear(&session->progress);
	return status;
}

/* One pass, shared out as runs of chunks. */
struct tasks {
	struct session *session;
	const struct consumer *consumer;
	struct pass pass;
	size_t task_size;
	VEC(size_t) starts; /* the first chunk of each task, and then the number of chunks */
};

static void plan_tasks(struct tasks *tasks)
{
	const struct pass *pass = &tasks->pass;
	size_t enough = TASKS_PER_WORKER * pool__workers(tasks->session->pool);
	u64 size = 0, current = UINT64_MAX;

	for (size_t i = 0; i < pass->nr_chunks; i++)
		size += pass->chunks[i].size;
	tasks->task_size = LARGEST_TASK;
	while (tasks->task_size > CHUNK_SIZE && size / tasks->task_size < enough)
		tasks->task_size /= 2;

	tasks->starts.count = 0;
	for (size_t i = 0; i < pass->nr_chunks; i++) {
		u64 window = (uintptr_t)pass->chunks[i].data / tasks->task_size;

		if (window != current)
			vec__push(&tasks->starts, i);
		current = window;
	}
	vec__push(&tasks->starts, pass->nr_chunks);
}

static void show_progress(struct tasks *tasks, size_t task)
{
	struct session *session = tasks->session;
	u64 done = task, total = tasks->starts.count;

	if (tasks->pass.horizon != UINT64_MAX)
		reader__progress(session->passes.reader, &done, &total);
	progress__show(&session->progress, "reading", done, total);
}

static void run_task(void *context, size_t task, unsigned int worker)
{
	struct tasks *tasks = context;
	const struct chunk *first = &tasks->pass.chunks[tasks->starts.at[task]];
	const struct chunk *end = &tasks->pass.chunks[tasks->starts.at[task + 1]];
	uintptr_t window = (uintptr_t)first->data / tasks->task_size * tasks->task_size;

	for (const struct chunk *chunk = first; chunk < end; chunk++)
		session__decode(tasks->session, worker, chunk, tasks->consumer);
	if (task % TASKS_PER_SWEEP == TASKS_PER_SWEEP - 1)
		session__release_pages(tasks->session);
	else if (tasks->task_size >= PAGES_GRAIN)
		passes__release(&tasks->session->passes, window, window + tasks->task_size);
	if (!worker)
		show_progress(tasks, task);
}

int session__run(struct session *session, const struct consumer *consumer, struct error *err)
{
	struct tasks tasks = { .session = session, .consumer = consumer };
	int status;

	while ((status = next_pass(session, &tasks.pass, err)) > 0) {
		plan_tasks(&tasks);
		pool__run(session->pool, tasks.starts.count - 1, run_task, &tasks);
	}
	session__release_pages(session);
	progress__clear(&session->progress);
	vec__free(&tasks.starts);
	return status;
}

struct audience {
	const struct consumer *consumers;
	size_t count;
};

static void consume_by_all(void *context, unsigned int worker, const struct batch *batch)
{
	const struct audience *audience = context;

	for (size_t i = 0; i < audience->count; i++)
		audience->consumers[i].consume(audience->consumers[i].context, worker, batch);
}

int session__run_all(struct session *session, const struct consumer *consumers, size_t count,
		     struct error *err)
{
	struct audience audience = { consumers, count };
	struct consumer all = { .consume = consume_by_all, .context = &audience };

	for (size_t i = 0; i < count; i++)
		all.needs |= consumers[i].needs;
	return session__run(session, &all, err);
}

static void give_notices(strings_t *lines)
{
	vec__each(line, lines)
		notice("%s", *line);
	strings__free(lines);
}

enum exit_status session__tell_losses(struct session *session)
{
	const struct recording *recording = &session->recording;
	strings_t lines = { 0 };
	char *damage = losses__describe_damage(&recording->losses,
					       reader__shortfall(session->passes.reader));
	enum exit_status status = damage ? EXIT_PARTIAL : EXIT_WHOLE;

	if (damage)
		notice("%s: %s", recording->path, damage);
	free(damage);
	losses__describe(&recording->losses, &lines);
	give_notices(&lines);
	return status;
}

enum exit_status session__conclude(struct session *session)
{
	enum exit_status status = session__tell_losses(session);
	strings_t lines = { 0 };

	dso_table__describe_problems(session->recording.dsos, &lines);
	give_notices(&lines);
	return status;
}
