// SPDX-License-Identifier: GPL-2.0
/*
 * First, which samples show contention at all. A line moves once whenever its work changes hands:
 * at a first read, at a change of phase, after a migration or a free. So only what recurs counts:
 * a snoop that none of those explains, or an access that falls between two conflicting ones.
 *
 * Then, what each of those samples was contending for: bytes that other threads use too, or bytes
 * that only lie beside theirs. That is settled by how each byte was used over the whole contended
 * time, since the neighbours of one sample are a matter of chance.
 */
#include "util/analysis/sharing-judge.h"

/* How many samples before and after one are searched for a conflict. */
#define REACH 4
/* More samples in a row than this with no conflict among them are a phase... */
#define LONGEST_VISIT 8
/* ...and snoops in its opening, with none later, only fetched the line. */
#define OPENING_PART 4
#define LONGEST_OPENING 16
/* Bytes are common if they changed threads this often, and once for so many signs on them. */
#define LEAST_HANDOVERS 3
#define SIGNS_PER_HANDOVER 10
/* With fewer writes, a single writer may be chance. */
#define LEAST_OWNER_WRITES 8
/* The lesser kind of sharing makes a verdict mixed from this size on. */
#define LEAST_MIXED_PERCENT 15
#define LEAST_MIXED_SIGNS 3

#define SEVERAL_THREADS ((const struct thread *)1)

struct byte_use {
	const struct thread *user; /* NULL, the only one, or SEVERAL_THREADS */
	const struct thread *writer;
	const struct touch *last;
	u32 nr_writes;
	u32 nr_handovers;
	u32 nr_signs;
};

struct line_use {
	struct byte_use *bytes;
	u32 size;
	bool writes_unseen;   /* though snoops prove some, so any access may be one */
	struct table sharers; /* the threads that use shared bytes */
};

struct newcomer {
	const struct thread *thread;
	const struct allocation *allocation;
};

static bool touch__is_sign(const struct touch *touch)
{
	return touch->snoop_counts || touch->interleaved;
}

/* Whether it was the first time that `table` saw this key. */
static bool is_new(struct table *table, const void *key)
{
	u32 before = table->count;

	table__get(table, key);
	return table->count > before;
}

/* Whether one was in memory that was freed before the other's was allocated. */
static bool is_reuse(const struct touch *a, const struct touch *b)
{
	return a->allocation && b->allocation &&
	       (a->allocation->died <= b->allocation->born ||
		b->allocation->died <= a->allocation->born);
}

static bool conflict(const struct touch *a, const struct touch *b)
{
	return a->thread != b->thread && (a->writes || b->writes) &&
	       (a->cpu != b->cpu || a->cpu < 0) && !is_reuse(a, b) && !b->untimed;
}

static const struct touch *nearest_conflict(const struct touch *touch, long direction, size_t room)
{
	for (size_t i = 1; i <= min_u64(room, REACH); i++)
		if (conflict(touch, touch + direction * (long)i))
			return touch + direction * (long)i;
	return NULL;
}

static bool is_interleaved(const struct touch *touches, size_t count, size_t i, u64 close_time)
{
	const struct touch *touch = &touches[i], *before, *after;

	if (touch->untimed || !i || i + 1 == count || touch[1].time - touch[-1].time > close_time)
		return false;
	before = nearest_conflict(touch, -1, i);
	after = before ? nearest_conflict(touch, 1, count - i - 1) : NULL;
	return after && after->time - before->time <= close_time;
}

/* How long the line stays with one thread and CPU, or is only read. */
static size_t run_length(const struct touch *touches, size_t count)
{
	size_t alone = 1, reads = 0;

	while (alone < count && touches[alone].thread == touches->thread &&
	       touches[alone].cpu == touches->cpu)
		alone++;
	while (reads < count && !touches[reads].writes)
		reads++;
	return max_u64(alone, reads);
}

static bool only_fetches_line(const struct touch *run, size_t length)
{
	if (length <= LONGEST_VISIT)
		return false;
	for (size_t i = min_u64(length / OPENING_PART, LONGEST_OPENING); i < length; i++)
		if (run[i].snoop_counts)
			return false;
	return true;
}

