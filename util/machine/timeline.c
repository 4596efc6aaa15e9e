// SPDX-License-Identifier: GPL-2.0
#include "util/machine/timeline.h"

#include "util/base/sort.h"

#define MAX_CHANGES 50000000
#define MAX_FORK_DEPTH 1024
#define MAX_COMM_LENGTH 255

enum change_kind {
	MAP,
	RENAME,
	EXEC,
	FORK,
	FORK_WITHOUT_MAPPINGS,
	EXIT,
};

/* A record that has been added and waits for its turn. */
struct change {
	u64 time;
	u32 arrival; /* its index in `arrivals` */
	enum change_kind kind;
	struct thread_id id;
	union {
		struct mapping *mapping;
		const char *name;
		struct thread_id parent;
	};
};

struct arrival {
	u64 position;
	step_t step; /* the highest among the records up to this one that have been applied */
};

struct cgroup {
	u64 id;
	const char *path;
};

struct deferred_chain {
	u64 cookie;
	u64 *words; /* the count, and then the frames */
};

struct timeline {
	const struct event_list *events;
	struct dso_table *dsos;
	bool has_time;

	VEC(struct change) waiting;
	VEC(struct moment) steps;     /* of the applied changes, in order */
	VEC(struct arrival) arrivals; /* of all changes, in file order */

	struct threads *threads;
	struct address_space *kernel;
	struct schedule schedule;
	struct parallelism parallelism;
	struct heap *heap;
	struct arena mappings;
	struct table cgroups;
	struct table deferred_chains;
	struct arena deferred_words;
};

struct timeline *timeline__new(const struct event_list *events, struct dso_table *dsos)
{
	struct timeline *timeline = must_calloc(1, sizeof(*timeline));

	timeline->events = events;
	timeline->dsos = dsos;
	vec__each(event, &events->all)
		if ((*event)->attr.sample_id_all && (*event)->attr.sample_type & PERF_SAMPLE_TIME)
			timeline->has_time = true;
	timeline->threads = threads__new();
	timeline->heap = heap__new();
	timeline->cgroups = TABLE_OF(struct cgroup, 1);
	timeline->deferred_chains = TABLE_OF(struct deferred_chain, 1);
	timeline->kernel = address_space__new(NULL);
	return timeline;
}

void timeline__free(struct timeline *timeline)
{
	if (!timeline)
		return;
	vec__free(&timeline->waiting);
	vec__free(&timeline->steps);
	vec__free(&timeline->arrivals);
	threads__free(timeline->threads);
	address_space__free(timeline->kernel);
	heap__free(timeline->heap);
	schedule__free(&timeline->schedule);
	parallelism__free(&timeline->parallelism);
	arena__free(&timeline->mappings);
	table__free(&timeline->cgroups);
	table__free(&timeline->deferred_chains);
	arena__free(&timeline->deferred_words);
	free(timeline);
}

static bool is_switch(u32 type)
{
	return type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE ||
	       type == PERF_RECORD_ITRACE_START;
}

bool timeline__wants(u32 type)
{
	return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
	       type == PERF_RECORD_KSYMBOL || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_CGROUP ||
	       type == RECORD_CALLCHAIN_DEFERRED || type == PERF_RECORD_HEADER_EVENT_TYPE ||
	       is_switch(type);
}

static bool parse_change(struct timeline *timeline, const struct record *record,
			 struct change *change)
{
	const struct perf_record_comm *comm = RECORD_AS(comm, record);
	const struct perf_record_fork *fork = RECORD_AS(fork, record);
	struct mapping mapping;

	/* COMM and MMAP begin alike. A kernel mapping has no use for these. */
	change->id = (struct thread_id){ comm->pid, comm->tid };
	switch (record->type) {
	case PERF_RECORD_COMM:
		change->kind = record->misc & PERF_RECORD_MISC_COMM_EXEC ? EXEC : RENAME;
		change->name = threads__name(
			timeline->threads, comm->comm,
			min_u64(record__room_from(record, comm->comm), MAX_COMM_LENGTH));
		return true;
	case PERF_RECORD_FORK:
		/* perf sets this on the forks that it makes up for tasks that were already running.
		 */
		change->kind =
			record->misc & PERF_RECORD_MISC_FORK_EXEC ? FORK_WITHOUT_MAPPINGS : FORK;
		change->id = (struct thread_id){ fork->pid, fork->tid };
		change->parent = (struct thread_id){ fork->ppid, fork->ptid };
		return true;
	case PERF_RECORD_EXIT:
		change->kind = EXIT;
		change->id = (struct thread_id){ fork->pid, fork->tid };
		return true;
	default:
		if (!mapping__from_record(&mapping, record, timeline->dsos))
			return false;
		change->kind = MAP;
		change->mapping = arena__alloc(&timeline->mappings, sizeof(mapping));
		*change->mapping = mapping;
		return true;
	}
}

