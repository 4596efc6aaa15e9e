// SPDX-License-Identifier: GPL-2.0
/*
 * A batch is made in two steps. The first finds its records and the events of each, and the second
 * fills each needed column in a short loop of its own. Loads, stores and branches come in no
 * predictable order, so neither step branches on what kind a record is.
 */
#include "util/arm-spe/decode.h"

#define DATA_SRC_MEMO_BITS 12
#define PID_CACHE_SIZE 256
/* A record's events fall into parts that may differ in a column: data, branch and instructions. */
#define NR_PARTS 3
/* The parts that are found in one go, so that a word has a bit for each. */
#define ROUND_SIZE 64

/* It holds from step `since` to before `until`. */
struct known_pid {
	s32 tid;
	s32 pid;
	step_t since;
	step_t until;
};

struct spe_decoder {
	const struct spe_trace *trace;
	const struct chunk *chunk;
	const struct spe_origin *origin;
	columns_t needs;
	columns_t to_do;
	bool has_times;
	struct batch *batch;
	size_t first; /* the samples from here to the batch's count still lack their columns */
	u32 in_all;   /* fields that every one of them has */

	struct spe_view views[BATCH_CAPACITY];
	struct spe_record spares[BATCH_CAPACITY];
	u8 access_by_op[NR_SPE_OP_CODES];
	struct known_pid pids[PID_CACHE_SIZE];
	struct memo {
		u64 evidence;
		u64 data_src;
	} memo[BIT(DATA_SRC_MEMO_BITS)];
};

struct spe_decoder *spe_decoder__new(const struct spe_trace *trace)
{
	struct spe_decoder *decoder = must_calloc(1, sizeof(*decoder));

	decoder->trace = trace;
	for (size_t code = 0; code < NR_SPE_OP_CODES; code++)
		decoder->access_by_op[code] = spe_op__access(spe_op__decode(spe_op__packet(code)));
	return decoder;
}

void spe_decoder__free(struct spe_decoder *decoder)
{
	free(decoder);
}

void spe_decoder__forget(struct spe_decoder *decoder)
{
	memset(decoder->pids, 0, sizeof(decoder->pids));
}

/* `a` if the condition holds, else `b`, where the compiler might choose to branch. */
static inline u64 choose(bool condition, u64 a, u64 b)
{
	return b ^ ((a ^ b) & -(u64)condition);
}

static inline u16 mask_of(const struct spe_decoder *decoder, size_t i)
{
	return decoder->batch->column[COL_EVENTS][i];
}

static inline u64 field_of(const struct spe_decoder *decoder, size_t i, enum spe_field field)
{
	return spe_view__field(&decoder->views[i], field);
}

static inline u64 data_src_of(struct spe_decoder *decoder, size_t i)
{
	u64 source =
		choose(spe_view__has(&decoder->views[i], SPE_SOURCE),
		       min_u64(field_of(decoder, i, SPE_SOURCE), SPE_LARGE_SOURCE), SPE_NO_SOURCE);
	u64 evidence = spe_evidence__of(
		field_of(decoder, i, SPE_EVENTS), source,
		decoder->access_by_op[spe_op__code(field_of(decoder, i, SPE_OPERATION))],
		decoder->origin->dialect);
	struct memo *memo = &decoder->memo[hash_word(0, evidence) >> (64 - DATA_SRC_MEMO_BITS)];

	if (unlikely(memo->evidence != evidence))
		*memo = (struct memo){ evidence, spe_evidence__data_src(evidence) };
	return memo->data_src;
}

static inline u64 latency_of(const struct spe_decoder *decoder, size_t i, enum spe_field field,
			     enum spe_latency which)
{
	return spe_latencies__of(which, spe_view__has(&decoder->views[i], field),
				 field_of(decoder, i, field));
}