static void excuse_snoops(struct touch *touches, size_t count)
{
	struct table seen = TABLE_OF(struct newcomer, 2);

	for (size_t i = 0, length; i < count; i += length) {
		struct touch *run = &touches[i];
		bool fetches;

		length = run_length(run, count - i);
		fetches = only_fetches_line(run, length);
		for (struct touch *touch = run; touch < run + length; touch++)
			if (touch->snoop_counts &&
			    (is_new(&seen,
				    &(struct newcomer){ touch->thread, touch->allocation }) ||
			     fetches))
				touch->snoop_counts = false;
	}
	table__free(&seen);
}

/* Returns the number of signs, and sets the span that holds them. */
static size_t mark_signs(struct touch *touches, size_t count, u64 close_time,
			 struct judgement *judgement)
{
	size_t nr_snoops = 0, nr_signs = 0;

	for (size_t i = 0; i < count; i++) {
		touches[i].snoop_counts = touches[i].hitm || touches[i].peer;
		touches[i].interleaved = is_interleaved(touches, count, i, close_time);
		nr_snoops += touches[i].snoop_counts;
	}
	if (nr_snoops)
		excuse_snoops(touches, count);
	for (size_t i = 0; i < count; i++) {
		if (!touch__is_sign(&touches[i]))
			continue;
		if (!nr_signs++)
			judgement->first = i;
		judgement->count = i + 1 - judgement->first;
	}
	return nr_signs;
}

static void note_thread(const struct thread **known, const struct thread *thread)
{
	*known = !*known || *known == thread ? thread : SEVERAL_THREADS;
}

static bool is_other_than(const struct thread *known, const struct thread *thread)
{
	return known && known != thread;
}

static void line_use__add(struct line_use *line, const struct touch *touch)
{
	bool writes = touch->writes || line->writes_unseen;

	for (struct byte_use *byte = &line->bytes[touch->offset]; byte < &line->bytes[touch->end];
	     byte++) {
		note_thread(&byte->user, touch->thread);
		if (writes)
			note_thread(&byte->writer, touch->thread);
		byte->nr_writes += writes;
		byte->nr_signs += touch__is_sign(touch);
		byte->nr_handovers += byte->last && byte->last->thread != touch->thread &&
				      !is_reuse(byte->last, touch);
		byte->last = touch;
	}
}

static enum member_role byte_use__role(const struct byte_use *byte)
{
	if (!byte->nr_writes)
		return MEMBER_READ;
	if (byte->nr_handovers >= LEAST_HANDOVERS &&
	    (u64)byte->nr_handovers * SIGNS_PER_HANDOVER >= byte->nr_signs)
		return MEMBER_SHARED;
	return MEMBER_OWNED;
}

static const struct thread *byte_use__owner(const struct byte_use *byte)
{
	return byte->nr_writes >= LEAST_OWNER_WRITES && byte->writer != SEVERAL_THREADS
		       ? byte->writer
		       : NULL;
}

/* Of a wide access, the byte that others want most. */
static const struct byte_use *line_use__busiest(const struct line_use *line,
						const struct touch *touch)
{
	const struct byte_use *busiest = &line->bytes[touch->offset];

	for (u32 i = touch->offset + 1; i < touch->end; i++)
		if (line->bytes[i].nr_handovers > busiest->nr_handovers)
			busiest = &line->bytes[i];
	return busiest;
}

static bool line_use__has_other_owner(const struct line_use *line, const struct thread *thread)
{
	for (u32 i = 0; i < line->size; i++)
		if (is_other_than(byte_use__owner(&line->bytes[i]), thread))
			return true;
	return false;
}

/* Whether another thread uses other bytes of the line, where those or these are written. */
static bool line_use__has_neighbour(const struct line_use *line, const struct touch *touch,
				    bool written)
{
	for (u32 i = 0; i < line->size; i++) {
		const struct byte_use *byte = &line->bytes[i];

		if (is_other_than(written ? byte->user : byte->writer, touch->thread) &&
		    (i < touch->offset || i >= touch->end))
			return true;
	}
	return false;
}

