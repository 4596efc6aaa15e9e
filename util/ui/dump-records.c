// SPDX-License-Identifier: GPL-2.0
/*
 * `report -D` shows records in the order that perf acts on them, which is not quite time order.
 * A record with no time is shown where it lies. The others wait, and the end of a round lets out
 * those that are no later than the latest time seen by the end of the round before.
 *
 * That order is worked out on one thread, which is cheap beside the text.
 */
#include "util/base/sort.h"
#include "util/pipeline/ordered-output.h"
#include "util/ui/dump-record.h"
#include "util/ui/dump.h"
#include "util/ui/record-text.h"

#define PIECE_BYTES (32 * KIB) /* of records; their text is about eight times that */
#define PIECES_PER_WORKER 32
#define NR_COUNTED_TYPES 128

typedef VEC(struct dumped_record) dumped_records_t;

struct dump {
	struct session *session;
	struct dump_input input;
	struct ordered_output *output;
	struct error *err;
	bool has_failed;

	dumped_records_t decoded; /* the current chunk's samples that pass the filters */
	dumped_records_t waiting;
	struct arena copies; /* of waiting records whose pass is over */
	u64 latest_time;
	u64 settled_time;

	dumped_records_t due;
	VEC(size_t) piece_ends;
	size_t open_bytes; /* of the piece that has no end yet */

	u64 nr_records;
	u64 by_type[NR_COUNTED_TYPES];
	u64 *samples_by_event;
};

static void print_piece(void *context, size_t piece, UNUSED unsigned int worker)
{
	struct dump *dump = context;
	struct text *out = ordered_output__begin(dump->output, piece);

	if (!out)
		return;
	for (size_t i = piece ? dump->piece_ends.at[piece - 1] : 0; i < dump->piece_ends.at[piece];
	     i++)
		dumped_record__print(&dump->due.at[i], &dump->input, out);
	ordered_output__end(dump->output, piece);
}

static void print_due(struct dump *dump)
{
	vec__push(&dump->piece_ends, dump->due.count);
	pool__run(session__pool(dump->session), dump->piece_ends.count, print_piece, dump);
	dump->has_failed = ordered_output__settle(dump->output, dump->err);
	dump->due.count = dump->piece_ends.count = dump->open_bytes = 0;
	session__release_pages(dump->session);
}

static void let_out(struct dump *dump, const struct dumped_record *dumped)
{
	size_t nr_workers = pool__workers(session__pool(dump->session));

	vec__push(&dump->due, *dumped);
	dump->open_bytes += dumped->extent;
	if (dump->open_bytes < PIECE_BYTES)
		return;
	dump->open_bytes = 0;
	if (dump->piece_ends.count < PIECES_PER_WORKER * nr_workers)
		vec__push(&dump->piece_ends, dump->due.count);
	else
		print_due(dump);
}

static void let_out_until(struct dump *dump, u64 time)
{
	dumped_records_t *waiting = &dump->waiting;
	VEC(struct keyed) order = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < waiting->count; i++)
		if (waiting->at[i].time <= time)
			vec__push(&order, (struct keyed){ waiting->at[i].time, i });
	sort_keyed(order.at, order.count);
	vec__each(item, &order)
		let_out(dump, &waiting->at[item->value]);
	vec__free(&order);

	vec__each(dumped, waiting)
		if (dumped->time > time)
			waiting->at[kept++] = *dumped;
	waiting->count = kept;
}

static u64 time_of(const struct event_list *events, const struct record *record)
{
	const struct event *event;

	if (record->type != PERF_RECORD_SAMPLE)
		return event_list__sample_id(events, record).time;
	event = event_list__of_record(events, record);
	return event ? sample__field(record, &event->layout, SAMPLE_TIME) : 0;
}

static void add_record(struct dump *dump, struct dumped_record *dumped)
{
	const struct event_list *events = dump->input.recording->events;
	u32 type = dumped->record->type;

	/* perf takes the short form of this record, which only its oldest pipes have, for damage.
	 */
	if (type == PERF_RECORD_HEADER_EVENT_TYPE &&
	    dumped->extent < sizeof(struct perf_record_header_event_type))
		return;
	dumped->precedes_events =
		dump->input.recording->env->pipe_mode && !dump->by_type[PERF_RECORD_HEADER_ATTR];
	dump->nr_records++;
	if (type < NR_COUNTED_TYPES)
		dump->by_type[type]++;
	if (type < PERF_RECORD_USER_TYPE_START)
		dumped->time = time_of(events, dumped->record);

	if (dumped->time && dumped->time != UINT64_MAX && events->all.at[0]->attr.sample_id_all) {
		vec__push(&dump->waiting, *dumped);
		dump->latest_time = max_u64(dump->latest_time, dumped->time);
		return;
	}
	let_out(dump, dumped);
	if (type == PERF_RECORD_FINISHED_ROUND) {
		let_out_until(dump, dump->settled_time);
		dump->settled_time = dump->latest_time;
	}
}

