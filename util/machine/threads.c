// SPDX-License-Identifier: GPL-2.0
/*
 * As in perf, a thread is known by its tid alone, outlives its EXIT record, since the kernel still
 * samples it after that, and keeps its mappings across exec until new ones hide them: a call chain
 * taken inside execve returns into the old program.
 */
#include "util/machine/threads.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/base/names.h"
#include "util/base/sort.h"

/* Numbers from here up are made from a pid, for processes that no record told of. */
#define FIRST_STRANGER_MEMORY_ID 0x80000000
/* A reservation may have merged with the guard of the stack above it. */
#define LARGEST_GUARD (64 * KIB)

struct turn {
	u64 since;
	struct task *task;
};

/* Every task that a tid has stood for. */
struct history {
	u64 tid;
	VEC(struct turn) turns;
	/* The steps of starting a thread that this one has taken so far. */
	const struct mapping *reservation;
	struct mapping *new_stack;
};

struct stranger_thread {
	struct thread_id id;
	struct thread *thread;
};

struct stranger_task {
	struct thread *thread;
	const struct task *leader;
	struct task *task;
};

struct threads {
	struct table histories;
	VEC(struct address_space *) spaces;
	struct address_space *empty_space;
	u32 deepest_space;
	VEC(struct memory_origin) origins; /* by memory_id, from 1 */

	/* Strangers are sampled threads that no record told of. Workers add them under the lock. */
	pthread_mutex_t lock;
	struct table stranger_threads;
	struct table stranger_tasks;
	struct names names;
	struct arena arena;
};

static struct address_space *add_space(struct threads *threads, const struct address_space *parent)
{
	vec__push(&threads->spaces, address_space__new(parent));
	threads->deepest_space =
		max_u64(threads->deepest_space, address_space__depth(vec__last(&threads->spaces)));
	return vec__last(&threads->spaces);
}

struct threads *threads__new(void)
{
	struct threads *threads = must_calloc(1, sizeof(*threads));

	threads->histories = TABLE_OF(struct history, 1);
	threads->stranger_threads = TABLE_OF(struct stranger_thread, 1);
	threads->stranger_tasks = TABLE_OF(struct stranger_task, 2);
	threads->empty_space = add_space(threads, NULL);
	pthread_mutex_init(&threads->lock, NULL);
	threads__rename(threads, (struct thread_id){ 0, 0 },
			threads__name(threads, "swapper", SIZE_MAX), false, 0);
	return threads;
}

void threads__free(struct threads *threads)
{
	for (u32 i = 0; i < threads->histories.count; i++)
		vec__free(&((struct history *)table__at(&threads->histories, i))->turns);
	vec__each(space, &threads->spaces)
		address_space__free(*space);
	vec__free(&threads->spaces);
	vec__free(&threads->origins);
	table__free(&threads->histories);
	table__free(&threads->stranger_threads);
	table__free(&threads->stranger_tasks);
	names__free(&threads->names);
	arena__free(&threads->arena);
	free(threads);
}

const char *threads__name(struct threads *threads, const char *name, size_t most)
{
	return names__intern(&threads->names, name, most);
}

static struct thread *new_thread(struct threads *threads, struct thread_id id)
{
	struct thread *thread = arena__alloc(&threads->arena, sizeof(*thread));
	char name[16];

	snprintf(name, sizeof(name), ":%d", id.tid);
	*thread = (struct thread){
		.pid = id.pid,
		.tid = id.tid,
		.last_comm = threads__name(threads, name, sizeof(name)),
		.leader = thread,
		.exited = STEP_NEVER,
	};
	return thread;
}

static struct task *new_task(struct threads *threads, struct task model)
{
	struct task *task = arena__alloc(&threads->arena, sizeof(*task));

	*task = model;
	return task;
}

static struct history *find_history(const struct threads *threads, s32 tid)
{
	return table__find(&threads->histories, &(u64){ (u32)tid });
}

static struct task *begin_turn(struct threads *threads, struct task model, step_t step)
{
	struct history *history = table__get(&threads->histories, &(u64){ (u32)model.thread->tid });

	model.since = step;
	model.until = STEP_NEVER;
	if (history->turns.count)
		vec__last(&history->turns).task->until = step;
	vec__push(&history->turns, (struct turn){ step, new_task(threads, model) });
	return vec__last(&history->turns).task;
}

static u32 new_memory(struct threads *threads)
{
	vec__push(&threads->origins, (struct memory_origin){ 0 });
	return threads->origins.count;
}

static struct task *current_task(struct threads *threads, struct thread_id id);

/* A thread shares the memory of its process's leader. A leader's memory begins as `inherited`. */
static struct task nameless_task(struct threads *threads, struct thread *thread,
				 const struct address_space *inherited)
{
	struct task task = { .thread = thread, .comm = thread->last_comm };

	if (thread->pid == thread->tid || thread->pid == -1) {
		task.space = add_space(threads, inherited);
		task.memory_id = new_memory(threads);
	} else {
		const struct task *leader =
			current_task(threads, (struct thread_id){ thread->pid, thread->pid });

		thread->leader = leader->thread;
		task.space = leader->space;
		task.memory_id = leader->memory_id;
	}
	return task;
}

/* A thread that is first heard of in passing has been there from the start. */
static struct task *current_task(struct threads *threads, struct thread_id id)
{
	const struct history *history = find_history(threads, id.tid);
	const struct stranger_thread *stranger;