/* The value of a column that depends on nothing but the sample's own record. */
static ALWAYS_INLINE u64 value_of(struct spe_decoder *decoder, size_t i, enum column column)
{
	const struct itrace *itrace = &decoder->trace->itrace;

	switch (column) {
	case COL_POSITION:
		/* That of the last byte, which is the same however the stream is cut. */
		return decoder->chunk->position + decoder->views[i].end - 1;
	case COL_IP:
		return spe_address__of_code(field_of(decoder, i, SPE_PC));
	case COL_CPUMODE:
		return choose(decoder->batch->column[COL_IP][i] >> 63, PERF_RECORD_MISC_KERNEL,
			      PERF_RECORD_MISC_USER);
	case COL_TIME:
		return spe_clock__time(&decoder->trace->clock, field_of(decoder, i, SPE_TIMESTAMP));
	case COL_ADDR:
		return choose(mask_of(decoder, i) &
				      (itrace->branch_mask | itrace->instructions_mask),
			      spe_address__of_code(field_of(decoder, i, SPE_TARGET)),
			      spe_address__of_data(field_of(decoder, i, SPE_VIRTUAL_ADDRESS)));
	case COL_PHYS_ADDR:
		return choose(mask_of(decoder, i) & itrace->branch_mask, 0,
			      spe_address__bits(field_of(decoder, i, SPE_PHYSICAL_ADDRESS)));
	case COL_WEIGHT:
		return field_of(decoder, i, SPE_TOTAL_LATENCY);
	case COL_DATA_SRC:
		return data_src_of(decoder, i);
	case COL_SPE_OP:
		return field_of(decoder, i, SPE_OPERATION);
	case COL_SPE_EVENTS:
		return field_of(decoder, i, SPE_EVENTS);
	case COL_SPE_LATENCIES:
		return latency_of(decoder, i, SPE_ISSUE_LATENCY, SPE_LATENCY_ISSUE) |
		       latency_of(decoder, i, SPE_TRANSLATION_LATENCY, SPE_LATENCY_TRANSLATION);
	case COL_SPE_TARGET:
		return spe_address__of_code(field_of(decoder, i, SPE_TARGET));
	case COL_SPE_PREVIOUS_TARGET:
		/* In a stack of one entry, a branch leaves no room for the one before it. */
		if (itrace->branch_stack_size == 1 &&
		    spe_op__decode(field_of(decoder, i, SPE_OPERATION)).class == SPE_CLASS_BRANCH)
			return 0;
		return spe_address__of_code(field_of(decoder, i, SPE_PREVIOUS_TARGET));
	default:
		__builtin_unreachable();
	}
}

static ALWAYS_INLINE void compute_values(struct spe_decoder *decoder, enum column column,
					 u64 *restrict values)
{
#pragma GCC unroll 2
	for (size_t i = decoder->first, end = decoder->batch->count; i < end; i++)
		values[i] = value_of(decoder, i, column);
}

/* Each of these fills a column unless it is done, or not wanted. */
static ALWAYS_INLINE void fill_from_records(struct spe_decoder *decoder, enum column column)
{
	if (decoder->to_do & BIT(column))
		compute_values(decoder, column, decoder->batch->column[column]);
	decoder->to_do &= ~BIT(column);
}

static ALWAYS_INLINE void fill_with(struct spe_decoder *decoder, enum column column, u64 value)
{
	u64 *values = decoder->batch->column[column];

	if (decoder->to_do & BIT(column))
#pragma GCC unroll 4
		for (size_t i = decoder->first, end = decoder->batch->count; i < end; i++)
			values[i] = value;
	decoder->to_do &= ~BIT(column);
}

/* For a column that another is worked out from. */
static void fill_times(struct spe_decoder *decoder)
{
	if (!decoder->has_times)
		decoder->to_do |= BIT(COL_TIME);
	decoder->has_times = true;
	fill_from_records(decoder, COL_TIME);
}

/* A trace knows no order within one time, and perf puts the side-band records first. */
static struct step_window step_at_time(const struct spe_decoder *decoder, u64 time)
{
	return timeline__step_at(decoder->trace->recording->timeline,
				 (struct moment){ time, UINT64_MAX });
}

/* Most often the timeline stands still throughout a chunk, and times need not be worked out. */
static void fill_steps(struct spe_decoder *decoder)
{
	const struct chunk *chunk = decoder->chunk;
	const u64 *times = decoder->batch->column[COL_TIME];
	u64 *steps = decoder->batch->column[COL_STEP];
	struct step_window window;

	if (!chunk->last_time) {
		fill_with(decoder, COL_STEP,
			  timeline__step_at_position(decoder->trace->recording->timeline,
						     chunk->position));
		return;
	}
	window = step_at_time(decoder, chunk->first_time);
	if (window.first_time <= chunk->first_time && chunk->last_time <= window.last_time) {
		fill_with(decoder, COL_STEP, window.step);
		return;
	}
	fill_times(decoder);
	for (size_t i = decoder->first, end = decoder->batch->count; i < end; i++) {
		if (unlikely(times[i] < window.first_time || times[i] > window.last_time))
			window = step_at_time(decoder, times[i]);
		steps[i] = window.step;
	}
}

static inline s32 pid_of(struct spe_decoder *decoder, s32 tid, step_t step)
{
	struct known_pid *known = &decoder->pids[(u32)tid % PID_CACHE_SIZE];

	if (unlikely(known->tid != tid || step < known->since || step >= known->until)) {
		const struct task *task =
			timeline__task(decoder->trace->recording->timeline, -1, tid, step);

		*known = (struct known_pid){ tid, task->thread->pid, task->since, task->until };
	}
	return known->pid;
}

