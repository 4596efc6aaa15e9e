// SPDX-License-Identifier: GPL-2.0
/*
 * Each process is replayed on its own, children first. What a child touched but never allocated may
 * have come from its parent, so that question is put to the parent, for the moment of the fork.
 */
#include "util/heap/replay.h"

#include <unistd.h>

#include "util/heap/live.h"
#include "util/heap/merge.h"
#include "util/heap/sites.h"
#include "util/pipeline/session.h"

/* Who owned an address at a time? */
struct question {
	u64 time;
	u64 address;
	u32 asker; /* the memory in which it was sampled */
};

struct memory {
	u64 id;
	s32 pid;
	const char *comm;
	VEC(struct question) questions;
	struct log_merge events;
	u64 stopped; /* when its log ended early, or 0 */
	bool was_traced;
};

/* An allocation of a parent, as a descendant has it. */
struct heirloom {
	u64 asker;
	u64 start;
	bool is_kept;
};

struct replay {
	struct timeline *timeline;
	struct tick_clock *clock;
	struct table memories;
	struct table heirlooms;
	struct sites *sites;
	heap_objects_t kept; /* `site` is a caller's number until the end */
};

static struct memory *get_memory(struct replay *replay, u64 id)
{
	return table__get(&replay->memories, &id);
}

static void ask_about_samples(void *context, UNUSED unsigned int worker, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct task *task = batch__task(batch, i);
		struct memory *memory = get_memory(context, task->memory_id);
		s64 address = batch->column[COL_ADDR][i];

		memory->pid = task->thread->pid;
		memory->comm = task->thread->leader->last_comm;
		if (address > 0)
			vec__push(&memory->questions,
				  (struct question){ batch->column[COL_TIME][i], address,
						     task->memory_id });
	}
}

static struct memory *memory_at(struct replay *replay, u32 pid, u64 ticks)
{
	return get_memory(replay, timeline__memory_id(replay->timeline, pid,
						      tick_clock__time(replay->clock, ticks)));
}

/* Past the end of the list, any process may have stopped. */
static void note_stops(struct replay *replay, const struct log_header *header)
{
	size_t count = header->nr_stops;

	for (u32 i = 0; count > LOG_MOST_STOPS && i < replay->memories.count; i++)
		((struct memory *)table__at(&replay->memories, i))->stopped =
			tick_clock__time(replay->clock, header->stops[LOG_MOST_STOPS - 1].ticks);
	for (size_t i = 0; i < min_u64(count, LOG_MOST_STOPS); i++) {
		const struct log_stop *stop = &header->stops[i];
		struct memory *memory = memory_at(replay, stop->pid, stop->ticks);

		memory->stopped = tick_clock__time(replay->clock, stop->ticks);
		memory->was_traced = true;
	}
}

/* A block that was claimed but never begun is a hole of zeros. */
static void sort_blocks(struct replay *replay, const u8 *log, size_t log_size)
{
	size_t page = getpagesize();

	for (size_t offset = page, size; offset + page <= log_size; offset += size) {
		const struct log_block *block = (const struct log_block *)(log + offset);
		struct memory *memory;

		size = block->size;
		if (!size || size % page || size > log_size - offset) {
			size = page;
			continue;
		}
		memory = memory_at(replay, block->pid, block->first_ticks);
		memory->was_traced = true;
		log_merge__add(&memory->events, block, size);
	}
}

/* `time` is when the memory began, or 0 if it is not a copy. */
static u32 parent_of(const struct replay *replay, u32 memory_id, u64 *time)
{
	struct memory_origin origin = timeline__memory_origin(replay->timeline, memory_id);

	*time = timeline__time_of(replay->timeline, origin.step);
	return origin.parent;
}

static void keep(struct replay *replay, const struct memory *memory,
		 const struct question *question, struct live_allocation *allocation)
{
	struct heap_object object = {
		.start = allocation->start,
		.size = allocation->end - allocation->start,
		.born = allocation->born,
		.died = get_memory(replay, question->asker)->stopped ?: UINT64_MAX,
		.pid = get_memory(replay, question->asker)->pid,
		.site = allocation->caller,
	};
	struct heirloom *heirloom;

	if (question->asker == memory->id) {
		if (!allocation->kept) {
			vec__push(&replay->kept, object);
			allocation->kept = replay->kept.count;
		}
		return;
	}
	heirloom = table__get(&replay->heirlooms,
			      &(struct heirloom){ question->asker, object.start, false });
	if (!heirloom->is_kept) {
		parent_of(replay, question->asker, &object.born);
		vec__push(&replay->kept, object);
	}
	heirloom->is_kept = true;
}

