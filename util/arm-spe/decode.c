// SPDX-License-Identifier: GPL-2.0
/*
 * A batch is made in two steps. The first finds its records and the events of each, and the second
 * fills each needed column in a short loop of its own. Loads, stores and branches come in no
 * predictable order, so neither step branches on what kind a record is.
 */
#include "util/arm-spe/decode.h"

#define DATA_SRC_MEMO_BITS 12
#define PID_CACHE_SIZE 256
/* One for the data events, one for "branch" and one for "instructions". */
#define MAX_SAMPLES_PER_RECORD 3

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
	struct batch *batch;
	size_t first; /* the samples from here to the batch's count still lack their columns */

	struct spe_view views[BATCH_CAPACITY];
	struct spe_record spares[BATCH_CAPACITY];
	u8 access_by_op[NR_SPE_OP_CODES];
	struct known_pid pids[PID_CACHE_SIZE];
	struct {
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
	u64 source = choose(spe_view__has(&decoder->views[i], SPE_SOURCE),
			    field_of(decoder, i, SPE_SOURCE), SPE_NO_SOURCE);
	union spe_evidence evidence = { .word = 0 };
	size_t slot;

	evidence.events = field_of(decoder, i, SPE_EVENTS) & SPE_EVIDENCE_EVENTS;
	evidence.source = min_u64(source, SPE_NO_SOURCE);
	evidence.access = decoder->access_by_op[spe_op__code(field_of(decoder, i, SPE_OPERATION))];
	evidence.dialect = decoder->origin->dialect;
	slot = hash_word(0, evidence.word) >> (64 - DATA_SRC_MEMO_BITS);
	if (unlikely(decoder->memo[slot].evidence != evidence.word)) {
		decoder->memo[slot].evidence = evidence.word;
		decoder->memo[slot].data_src = spe_evidence__data_src(evidence);
	}
	return decoder->memo[slot].data_src;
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
	case COL_IP:
		return spe_address__of_code(field_of(decoder, i, SPE_PC));
	case COL_CPUMODE:
		return choose(spe_address__of_code(field_of(decoder, i, SPE_PC)) >> 63,
			      PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER);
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

/* Each of these returns the column that it stands for, whether or not that was needed. */
static ALWAYS_INLINE columns_t fill_from_records(struct spe_decoder *decoder, enum column column)
{
	u64 *restrict values = decoder->batch->column[column];

	if (decoder->needs & BIT(column))
		for (size_t i = decoder->first, end = decoder->batch->count; i < end; i++)
			values[i] = value_of(decoder, i, column);
	return BIT(column);
}

static columns_t fill_with(struct spe_decoder *decoder, enum column column, u64 value)
{
	u64 *values = decoder->batch->column[column];

	if (decoder->needs & BIT(column))
		for (size_t i = decoder->first, end = decoder->batch->count; i < end; i++)
			values[i] = value;
	return BIT(column);
}

/* A trace knows no order within one time, and perf puts the side-band records first. */
static struct step_window step_at_time(const struct spe_decoder *decoder, u64 time)
{
	return timeline__step_at(decoder->trace->recording->timeline,
				 (struct moment){ time, UINT64_MAX });
}

static void fill_steps(struct spe_decoder *decoder)
{
	const struct timeline *timeline = decoder->trace->recording->timeline;
	const u64 *times = decoder->batch->column[COL_TIME];
	u64 *steps = decoder->batch->column[COL_STEP];
	step_t without_time = timeline__step_at_position(timeline, decoder->chunk->position);
	struct step_window window = { .first_time = 1, .last_time = 0 };

	for (size_t i = decoder->first, end = decoder->batch->count; i < end; i++) {
		if (unlikely(times[i] < window.first_time || times[i] > window.last_time) &&
		    times[i])
			window = step_at_time(decoder, times[i]);
		steps[i] = times[i] ? window.step : without_time;
	}
}

static s32 pid_of(struct spe_decoder *decoder, s32 tid, step_t step)
{
	struct known_pid *known = &decoder->pids[(u32)tid % PID_CACHE_SIZE];

	if (unlikely(known->tid != tid || step < known->since || step >= known->until)) {
		const struct task *task =
			timeline__task(decoder->trace->recording->timeline, -1, tid, step);

		*known = (struct known_pid){ tid, task->thread->pid, task->since, task->until };
	}
	return known->pid;
}

/* The context packet, else the switch records, else the buffer. */
static void fill_threads(struct spe_decoder *decoder)
{
	const struct timeline *timeline = decoder->trace->recording->timeline;
	const struct spe_origin *origin = decoder->origin;
	struct batch *batch = decoder->batch;
	struct running running = { .first_time = 1, .last_time = 0 };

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
	columns_t done =
		BIT(COL_EVENTS) | BIT(COL_POSITION) | BIT(COL_STEP) | BIT(COL_PID) | BIT(COL_TID);

	done |= fill_from_records(decoder, COL_IP);
	done |= fill_from_records(decoder, COL_CPUMODE);
	done |= fill_from_records(decoder, COL_TIME);
	done |= fill_from_records(decoder, COL_ADDR);
	done |= fill_from_records(decoder, COL_PHYS_ADDR);
	done |= fill_from_records(decoder, COL_WEIGHT);
	done |= fill_from_records(decoder, COL_DATA_SRC);
	done |= fill_from_records(decoder, COL_SPE_OP);
	done |= fill_from_records(decoder, COL_SPE_EVENTS);
	done |= fill_from_records(decoder, COL_SPE_LATENCIES);
	done |= fill_from_records(decoder, COL_SPE_TARGET);
	done |= fill_from_records(decoder, COL_SPE_PREVIOUS_TARGET);
	done |= fill_with(decoder, COL_CPU, decoder->origin->cpu);
	done |= fill_with(decoder, COL_PERIOD, decoder->trace->itrace.period);
	if (decoder->needs & BIT(COL_STEP))
		fill_steps(decoder);
	if (decoder->needs & BIT(COL_TID))
		fill_threads(decoder);
	for (columns_t rest = decoder->needs & ~done; rest; rest &= rest - 1)
		fill_with(decoder, __builtin_ctzl(rest), 0);
}

/* The columns to fill, with those that they are worked out from. */
static columns_t with_inputs(columns_t needs)
{
	if (needs & (BIT(COL_PID) | BIT(COL_TID)))
		needs |= BIT(COL_TID) | BIT(COL_STEP);
	if (needs & BIT(COL_STEP))
		needs |= BIT(COL_TIME);
	return needs & (BIT(NR_SOURCE_COLUMNS) - 1);
}

/* Returns the new count, which is the old one if the mask is empty. */
static ALWAYS_INLINE size_t add_sample(struct spe_decoder *decoder, size_t count,
				       const struct spe_view *view, u64 position, u16 mask)
{
	decoder->views[count] = *view;
	decoder->batch->column[COL_POSITION][count] = position;
	decoder->batch->column[COL_EVENTS][count] =
		event_set__of(decoder->trace->itrace.first_event, mask);
	return count + !!mask;
}

/* Takes events out of the mask into samples of their own, where a needed column differs. */
static ALWAYS_INLINE size_t split_sample(struct spe_decoder *decoder, size_t count,
					 const struct spe_view *view, u64 position, u16 *mask)
{
	const struct itrace *itrace = &decoder->trace->itrace;
	u16 data = *mask & ~(itrace->branch_mask | itrace->instructions_mask);
	bool differs = spe_address__of_data(spe_view__field(view, SPE_VIRTUAL_ADDRESS)) !=
		       spe_address__of_code(spe_view__field(view, SPE_TARGET));

	data = choose(differs && decoder->needs & BIT(COL_ADDR), data, 0);
	count = add_sample(decoder, count, view, position, data);
	*mask ^= data;
	if (unlikely(choose(spe_view__has(view, SPE_PHYSICAL_ADDRESS), *mask & itrace->branch_mask,
			    0))) {
		count = add_sample(decoder, count, view, position, itrace->branch_mask);
		*mask ^= itrace->branch_mask;
	}
	return count;
}

/* Where the first step stands in its chunk. */
struct reading {
	struct spe_layouts *layouts;
	struct spe_walker walker;
	struct spe_bytes bytes;
	u64 ordinal;
};

static ALWAYS_INLINE size_t add_record(struct spe_decoder *decoder, size_t count,
				       const struct spe_view *view, u64 position, u64 ordinal,
				       bool may_split)
{
	const struct itrace *itrace = &decoder->trace->itrace;
	u16 mask = itrace__mask(itrace, spe_view__field(view, SPE_OPERATION),
				spe_view__field(view, SPE_EVENTS));

	if (unlikely(itrace->period > 1) && (ordinal + 1) % itrace->period)
		return count;
	if (may_split)
		count = split_sample(decoder, count, view, position, &mask);
	return add_sample(decoder, count, view, position, mask);
}

static bool has_room(size_t count)
{
	return count + MAX_SAMPLES_PER_RECORD <= BATCH_CAPACITY;
}

/* A record's position is that of its last byte, which is the same however the stream is cut. */
static ALWAYS_INLINE void add_records(struct spe_decoder *decoder, struct reading *reading,
				      bool may_split)
{
	struct spe_bytes bytes = reading->bytes;
	u64 to_position = decoder->chunk->position - (uintptr_t)decoder->chunk->data - 1;
	u64 ordinal = reading->ordinal;
	size_t count = decoder->batch->count;
	struct spe_view view;

	while (has_room(count) && spe_layouts__next(reading->layouts, &reading->walker, &bytes,
						    &decoder->spares[count], &view))
		count = add_record(decoder, count, &view, (uintptr_t)bytes.at + to_position,
				   ordinal++, may_split);
	decoder->batch->count = count;
	reading->bytes.at = bytes.at;
	reading->ordinal = ordinal;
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
	bool may_split = sink->needs & (BIT(COL_ADDR) | BIT(COL_PHYS_ADDR)) &&
			 (trace->itrace.branch_mask | trace->itrace.instructions_mask);

	decoder->chunk = chunk;
	decoder->origin = table__at(&trace->origins, detail.origin);
	decoder->needs = with_inputs(sink->needs);
	decoder->batch = sink->batch;
	do {
		if (!has_room(sink->batch->count))
			sink->flush(sink);
		decoder->first = sink->batch->count;
		if (detail.walked) {
			struct spe_view view = spe_record__view((const void *)chunk->data);

			sink->batch->count = add_record(decoder, decoder->first, &view,
							chunk->position, chunk->ordinal, may_split);
		} else {
			add_records(decoder, &reading, may_split);
		}
		fill_columns(decoder);
	} while (reading.bytes.at < reading.bytes.end);
}
