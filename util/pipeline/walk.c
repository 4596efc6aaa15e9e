// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/walk.h"

#include "util/data/resync.h"
#include "util/data/unpacker.h"

#define PREFETCH_DISTANCE (2 * KIB)

struct terrain terrain__of(const struct span *span, const struct event_list *events)
{
	const struct sample_layout *first = &events->all.at[0]->layout;
	struct terrain terrain = { span, events, first->size, first->field[SAMPLE_TIME] };

	vec__each(event, &events->all)
		if (!(*event)->synthesized && !event__is_dummy(*event) &&
		    (*event)->layout.field[SAMPLE_TIME] != terrain.time_offset)
			terrain.usual_size = 0;
	return terrain;
}

/* NULL unless a plausible header lies there. The rest of the record may be missing. */
static const struct record *header_at(const struct terrain *terrain, size_t offset)
{
	const struct record *record;

	if (offset + sizeof(*record) > terrain->span->size)
		return NULL;
	record = (const struct record *)(terrain->span->data + offset);
	return record__is_plausible(record) ? record : NULL;
}

size_t terrain__find_record(const struct terrain *terrain, size_t from, size_t limit)
{
	struct haystack haystack = { terrain->span->data, terrain->span->size, false,
				     terrain->events };

	return haystack__find_record(&haystack, from, limit);
}

/* A trace repeats itself, so it may well look like a run of records. But it has neither of these.
 */
static bool has_landmark(const u8 *data, const u8 *end)
{
	static const struct record trace = { PERF_RECORD_AUXTRACE, 0,
					     sizeof(struct perf_record_auxtrace) };
	static const struct record round = { PERF_RECORD_FINISHED_ROUND, 0, sizeof(round) };

	for (; end - data >= (ssize_t)sizeof(struct record); data++)
		if (!memcmp(data, &trace, sizeof(trace)) || !memcmp(data, &round, sizeof(round)))
			return true;
	return false;
}

/*
 * A wrong size in a plausible header shows in what it leads to: no header, the end of the span, or
 * more than the sample needs. It is taken as wrong only if a record starts within it.
 */
static bool hides_a_record(const struct terrain *terrain, size_t offset, u64 extent,
			   const struct event *sampled)
{
	size_t left = terrain->span->size - offset;
	size_t inside = offset + sizeof(struct record), end = offset + min_u64(extent, left);
	const struct record *record = header_at(terrain, offset);
	bool is_too_long = sampled && !sampled->layout.varies && extent > sampled->layout.size;

	if (!is_too_long && (extent == left || (extent < left && header_at(terrain, end))))
		return false;
	if (record->type == PERF_RECORD_AUXTRACE &&
	    record->size == sizeof(struct perf_record_auxtrace))
		return has_landmark(terrain->span->data + inside, terrain->span->data + end);
	return terrain__find_record(terrain, inside, end) < end;
}

static bool is_finding(const struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_AUX:
	case PERF_RECORD_AUXTRACE:
	case PERF_RECORD_HEADER_ATTR:
	case PERF_RECORD_HEADER_TRACING_DATA:
	case PERF_RECORD_HEADER_BUILD_ID:
	case PERF_RECORD_FINISHED_ROUND:
		return true;
	default:
		return timeline__wants(record->type);
	}
}

static void add_finding(struct walk *walk, const struct record *record, size_t offset, u64 extent)
{
	text__append(&walk->findings, &(struct finding){ offset, extent }, sizeof(struct finding));
	text__append(&walk->findings, record, record->size);
	text__repeat(&walk->findings, '\0', align_up(record->size, sizeof(u64)) - record->size);
}

/* The chunk that a walk is adding records to. */
struct run {
	size_t start;
	size_t end;
	u64 first_time;
	u64 last_time;
};

static struct run run_at(size_t offset)
{
	return (struct run){ offset, offset, UINT64_MAX, 0 };
}

static inline void run__add_time(struct run *run, u64 time)
{
	run->first_time = min_u64(run->first_time, time);
	run->last_time = max_u64(run->last_time, time);
}

/* Ends the run as a chunk, and begins the next at `next`. */
static void restart(struct walk *walk, const struct span *span, struct run *run, size_t next)
{
	if (run->end > run->start)
		vec__push(&walk->chunks,
			  (struct chunk){
				  .data = span->data + run->start,
				  .position = span->position + run->start,
				  .size = run->end - run->start,
				  .first_time = min_u64(run->first_time, run->last_time),
				  .last_time = run->last_time,
			  });
	*run = run_at(next);
}

