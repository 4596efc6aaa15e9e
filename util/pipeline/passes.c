// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/passes.h"

#include "util/data/pages.h"

/* A trace buffer is written when it fills, so it holds records from many rounds ago. */
#define TRACE_LOOKAHEAD (48 * MIB)
/* For a stream that has no rounds, or huge ones. */
#define LONGEST_LOOKAHEAD (512 * MIB)

static u64 back_from(u64 position, u64 distance)
{
	return position - min_u64(position, distance);
}

/* The chunks that nothing still to be read can affect. */
static size_t count_settled_chunks(const struct passes *passes)
{
	const struct index *index = &passes->index;
	u64 settled = max_u64(index->round_ends[0], back_from(index->end, LONGEST_LOOKAHEAD));
	size_t count = 0;

	if (index->trace)
		settled = min_u64(settled, back_from(index->end, TRACE_LOOKAHEAD));
	while (count < index->chunks.count && index->chunks.at[count].position < settled)
		count++;
	return count;
}

static void drop_previous_pass(struct passes *passes)
{
	chunks_t *chunks = &passes->index.chunks;
	size_t nr_kept = 0;

	if (!passes->nr_handed_out)
		return;
	chunks->count -= passes->nr_handed_out;
	memmove(chunks->at, chunks->at + passes->nr_handed_out,
		chunks->count * sizeof(*chunks->at));
	passes->nr_handed_out = 0;

	vec__each(span, &passes->spans) {
		if (span->mapped ||
		    (chunks->count && chunks->at->position < span->position + span->size))
			passes->spans.at[nr_kept++] = *span;
		else
			free((void *)span->data);
	}
	passes->spans.count = nr_kept;
}

static int check_limits(const struct passes *passes, struct error *err)
{
	if (timeline__check(passes->index.recording->timeline, err))
		return error__wrap(err, "cannot read %s", reader__path(passes->reader));
	return 0;
}

/* Reads until some chunks are settled, or to the end. */
static int read_ahead(struct passes *passes, struct error *err)
{
	while (!passes->nr_handed_out) {
		struct span span;
		int status = reader__next_span(passes->reader, &span, err);

		if (status <= 0) {
			passes->is_over = true;
			index__cut_trace(&passes->index, true);
			passes->nr_handed_out = passes->index.chunks.count;
			return status;
		}
		vec__push(&passes->spans, span);
		index__add_span(&passes->index, &span);
		if (check_limits(passes, err))
			return -1;
		if (!span.mapped) {
			index__cut_trace(&passes->index, false);
			passes->nr_handed_out = count_settled_chunks(passes);
		}
	}
	return 0;
}

int passes__next(struct passes *passes, struct pass *pass, struct error *err)
{
	const chunks_t *chunks = &passes->index.chunks;

	if (passes->is_over)
		return 0;
	drop_previous_pass(passes);
	if (read_ahead(passes, err))
		return -1;

	for (size_t i = 0; i < passes->nr_handed_out; i++)
		passes->latest_time = max_u64(passes->latest_time, chunks->at[i].last_time);
	if (passes->is_over) {
		passes->latest_time = UINT64_MAX;
		timeline__finish(passes->index.recording->timeline);
	} else {
		timeline__advance(passes->index.recording->timeline, passes->latest_time);
	}
	if (check_limits(passes, err))
		return -1;

	*pass = (struct pass){ chunks->at, passes->nr_handed_out, passes->latest_time };
	for (size_t i = passes->nr_handed_out; i < chunks->count; i++)
		if (chunks->at[i].last_time)
			pass->horizon = min_u64(pass->horizon, chunks->at[i].first_time);
	return 1;
}

void passes__release(const struct passes *passes, uintptr_t start, uintptr_t end)
{
	vec__each(span, &passes->spans) {
		uintptr_t from = max_u64(start, (uintptr_t)span->data);
		uintptr_t to = min_u64(end, (uintptr_t)span->data + span->size);

		if (span->mapped && from < to)
			pages__release((const void *)from, to - from);
	}
}

void passes__free(struct passes *passes)
{
	vec__each(span, &passes->spans)
		if (!span->mapped)
			free((void *)span->data);
	vec__free(&passes->spans);
	vec__free(&passes->index.chunks);
}