static void fill_threads_from_contexts(struct spe_decoder *decoder)
{
	struct batch *batch = decoder->batch;

	for (size_t i = decoder->first, end = batch->count; i < end; i++) {
		s32 tid = field_of(decoder, i, SPE_CONTEXT);

		batch->column[COL_PID][i] = pid_of(decoder, tid, batch->column[COL_STEP][i]);
		batch->column[COL_TID][i] = tid;
	}
}

/* The context packet, else the switch records, else the buffer. */
static void fill_threads(struct spe_decoder *decoder)
{
	const struct timeline *timeline = decoder->trace->recording->timeline;
	const struct spe_origin *origin = decoder->origin;
	struct batch *batch = decoder->batch;
	struct running running = { .first_time = 1, .last_time = 0 };

	fill_times(decoder);
	for (size_t i = decoder->first, end = batch->count; i < end; i++) {
		u64 time = batch->column[COL_TIME][i];
		s32 pid = -1, tid = origin->tid;

		if (spe_view__has(&decoder->views[i], SPE_CONTEXT)) {
			tid = field_of(decoder, i, SPE_CONTEXT);
		} else if (origin->cpu >= 0 && time) {
			if (time < running.first_time || time > running.last_time)
				running = timeline__running(timeline, origin->cpu, time);
			if (running.tid != -1) {
				pid = running.pid;
				tid = running.tid;
			}
		}
		if (pid == -1)
			pid = pid_of(decoder, tid, batch->column[COL_STEP][i]);
		batch->column[COL_PID][i] = pid;
		batch->column[COL_TID][i] = tid;
	}
}

static void fill_columns(struct spe_decoder *decoder)
{
	decoder->to_do = decoder->needs & ~(BIT(COL_EVENTS) | BIT(COL_PID) | BIT(COL_TID));
	decoder->has_times = decoder->needs & BIT(COL_TIME);
	fill_from_records(decoder, COL_POSITION);
	fill_from_records(decoder, COL_IP);
	fill_from_records(decoder, COL_CPUMODE);
	fill_from_records(decoder, COL_TIME);
	fill_from_records(decoder, COL_ADDR);
	fill_from_records(decoder, COL_PHYS_ADDR);
	fill_from_records(decoder, COL_WEIGHT);
	fill_from_records(decoder, COL_DATA_SRC);
	fill_from_records(decoder, COL_SPE_OP);
	fill_from_records(decoder, COL_SPE_EVENTS);
	fill_from_records(decoder, COL_SPE_LATENCIES);
	fill_from_records(decoder, COL_SPE_TARGET);
	fill_from_records(decoder, COL_SPE_PREVIOUS_TARGET);
	fill_with(decoder, COL_CPU, decoder->origin->cpu);
	fill_with(decoder, COL_PERIOD, decoder->trace->itrace.period);
	if (decoder->needs & BIT(COL_STEP))
		fill_steps(decoder);
	if (decoder->needs & BIT(COL_TID) && decoder->in_all & BIT(SPE_CONTEXT))
		fill_threads_from_contexts(decoder);
	else if (decoder->needs & BIT(COL_TID))
		fill_threads(decoder);
	decoder->to_do &= ~BIT(COL_STEP);
	while (decoder->to_do)
		fill_with(decoder, __builtin_ctzl(decoder->to_do), 0);
}

/* The columns to fill, with those that they are worked out from. */
static columns_t with_inputs(columns_t needs)
{
	if (needs & (BIT(COL_PID) | BIT(COL_TID)))
		needs |= BIT(COL_TID) | BIT(COL_STEP);
	if (needs & BIT(COL_CPUMODE))
		needs |= BIT(COL_IP);
	return needs & (BIT(NR_SOURCE_COLUMNS) - 1);
}

/* Where the first step stands in its chunk. */
struct reading {
	struct spe_layouts *layouts;
	struct spe_walker walker;
	struct spe_bytes bytes;
	u64 ordinal;
	size_t nr_spares;
};

/*
 * Records, and the events of each of their parts. Leaving out the empty ones is a loop of its own,
 * since a store whose address waits for a record's contents would hold up the next record's loads.
 */
struct round {
	struct spe_view views[ROUND_SIZE];
	u16 masks[ROUND_SIZE];
	u64 not_empty;
};

static ALWAYS_INLINE void set_part(struct round *round, size_t part, u16 mask)
{
	round->masks[part] = mask;
	round->not_empty |= (u64)(mask != 0) << part;
}