/* Nearly all of the walk is spent here. No load waits for another, as the stride is known. */
static void pass_usual_samples(const struct terrain *terrain, struct run *out, size_t limit)
{
	const u8 *data = terrain->span->data;
	size_t size = terrain->usual_size, time_offset = terrain->time_offset;
	struct run run = *out;

	if (!size || size > terrain->span->size)
		return;
	limit = min_u64(limit, terrain->span->size - size + 1);
	for (; run.end < limit; run.end += size) {
		const struct record *record = (const struct record *)(data + run.end);

		if (record->type != PERF_RECORD_SAMPLE || record->size != size)
			break;
		__builtin_prefetch(data + run.end + PREFETCH_DISTANCE);
		run__add_time(&run, time_offset ? load_u64(data + run.end + time_offset) : 0);
	}
	*out = run;
}

/* It may go past the walk's limit, where no record need start. */
static void skip_damage(struct walk *walk, const struct terrain *terrain, struct run *run)
{
	size_t next = terrain__find_record(terrain, run->end + 1, terrain->span->size);

	walk->skipped_bytes += next - run->end;
	restart(walk, terrain->span, run, next);
}

/* The recording ends within a record. Of a trace, the part that exists is still of use. */
static void pass_cut_record(struct walk *walk, const struct span *span, struct run *run,
			    const struct record *record)
{
	size_t left = span->size - run->end;

	if (record && record->type == PERF_RECORD_AUXTRACE && record->size <= left) {
		add_finding(walk, record, run->end, left);
		walk->cut_bytes += record->size;
	} else {
		walk->cut_bytes += left;
	}
	restart(walk, span, run, span->size);
}

static void pass_whole_record(struct walk *walk, const struct terrain *terrain, struct run *run,
			      const struct record *record, const struct event *sampled)
{
	size_t offset = run->end, extent = record__extent(record);

	if (sampled) {
		run__add_time(run, sample__field(record, &sampled->layout, SAMPLE_TIME));
	} else if (record->type < PERF_RECORD_USER_TYPE_START &&
		   record->type != PERF_RECORD_SAMPLE) {
		run__add_time(run, event_list__sample_id(terrain->events, record).time);
	}
	if (!sampled && is_finding(record))
		add_finding(walk, record, offset, extent);

	/* The header did not announce it, or it lay within another. */
	if (record__is_compressed(record))
		walk->skipped_bytes += extent;

	if (record__has_payload(record)) {
		restart(walk, terrain->span, run, offset + extent);
		return;
	}
	run->end += extent;
	/* A pass over a stream ends where a round does. */
	if (record->type == PERF_RECORD_FINISHED_ROUND && !terrain->span->mapped)
		restart(walk, terrain->span, run, run->end);
}

static void pass_any_record(struct walk *walk, const struct terrain *terrain, struct run *run)
{
	const struct record *record = header_at(terrain, run->end);
	size_t left = terrain->span->size - run->end;
	bool is_there = record && record->size <= left;
	u64 extent = is_there ? record__extent(record) : UINT64_MAX;
	const struct event *sampled = NULL;
	bool is_damaged = !record && left >= sizeof(*record);

	if (is_there && record->type == PERF_RECORD_SAMPLE) {
		const struct event *first = terrain->events->all.at[0];

		sampled = event_list__of_record(terrain->events, record);
		is_damaged = record->size < (sampled ?: first)->layout.size ||
			     record->size <= first->layout.field[SAMPLE_ID];
	}
	if (is_damaged || (record && hides_a_record(terrain, run->end, extent, sampled)))
		skip_damage(walk, terrain, run);
	else if (!is_there || extent > left)
		pass_cut_record(walk, terrain->span, run, record);
	else
		pass_whole_record(walk, terrain, run, record, sampled);
}

void walk__run(struct walk *walk, const struct terrain *terrain, size_t start, size_t limit)
{
	struct run run = run_at(start);

	walk->start = start;
	walk->chunks.count = walk->findings.length = walk->skipped_bytes = walk->cut_bytes = 0;
	while (run.end < limit) {
		size_t chunk_limit = min_u64(limit, run.start + CHUNK_SIZE);

		pass_usual_samples(terrain, &run, chunk_limit);
		if (run.end < chunk_limit) {
			__builtin_prefetch(terrain->span->data + run.end + PREFETCH_DISTANCE);
			pass_any_record(walk, terrain, &run);
		} else {
			restart(walk, terrain->span, &run, run.end);
		}
	}
	walk->end = run.end;
	restart(walk, terrain->span, &run, run.end);
}

void walk__free(struct walk *walk)
{
	vec__free(&walk->chunks);
	text__free(&walk->findings);
}