static void add_cgroup(struct timeline *timeline, const struct record *record)
{
	const char *path = RECORD_AS(cgroup, record)->path;
	struct cgroup *cgroup = table__get(&timeline->cgroups, &(u64){ load_u64(record + 1) });

	if (!cgroup->path)
		cgroup->path =
			threads__name(timeline->threads, path,
				      min_u64(record__room_from(record, path), PATH_MAX - 1));
}

const char *timeline__cgroup(const struct timeline *timeline, u64 id)
{
	const struct cgroup *cgroup = table__find(&timeline->cgroups, &id);

	return cgroup ? cgroup->path : NULL;
}

static void add_deferred_chain(struct timeline *timeline, const struct record *record)
{
	struct bytes body = { .at = (const u8 *)(record + 1),
			      .left = record->size - sizeof(*record) };
	u64 cookie = bytes__u64(&body), count = bytes__u64(&body);
	struct deferred_chain *chain = table__get(&timeline->deferred_chains, &cookie);

	if (chain->words || count > body.left / sizeof(u64))
		return;
	chain->words = arena__alloc(&timeline->deferred_words, (1 + count) * sizeof(u64));
	chain->words[0] = count;
	memcpy(chain->words + 1, body.at, count * sizeof(u64));
}

struct call_chain timeline__call_chain(const struct timeline *timeline, const void *part)
{
	struct call_chain chain = call_chain__of(part);
	const struct deferred_chain *deferred;
	u64 cookie;

	if (call_chain__cookie(&chain, &cookie) &&
	    (deferred = table__find(&timeline->deferred_chains, &cookie)))
		chain.deferred = deferred->words;
	return chain;
}

void timeline__add(struct timeline *timeline, const struct record *record, u64 position)
{
	struct change change = { .arrival = timeline->arrivals.count };
	struct extension extension;
	struct sample_id id;

	if (extension__parse(record, &extension))
		heap__add(timeline->heap, &extension);
	if (!timeline__wants(record->type) || record->type >= PERF_RECORD_USER_TYPE_START)
		return;
	id = event_list__sample_id(timeline->events, record);
	parallelism__add(&timeline->parallelism, record, id.time);
	if (is_switch(record->type)) {
		schedule__add(&timeline->schedule, record, id);
	} else if (record->type == PERF_RECORD_CGROUP) {
		add_cgroup(timeline, record);
	} else if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		add_deferred_chain(timeline, record);
	} else if (timeline->arrivals.count <= MAX_CHANGES &&
		   parse_change(timeline, record, &change)) {
		change.time = id.time == UINT64_MAX ? 0 : id.time;
		vec__push(&timeline->waiting, change);
		vec__push(&timeline->arrivals, (struct arrival){ .position = position });
	}
}

static void apply(struct timeline *timeline, const struct change *change)
{
	struct arrival *arrival = &timeline->arrivals.at[change->arrival];
	struct moment moment = { change->time, arrival->position };

	/* Steps are final, so a record that comes after its time was applied goes last. */
	if (timeline->steps.count)
		moment.time = max_u64(moment.time, vec__last(&timeline->steps).time);
	vec__push(&timeline->steps, moment);
	arrival->step = timeline->steps.count;

	switch (change->kind) {
	case MAP:
		change->mapping->since = arrival->step;
		if (change->mapping->in_kernel)
			address_space__add(timeline->kernel, change->mapping);
		else
			threads__map(timeline->threads, change->id, change->mapping);
		break;
	case EXIT:
		threads__exit(timeline->threads, change->id, arrival->step);
		break;
	case RENAME:
	case EXEC:
		threads__rename(timeline->threads, change->id, change->name, change->kind == EXEC,
				arrival->step);
		break;
	case FORK:
	case FORK_WITHOUT_MAPPINGS:
		threads__fork(timeline->threads, change->id, change->parent, change->kind == FORK,
			      arrival->step);
		break;
	}
}

