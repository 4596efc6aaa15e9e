// SPDX-License-Identifier: GPL-2.0
/*
 * Where a record starts is known only from the one before, which would make the index serial. So
 * workers guess: each takes a slice of the span, and walks from the first place in it that looks
 * like a record. A guess is kept only if the walk before it ended at that very place. Otherwise
 * the slice is walked again from there. The result is that of one serial walk.
 */
#include "util/pipeline/index.h"

#include "util/data/pages.h"
#include "util/pipeline/walk.h"

#define MAPPED_SLICE_SIZE (2 * PAGES_GRAIN)
#define STREAM_SLICE_SIZE (512 * KIB)
/* Side-band records are copied, so only this many slices are in hand at once. */
#define SLICES_PER_WORKER 8
/* No record is longer, so only a trace has no header in this many bytes. */
#define GUESS_RANGE (64 * KIB)

struct wave {
	struct terrain terrain;
	size_t slice_size;
	size_t start; /* of a record, for certain */
	struct walk *walks;
};

/* Slices end at multiples of their size in memory, where huge pages do. */
static size_t slice_end(const struct wave *wave, size_t slice)
{
	const struct span *span = wave->terrain.span;
	size_t into_slice = (uintptr_t)(span->data + wave->start) % wave->slice_size;

	return min_u64(span->size, wave->start + (slice + 1) * wave->slice_size - into_slice);
}

static void release(const struct span *span, size_t start, size_t end)
{
	if (span->mapped && span->size > MAPPED_SLICE_SIZE)
		pages__release(span->data + start, end - start);
}

static void walk_slice(void *context, size_t slice, UNUSED unsigned int worker)
{
	struct wave *wave = context;
	struct walk *walk = &wave->walks[slice];
	size_t begin = slice ? slice_end(wave, slice - 1) : wave->start;
	size_t end = slice_end(wave, slice), start = begin;

	if (slice) {
		size_t guess_end = min_u64(end, begin + GUESS_RANGE);

		start = terrain__find_record(&wave->terrain, start, guess_end);
		start = start < guess_end ? start : end;
	}
	walk__run(walk, &wave->terrain, start, end);
	release(wave->terrain.span, begin, end);
}

static void count_losses(struct losses *losses, const struct record *record)
{
	if (record->type == PERF_RECORD_LOST) {
		losses->ring_records += RECORD_AS(lost, record)->lost;
		losses->ring_overflows++;
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		losses->samples += RECORD_AS(lost_samples, record)->lost;
		if (record->misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF)
			losses->filtered_samples += RECORD_AS(lost_samples, record)->lost;
	} else if (record->type == PERF_RECORD_AUX) {
		losses->aux_truncated +=
			!!(RECORD_AS(aux, record)->flags & PERF_AUX_FLAG_TRUNCATED);
		losses->aux_collisions +=
			!!(RECORD_AS(aux, record)->flags & PERF_AUX_FLAG_COLLISION);
	}
}

static void note_break(struct index *index, const struct record *record)
{
	const struct perf_record_aux *aux = RECORD_AS(aux, record);

	if (aux->flags & PERF_AUX_FLAG_PARTIAL)
		index->trace->add_break(index->trace,
					event_list__sample_id(index->recording->events, record),
					aux->aux_offset + aux->aux_size);
}

/* Commands have made their plans from the events that the reader found. */
static void count_event(struct index *index)
{
	struct event_list *events = index->recording->events;
	size_t number = index->nr_attr_records++;

	if (number >= events->all.count || events->all.at[number]->synthesized)
		events->is_incomplete = true;
}

static void take_finding(struct index *index, const struct span *span,
			 const struct finding *finding)
{
	const struct record *record = (const struct record *)(finding + 1);
	u64 position = span->position + finding->offset;

	if (record->type == PERF_RECORD_FINISHED_ROUND) {
		index->round_ends[0] = index->round_ends[1];
		index->round_ends[1] = position + record->size;
	} else if (index->keeps_payloads && record__has_payload(record)) {
		vec__push(&index->chunks,
			  (struct chunk){ .source = index->plain,
					  .data = span->data + finding->offset,
					  .position = position,
					  .size = min_u64(finding->extent, UINT32_MAX) });
	} else if (record->type == PERF_RECORD_AUXTRACE && index->trace) {
		index->trace->add_buffer(index->trace,
					 (const struct record *)(span->data + finding->offset),
					 finding->extent - record->size, position, span->mapped);
	} else if (record->type == PERF_RECORD_HEADER_ATTR && index->env->pipe_mode) {
		count_event(index);
	} else if (record->type == PERF_RECORD_HEADER_BUILD_ID) {
		env__add_build_id(index->env, record);
	} else {
		timeline__add(index->recording->timeline, record, position);
		count_losses(&index->recording->losses, record);
		if (record->type == PERF_RECORD_AUX && index->trace)
			note_break(index, record);
	}
}

static void take_walk(struct index *index, const struct span *span, const struct walk *walk)
{
	for (size_t at = 0; at < walk->findings.length;) {
		const struct finding *finding = (const struct finding *)(walk->findings.data + at);

		take_finding(index, span, finding);
		at += sizeof(*finding) +
		      align_up(((const struct record *)(finding + 1))->size, sizeof(u64));
	}
	vec__each(chunk, &walk->chunks) {
		plain_source__admit(index->plain, chunk);
		vec__push(&index->chunks, *chunk);
	}
	index->recording->losses.skipped_bytes += walk->skipped_bytes;
	index->recording->losses.cut_bytes += walk->cut_bytes;
}

/* Returns where the next wave starts. */
static size_t run_wave(struct index *index, struct wave *wave, size_t most_slices)
{
	const struct span *span = wave->terrain.span;
	size_t nr_slices = 1, next = wave->start;

	while (nr_slices < most_slices && slice_end(wave, nr_slices - 1) < span->size)
		nr_slices++;
	pool__run(index->pool, nr_slices, walk_slice, wave);

	for (size_t slice = 0; slice < nr_slices; slice++) {
		struct walk *walk = &wave->walks[slice];
		size_t end = slice_end(wave, slice);

		if (next >= end)
			continue;
		if (walk->start != next)
			walk__run(walk, &wave->terrain, next, end);
		take_walk(index, span, walk);
		next = walk->end;
	}
	release(span, wave->start, next);
	return next;
}

void index__add_span(struct index *index, const struct span *span)
{
	/* A recording with a trace is mostly payloads, which one walk hops over. */
	size_t most_slices =
		index->env->auxtrace_info ? 1 : SLICES_PER_WORKER * pool__workers(index->pool);
	struct wave wave = {
		.terrain = terrain__of(span, index->recording->events),
		.slice_size = span->mapped ? MAPPED_SLICE_SIZE : STREAM_SLICE_SIZE,
		.walks = must_calloc(most_slices, sizeof(*wave.walks)),
	};

	while (wave.start < span->size) {
		wave.start = run_wave(index, &wave, most_slices);
		if (span->mapped)
			progress__show(index->progress, "indexing", wave.start, span->size);
	}
	for (size_t i = 0; i < most_slices; i++)
		walk__free(&wave.walks[i]);
	free(wave.walks);
	index->end = span->position + span->size;
}

static int compare_positions(const void *a, const void *b)
{
	return compare_u64(((const struct chunk *)a)->position,
			   ((const struct chunk *)b)->position);
}

void index__cut_trace(struct index *index, bool is_last)
{
	if (index->trace)
		index->trace->cut(index->trace, index->pool, is_last, &index->chunks);
	if (index->trace || index->keeps_payloads)
		vec__sort(&index->chunks, compare_positions);
}