static enum verdict line_use__explain(const struct line_use *line, const struct touch *touch)
{
	const struct byte_use *byte = line_use__busiest(line, touch);
	enum member_role role = byte_use__role(byte);

	/* Two writers with a place each are in each other's way, whoever else looks on. */
	if (byte_use__owner(byte) == touch->thread &&
	    line_use__has_other_owner(line, touch->thread))
		return VERDICT_FALSE_SHARING;
	if (role == MEMBER_SHARED)
		return VERDICT_TRUE_SHARING;
	/* Like the kind of a mutex: its reader is about to need the line anyway. */
	if (role == MEMBER_READ && table__find(&line->sharers, &touch->thread))
		return VERDICT_TRUE_SHARING;
	if (line_use__has_neighbour(line, touch, role != MEMBER_READ))
		return VERDICT_FALSE_SHARING;
	return byte->nr_handovers ? VERDICT_TRUE_SHARING : VERDICT_NONE;
}

static void line_use__study(struct line_use *line, const struct touch *touches, size_t count)
{
	line->writes_unseen = true;
	for (size_t i = 0; i < count && line->writes_unseen; i++)
		line->writes_unseen = !touches[i].writes;
	for (size_t i = 0; i < count; i++)
		line_use__add(line, &touches[i]);
	for (size_t i = 0; i < count; i++)
		if (byte_use__role(line_use__busiest(line, &touches[i])) == MEMBER_SHARED)
			table__get_inline(&line->sharers, &(u64){ (u64)touches[i].thread }, 1);
}

static void evidence__add(struct sharing_evidence *evidence, const struct touch *touch,
			  enum verdict explanation)
{
	if (explanation == VERDICT_NONE)
		return;
	*(explanation == VERDICT_TRUE_SHARING ? &evidence->for_same_bytes
					      : &evidence->for_other_bytes) += 1;
	if (touch->snoop_counts)
		*(touch->hitm ? &evidence->hitms : &evidence->peer_snoops) += 1;
	else
		evidence->interleaved++;
}

static enum verdict evidence__verdict(const struct sharing_evidence *evidence)
{
	u64 same = evidence->for_same_bytes, other = evidence->for_other_bytes;
	u64 lesser = min_u64(same, other);

	if (same + other < SHARING_LEAST_EVIDENCE)
		return VERDICT_NONE;
	if (lesser >= LEAST_MIXED_SIGNS && lesser * 100 >= (same + other) * LEAST_MIXED_PERCENT)
		return VERDICT_MIXED;
	return same > other ? VERDICT_TRUE_SHARING : VERDICT_FALSE_SHARING;
}

void judge_line(struct touch *touches, size_t count, u32 line_size, u64 close_time,
		struct judgement *judgement)
{
	struct line_use line = { .size = line_size, .sharers = TABLE_OF(u64, 1) };
	struct sharing_evidence *evidence = &judgement->evidence;
	u32 nr_snoops = 0;

	memset(judgement, 0, offsetof(struct judgement, role));
	if (mark_signs(touches, count, close_time, judgement) < SHARING_LEAST_EVIDENCE)
		return;
	for (size_t i = 0; i < count; i++)
		nr_snoops += touches[i].hitm || touches[i].peer;
	touches += judgement->first;
	line.bytes = must_calloc(line_size, sizeof(*line.bytes));
	line_use__study(&line, touches, judgement->count);
	for (const struct touch *touch = touches; touch < touches + judgement->count; touch++)
		if (touch__is_sign(touch))
			evidence__add(evidence, touch, line_use__explain(&line, touch));
	evidence->other_snoops = nr_snoops - evidence->hitms - evidence->peer_snoops;
	judgement->verdict = evidence__verdict(evidence);
	for (u32 i = 0; i < line_size; i++)
		judgement->role[i] = byte_use__role(&line.bytes[i]);
	table__free(&line.sharers);
	free(line.bytes);
}