static void play_until(struct replay *replay, struct memory *memory, struct live_set *live,
		       u64 limit)
{
	for (const struct log_cursor *next; (next = log_merge__peek(&memory->events));
	     log_merge__advance(&memory->events)) {
		u64 time = tick_clock__time(replay->clock, next->event.ticks);

		if (time > limit)
			break;
		if (next->event.kind == LOG_CALLER)
			sites__add_caller(replay->sites, &next->event, next->block->pid, time);
		else
			live_set__apply(live, &next->event, time);
	}
}

/* Sorts `order` by address to list the distinct ones, and then by time. */
static u64 *list_addresses(const struct memory *memory, struct keyed *order, size_t *nr_addresses)
{
	size_t count = memory->questions.count;
	u64 *addresses = must_calloc(count, sizeof(*addresses));

	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed){ memory->questions.at[i].address, i };
	sort_keyed(order, count);
	*nr_addresses = 0;
	for (size_t i = 0; i < count; i++) {
		if (!i || order[i].key != addresses[*nr_addresses - 1])
			addresses[(*nr_addresses)++] = order[i].key;
		order[i].key = memory->questions.at[order[i].value].time;
	}
	sort_keyed(order, count);
	return addresses;
}

static void play(struct replay *replay, struct memory *memory)
{
	struct keyed *order = must_calloc(memory->questions.count, sizeof(*order));
	size_t nr_addresses;
	u64 *addresses = list_addresses(memory, order, &nr_addresses);
	struct live_set *live = live_set__new(addresses, nr_addresses, &replay->kept);
	u64 fork_time;
	u32 parent = parent_of(replay, memory->id, &fork_time);

	for (size_t i = 0; i < memory->questions.count; i++) {
		struct question question = memory->questions.at[order[i].value];
		struct live_allocation *allocation;

		if (memory->stopped && question.time >= memory->stopped)
			break;
		play_until(replay, memory, live, question.time);
		allocation = live_set__find(live, question.address);
		question.time = fork_time;
		if (allocation)
			keep(replay, memory, &question, allocation);
		else if (parent)
			vec__push(&get_memory(replay, parent)->questions, question);
	}
	play_until(replay, memory, live, UINT64_MAX);
	live_set__free(live);
	free(addresses);
	free(order);
	vec__free(&memory->questions);
	vec__free(&memory->events.cursors);
}

static void play_all(struct replay *replay)
{
	VEC(struct keyed) by_age = { 0 };
	strings_t untraced = { 0 };

	/* Ancestors are added first, so that no memory moves during a replay. */
	for (u32 i = 0; i < replay->memories.count; i++) {
		const struct memory *memory = table__at(&replay->memories, i);
		u64 fork_time;
		u32 parent = parent_of(replay, memory->id, &fork_time);

		vec__push(&by_age, (struct keyed){ ~memory->id, i });
		if (parent)
			get_memory(replay, parent);
		else if (!memory->was_traced && memory->comm &&
			 !strings__contain(&untraced, memory->comm))
			vec__push(&untraced, must_strdup(memory->comm));
	}
	sort_keyed(by_age.at, by_age.count);
	vec__each(youngest, &by_age)
		play(replay, table__at(&replay->memories, youngest->value));
	vec__each(comm, &untraced)
		notice("--heap could not follow '%s': it is statically linked or set-uid, has its own malloc, or lost LD_PRELOAD",
		       *comm);
	strings__free(&untraced);
	vec__free(&by_age);
}

static void write_objects(struct replay *replay, struct text *out)
{
	size_t count = 0;

	vec__each(object, &replay->kept) {
		object->site = sites__id_of(replay->sites, object->site, out);
		if (object->site)
			replay->kept.at[count++] = *object;
	}
	heap_objects__write(out, replay->kept.at, count);
}

int heap__replay(const char *path, const u8 *log, size_t log_size, struct tick_clock *clock,
		 struct text *out, struct error *err)
{
	struct session_options options = { .force = true, .jobs = 1, .itrace = "M" };
	struct session *session = session__open_path(&options, path, err);
	struct replay replay = {
		.clock = clock,
		.memories = TABLE_OF(struct memory, 1),
		.heirlooms = TABLE_OF(struct heirloom, 2),
	};
	int status;

	if (!session)
		return -1;
	replay.timeline = session__recording(session)->timeline;
	replay.sites = sites__new(replay.timeline, session__resolver(session, 0));
	status = session__run(session,
			      &(struct consumer){ BIT(COL_TASK) | BIT(COL_TIME) | BIT(COL_ADDR),
						  ask_about_samples, &replay },
			      err);
	sort_blocks(&replay, log, log_size);
	note_stops(&replay, (const struct log_header *)log);
	play_all(&replay);
	write_objects(&replay, out);

	vec__free(&replay.kept);
	table__free(&replay.memories);
	table__free(&replay.heirlooms);
	sites__free(replay.sites);
	session__close(session);
	return status;
}