void timeline__advance(struct timeline *timeline, u64 time)
{
	size_t first_arrival = timeline->arrivals.count, nr_left = 0;
	VEC(struct keyed) due = { 0 };

	for (size_t i = 0; i < timeline->waiting.count; i++) {
		if (timeline->waiting.at[i].time > time)
			continue;
		vec__push(&due, (struct keyed){ timeline->waiting.at[i].time, i });
		first_arrival = min_u64(first_arrival, timeline->waiting.at[i].arrival);
	}
	sort_keyed(due.at, due.count);
	vec__each(change, &due)
		apply(timeline, &timeline->waiting.at[change->value]);
	vec__free(&due);

	vec__each(change, &timeline->waiting)
		if (change->time > time)
			timeline->waiting.at[nr_left++] = *change;
	timeline->waiting.count = nr_left;
	if (!nr_left)
		vec__free(&timeline->waiting);

	for (size_t i = max_u64(first_arrival, 1); i < timeline->arrivals.count; i++)
		timeline->arrivals.at[i].step =
			max_u64(timeline->arrivals.at[i].step, timeline->arrivals.at[i - 1].step);
	schedule__settle(&timeline->schedule);
	parallelism__advance(&timeline->parallelism, time);
}

int timeline__check(const struct timeline *timeline, struct error *err)
{
	if (timeline->arrivals.count > MAX_CHANGES)
		return error__set(
			err,
			"it has more mappings, forks, exits and renamings than the limit of %d",
			MAX_CHANGES);
	if (threads__fork_depth(timeline->threads) > MAX_FORK_DEPTH)
		return error__set(err, "it has a chain of forks deeper than the limit of %d",
				  MAX_FORK_DEPTH);
	return 0;
}

struct step_window timeline__step_at(const struct timeline *timeline, struct moment moment)
{
	const struct moment *steps = timeline->steps.at;
	struct step_window window = { .first_time = 1, .last_time = 0 };
	size_t count;

	if (!timeline->has_time || !moment.time) {
		window.step = timeline__step_at_position(timeline, moment.position);
		return window;
	}
	count = vec__count_up_to(&timeline->steps, moment.time);
	if (count && steps[count - 1].time == moment.time) {
		size_t earlier = vec__count_up_to(&timeline->steps, moment.time - 1);

		window.step = earlier + count_up_to(&steps[earlier].position, count - earlier,
						    sizeof(*steps), moment.position);
		return window;
	}
	window.step = count;
	window.first_time = count ? steps[count - 1].time + 1 : 1;
	window.last_time = count < timeline->steps.count ? steps[count].time - 1 : UINT64_MAX;
	return window;
}

step_t timeline__step_at_position(const struct timeline *timeline, u64 position)
{
	size_t count = vec__count_up_to(&timeline->arrivals, position);

	return count ? timeline->arrivals.at[count - 1].step : 0;
}

const struct task *timeline__task(struct timeline *timeline, s32 pid, s32 tid, step_t step)
{
	return threads__task(timeline->threads, (struct thread_id){ pid, tid }, step);
}

const struct address_space *timeline__kernel(const struct timeline *timeline)
{
	return timeline->kernel;
}

struct running timeline__running(const struct timeline *timeline, s32 cpu, u64 time)
{
	return schedule__running(&timeline->schedule, cpu, time);
}

u64 timeline__time_of(const struct timeline *timeline, step_t step)
{
	return step ? timeline->steps.at[step - 1].time : 0;
}

struct memory_origin timeline__memory_origin(const struct timeline *timeline, u32 memory_id)
{
	return threads__memory_origin(timeline->threads, memory_id);
}

u32 timeline__memory_id(struct timeline *timeline, s32 pid, u64 time)
{
	return timeline__task(timeline, pid, pid, vec__count_up_to(&timeline->steps, time))
		->memory_id;
}

static u32 memory_id_of(void *timeline, s32 pid, u64 time)
{
	return timeline__memory_id(timeline, pid, time);
}

void timeline__finish(struct timeline *timeline)
{
	timeline__advance(timeline, UINT64_MAX);
	heap__settle(timeline->heap, memory_id_of, timeline);
}

const struct heap *timeline__heap(const struct timeline *timeline)
{
	return timeline->heap;
}

struct parallelism_level timeline__parallelism(const struct timeline *timeline, u64 time)
{
	return parallelism__at(&timeline->parallelism, time);
}