static void note_samples(void *context, UNUSED unsigned int worker, const struct batch *batch)
{
	struct dump *dump = context;

	for (size_t i = 0; i < batch->count; i++) {
		u64 events = batch->column[COL_EVENTS][i];

		dump->samples_by_event[event_set__pop(&events)]++;
		vec__push(&dump->decoded, (struct dumped_record){
						  .record = batch__record(batch, i),
						  .task = batch__task(batch, i),
						  .mapping = batch__mapping(batch, COL_CODE_MAP, i),
					  });
	}
}

static void add_chunk(struct dump *dump, const struct chunk *chunk)
{
	struct consumer consumer = { BIT(COL_EVENTS) | BIT(COL_RECORD) | BIT(COL_TASK) |
					     BIT(COL_CODE_MAP),
				     note_samples, dump };
	bool is_filtered = filter__needs(session__filter(dump->session));
	size_t pipe_opening = dump->input.recording->env->pipe_mode ? 2 * sizeof(u64) : 0;
	size_t next_decoded = 0;

	dump->decoded.count = 0;
	if (!record__has_payload((const void *)chunk->data))
		session__decode(dump->session, 0, chunk, &consumer);
	for (size_t offset = 0; offset < chunk->size;) {
		const struct record *record = (const void *)(chunk->data + offset);
		struct dumped_record dumped = { .record = record };

		/* A sample that reads a group's counters is decoded once for each. */
		while (next_decoded < dump->decoded.count &&
		       dump->decoded.at[next_decoded].record == record)
			dumped = dump->decoded.at[next_decoded++];
		dumped.extent = min_u64(record__extent(record), chunk->size - offset);
		dumped.position = chunk->position + offset - pipe_opening;
		offset += dumped.extent;
		if (dumped.task || !is_filtered || record->type != PERF_RECORD_SAMPLE)
			add_record(dump, &dumped);
	}
}

static void copy_waiting(struct dump *dump)
{
	struct arena copies = { 0 };

	vec__each(dumped, &dump->waiting)
		dumped->record = memcpy(arena__alloc(&copies, dumped->extent), dumped->record,
					dumped->extent);
	arena__free(&dump->copies);
	dump->copies = copies;
}

static int print_passes(struct dump *dump)
{
	struct pass pass;
	int status;

	while ((status = session__next_pass(dump->session, &pass, dump->err)) > 0) {
		for (size_t i = 0; i < pass.nr_chunks && !dump->has_failed; i++)
			add_chunk(dump, &pass.chunks[i]);
		if (pass.horizon == UINT64_MAX)
			let_out_until(dump, UINT64_MAX);
		print_due(dump);
		if (dump->has_failed)
			return -1;
		copy_waiting(dump);
	}
	return status;
}

static void describe_counts(const struct dump *dump, struct text *out)
{
	const struct recording *recording = dump->input.recording;

	text__printf(
		out, "\nAggregated stats:%s\n%20s events: %10lu\n",
		recording->env->features[FEATURE_AUXTRACE].at
			? " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)"
			: "",
		"TOTAL", dump->nr_records);
	for (u32 type = 0; type < NR_COUNTED_TYPES; type++)
		if (dump->by_type[type] && strcmp(record__type_name(type), "UNKNOWN") != 0)
			text__printf(out, "%20s events: %10lu  (%4.1f%%)\n",
				     record__type_name(type), dump->by_type[type],
				     100.0 * dump->by_type[type] / dump->nr_records);
	for (size_t i = 0; i < recording->events->all.count; i++) {
		if (!dump->samples_by_event[i])
			continue;
		text__name(out, recording->events->all.at[i]->name, 0);
		text__printf(out, " stats:\n%20s events: %10lu\n", "SAMPLE",
			     dump->samples_by_event[i]);
	}
}

int dump__records(struct session *session, int fd, struct error *err)
{
	const struct recording *recording = session__recording(session);
	struct spe_metadata spe = { 0 };
	struct dump dump = {
		.session = session,
		.input = { .reader = session__reader(session),
			   .recording = recording,
			   .spe = recording->has_spe ? &spe : NULL },
		.output = ordered_output__new(fd, pool__workers(session__pool(session))),
		.err = err,
		.samples_by_event = must_calloc(recording->events->all.count, sizeof(u64)),
	};
	struct text counts = { 0 };
	int status;

	vec__each(event, &recording->events->all)
		dump.input.sample_type |= (*event)->synthesized ? 0 : (*event)->attr.sample_type;
	session__keep_payloads(session);
	status = recording->has_spe ? spe_metadata__parse(&spe, recording->env->auxtrace_info,
							  recording->env, err)
				    : 0;
	status = status ?: print_passes(&dump);
	if (!status) {
		describe_counts(&dump, &counts);
		status = text__flush(&counts, fd, err);
	}
	text__free(&counts);
	spe_metadata__free(&spe);
	ordered_output__free(dump.output);
	vec__free(&dump.decoded);
	vec__free(&dump.waiting);
	vec__free(&dump.due);
	vec__free(&dump.piece_ends);
	arena__free(&dump.copies);
	free(dump.samples_by_event);
	return status;
}