/* Events stay together, in the last part, unless a needed column differs between them. */
static ALWAYS_INLINE void classify(const struct spe_decoder *decoder, struct round *round, size_t i,
				   u64 ordinal, size_t nr_parts)
{
	const struct itrace *itrace = &decoder->trace->itrace;
	const struct spe_view *view = &round->views[i];
	u16 mask = itrace__mask(itrace, spe_view__field(view, SPE_OPERATION),
				spe_view__field(view, SPE_EVENTS));
	u16 data = 0, branch = 0;

	if (unlikely(itrace->period > 1) && (ordinal + 1) % itrace->period)
		return;
	if (nr_parts == NR_PARTS) {
		bool differs = spe_address__of_data(spe_view__field(view, SPE_VIRTUAL_ADDRESS)) !=
			       spe_address__of_code(spe_view__field(view, SPE_TARGET));

		data = choose(differs && decoder->needs & BIT(COL_ADDR), mask, 0) &
		       ~(itrace->branch_mask | itrace->instructions_mask);
		branch = choose(spe_view__has(view, SPE_PHYSICAL_ADDRESS), mask, 0) &
			 itrace->branch_mask;
		set_part(round, i * nr_parts, data);
		set_part(round, i * nr_parts + 1, branch);
	}
	set_part(round, (i + 1) * nr_parts - 1, mask ^ data ^ branch);
}

static ALWAYS_INLINE void add_samples(struct spe_decoder *decoder, const struct round *round,
				      size_t nr_parts)
{
	u64 *events = decoder->batch->column[COL_EVENTS];
	u32 first_event = decoder->trace->itrace.first_event, in_all = decoder->in_all;
	size_t count = decoder->batch->count;

	for (u64 rest = round->not_empty; rest; rest &= rest - 1, count++) {
		size_t part = __builtin_ctzl(rest);

		decoder->views[count] = round->views[part / nr_parts];
		in_all &= round->views[part / nr_parts].present;
		events[count] = event_set__of(first_event, round->masks[part]);
	}
	decoder->batch->count = count;
	decoder->in_all = in_all;
}

static ALWAYS_INLINE void read_round(struct spe_decoder *decoder, struct reading *reading,
				     size_t nr_parts)
{
	struct spe_record *spares = decoder->spares + reading->nr_spares;
	const u8 *start = decoder->chunk->data;
	struct spe_bytes bytes = reading->bytes;
	struct round round;
	size_t i;

	round.not_empty = 0;
	for (i = 0; i < ROUND_SIZE / nr_parts; i++) {
		if (!spe_layouts__next(reading->layouts, &reading->walker, &bytes, &spares[i],
				       &round.views[i]))
			break;
		round.views[i].end = bytes.at - start;
		classify(decoder, &round, i, reading->ordinal + i, nr_parts);
	}
	reading->bytes.at = bytes.at;
	reading->ordinal += i;
	reading->nr_spares += i;
	add_samples(decoder, &round, nr_parts);
}

static bool has_room(size_t count)
{
	return count + ROUND_SIZE <= BATCH_CAPACITY;
}

SPE_VECTORIZED static void read_records(struct spe_decoder *decoder, struct reading *reading)
{
	const struct itrace *itrace = &decoder->trace->itrace;
	bool may_split = decoder->needs & (BIT(COL_ADDR) | BIT(COL_PHYS_ADDR)) &&
			 (itrace->branch_mask | itrace->instructions_mask);

	reading->nr_spares = 0;
	while (reading->bytes.at < reading->bytes.end && has_room(decoder->batch->count) &&
	       has_room(reading->nr_spares)) {
		if (may_split)
			read_round(decoder, reading, NR_PARTS);
		else
			read_round(decoder, reading, 1);
	}
}

static void read_walked_record(struct spe_decoder *decoder)
{
	struct round round;

	round.not_empty = 0;
	round.views[0] = spe_record__view((const void *)decoder->chunk->data);
	round.views[0].end = 1;
	classify(decoder, &round, 0, decoder->chunk->ordinal, NR_PARTS);
	add_samples(decoder, &round, NR_PARTS);
}

void spe_decoder__decode(struct spe_decoder *decoder, const struct chunk *chunk, struct sink *sink)
{
	const struct spe_trace *trace = decoder->trace;
	union spe_chunk_detail detail = { .word = chunk->detail };
	struct reading reading = {
		.layouts = spe_trace__layouts(trace, sink->worker),
		.bytes = { chunk->data, chunk->data + chunk->size, detail.offset + chunk->size },
		.ordinal = chunk->ordinal,
	};

	decoder->chunk = chunk;
	decoder->origin = table__at(&trace->origins, detail.origin);
	decoder->needs = with_inputs(sink->needs);
	decoder->batch = sink->batch;
	do {
		if (!has_room(sink->batch->count))
			sink->flush(sink);
		decoder->first = sink->batch->count;
		decoder->in_all = UINT32_MAX;
		if (detail.walked)
			read_walked_record(decoder);
		else
			read_records(decoder, &reading);
		fill_columns(decoder);
	} while (reading.bytes.at < reading.bytes.end);
}