	if (history)
		return vec__last(&history->turns).task;
	stranger = table__find(&threads->stranger_threads, &id);
	return begin_turn(
		threads,
		nameless_task(threads, stranger ? stranger->thread : new_thread(threads, id), NULL),
		0);
}

static void give_name(struct task *task, const char *name)
{
	task->comm = task->thread->last_comm = name;
	task->thread->first_comm = task->thread->first_comm ?: name;
	task->named = true;
}

void threads__rename(struct threads *threads, struct thread_id id, const char *name, bool is_exec,
		     step_t step)
{
	struct task task = *current_task(threads, id);

	give_name(&task, name);
	if (is_exec)
		task.memory_id = new_memory(threads);
	begin_turn(threads, task, step);
}

/*
 * glibc and musl reserve a stack with its guard, make all but the guard writable, and then clone.
 * A malloc arena is reserved too, but only its beginning is made writable.
 */
static void watch_for_stack(struct history *history, struct mapping *mapping)
{
	const struct mapping *reserved = history->reservation;

	if (mapping->dso->kind != DSO_ANONYMOUS)
		return;
	if (mapping->prot == PROT_NONE) {
		history->reservation = mapping;
		history->new_stack = NULL;
	} else if (reserved && mapping->prot & PROT_WRITE && mapping->start > reserved->start &&
		   mapping->start < reserved->end &&
		   mapping->end + LARGEST_GUARD >= reserved->end) {
		history->new_stack = mapping;
	}
}

static void give_stack(struct threads *threads, struct history *starter,
		       const struct thread *thread)
{
	struct thread_stack *stack;

	if (!starter->new_stack)
		return;
	stack = arena__alloc(&threads->arena, sizeof(*stack));
	*stack = (struct thread_stack){ thread, min_u64(starter->new_stack->end,
							starter->reservation->end) };
	starter->new_stack->stack = stack;
	starter->new_stack = NULL;
	starter->reservation = NULL;
}

void threads__fork(struct threads *threads, struct thread_id child, struct thread_id parent,
		   bool inherits_mappings, step_t step)
{
	const struct task *forker = current_task(threads, parent);
	struct task task;

	/* The tid was reused and the record of that was lost. */
	if (forker->thread->pid != parent.pid)
		forker = begin_turn(
			threads, nameless_task(threads, new_thread(threads, parent), NULL), step);
	task = nameless_task(threads, new_thread(threads, child),
			     inherits_mappings ? forker->space : NULL);
	if (forker->named)
		give_name(&task, forker->comm);
	if (child.pid == parent.pid)
		give_stack(threads, find_history(threads, parent.tid), task.thread);
	else if (child.pid == child.tid && inherits_mappings)
		vec__last(&threads->origins) = (struct memory_origin){ forker->memory_id, step };
	begin_turn(threads, task, step);
}

void threads__exit(struct threads *threads, struct thread_id id, step_t step)
{
	const struct history *history = find_history(threads, id.tid);
	struct thread *thread = history ? vec__last(&history->turns).task->thread : NULL;

	/* Old kernels say it twice. */
	if (thread)
		thread->exited = min_u64(thread->exited, step);
}

void threads__map(struct threads *threads, struct thread_id id, struct mapping *mapping)
{
	address_space__add(current_task(threads, id)->space, mapping);
	watch_for_stack(find_history(threads, id.tid), mapping);
}

/* NULL before the tid's first task, and then `*until` is lowered to when that begins. */
static const struct task *task_at(const struct threads *threads, s32 tid, step_t step,
				  step_t *until)
{
	const struct history *history = find_history(threads, tid);
	size_t count = history ? vec__count_up_to(&history->turns, step) : 0;

	if (count)
		return history->turns.at[count - 1].task;
	if (history)
		*until = min_u64(*until, history->turns.at[0].since);
	return NULL;
}

static const struct task *stranger_task(struct threads *threads, struct thread_id id,
					const struct task *leader, step_t until)
{
	struct stranger_thread *known = table__get(&threads->stranger_threads, &id);
	struct stranger_task *entry;

	if (!known->thread) {
		known->thread = new_thread(threads, id);
		known->thread->leader = leader ? leader->thread : known->thread;
	}
	entry = table__get(&threads->stranger_tasks,
			   &(struct stranger_task){ known->thread, leader, NULL });
	if (!entry->task || entry->task->until != until)
		entry->task = new_task(
			threads, (struct task){
					 .thread = known->thread,
					 .comm = known->thread->last_comm,
					 .space = leader ? leader->space : threads->empty_space,
					 .memory_id = leader ? leader->memory_id
							     : FIRST_STRANGER_MEMORY_ID | id.pid,
					 .since = leader ? leader->since : 0,
					 .until = until,
				 });
	return entry->task;
}

const struct task *threads__task(struct threads *threads, struct thread_id id, step_t step)
{
	step_t until = STEP_NEVER;
	const struct task *task = task_at(threads, id.tid, step, &until);
	const struct task *leader;

	if (task)
		return task;
	leader = task_at(threads, id.pid, step, &until);
	pthread_mutex_lock(&threads->lock);
	task = stranger_task(threads, id, leader, leader ? min_u64(until, leader->until) : until);
	pthread_mutex_unlock(&threads->lock);
	return task;
}

struct memory_origin threads__memory_origin(const struct threads *threads, u32 memory_id)
{
	return memory_id - 1 < threads->origins.count ? threads->origins.at[memory_id - 1]
						      : (struct memory_origin){ 0 };
}

u32 threads__fork_depth(const struct threads *threads)
{
	return threads->deepest_space;
}
