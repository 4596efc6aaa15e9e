// SPDX-License-Identifier: GPL-2.0
/*
 * Chunks are loaded in order of their earliest time, each into a run of rows. A row is due once
 * it is earlier than the next chunk to load, so the window of runs holds only the chunks that
 * overlap the present. It holds rows and not text, because a sample's text can be many times its
 * size: an SPE record has a line for each of its events, a call chain one for each frame.
 *
 * Each round is one job for the pool. Its first tasks are slices of the due rows: each gathers its
 * share of every run, sorts it, and prints it. The others load the next chunks.
 *
 * The window is in file order and the sort is stable, which settles ties. So a row's place in the
 * output is (time, run, index), however rounds and slices fall.
 */
#include "util/pipeline/ordered.h"

#include "util/pipeline/ordered-output.h"
#include "util/pipeline/ordered-run.h"

#define CHUNKS_PER_WORKER 12
#define ROWS_PER_SLICE 2048
#define ROWS_PER_PROBE 64
#define RELEASE_EVERY (8 * MIB)

/* A row's place in the output. */
struct cut {
	u64 time;
	u32 run;
	u32 index;
};

struct slice_worker {
	VEC(struct keyed) rows;
	struct batch batch;
};

typedef VEC(struct run *) runs_t;

struct ordered {
	struct run_input input;
	struct ordered_output *output;
	struct slice_worker *workers;
	runs_t window;
	runs_t spare;
	struct preceding printed; /* in earlier rounds */
	u64 unreleased_bytes;

	/* Of the round. Slices lie between the cuts. */
	VEC(struct cut) cuts;
	size_t nr_slices;
	const struct chunk *chunks;
	runs_t loading;
};

/* How many of a run's rows come before a cut. */
static size_t rows_before(const struct ordered *ordered, size_t run_index, const struct cut *cut)
{
	const struct run *run = ordered->window.at[run_index];

	if (run_index == cut->run)
		return cut->index;
	if (run_index < cut->run && cut->time == UINT64_MAX)
		return run->nr_due;
	return run__find(run, run->nr_printed, run->nr_due, cut->time + (run_index < cut->run));
}

/* Takes a run's rows from `from` up to a cut, which is NULL for the end of the due rows. */
static void gather_run(const struct run *run, size_t run_index, size_t from, const struct cut *cut,
		       struct slice_worker *worker)
{
	const struct keyed *row = &run->order.at[from];
	const struct keyed *end =
		&run->order.at[cut && cut->run == run_index ? cut->index : run->nr_due];
	bool wins_ties = !cut || run_index <= cut->run;
	u64 time = cut ? cut->time : UINT64_MAX;
	struct keyed *to;

	vec__reserve(&worker->rows, end - row);
	to = worker->rows.at + worker->rows.count;
	for (; row < end && (row->key < time || (row->key == time && wins_ties)); row++)
		*to++ = *row;
	worker->rows.count = to - worker->rows.at;
}

/* Returns the time of the row before the slice. */
static u64 gather_slice(const struct ordered *ordered, size_t slice, struct slice_worker *worker)
{
	const struct cut *cut = slice < ordered->cuts.count ? &ordered->cuts.at[slice] : NULL;
	u64 last_time = ordered->printed.last_time;

	worker->rows.count = 0;
	for (size_t i = 0; i < ordered->window.count; i++) {
		const struct run *run = ordered->window.at[i];
		size_t from = slice ? rows_before(ordered, i, &ordered->cuts.at[slice - 1])
				    : run->nr_printed;

		if (from > run->nr_printed)
			last_time = max_u64(last_time, run->order.at[from - 1].key);
		gather_run(run, i, from, cut, worker);
	}
	sort_keyed(worker->rows.at, worker->rows.count);
	return last_time;
}

static void print_slice(struct ordered *ordered, size_t slice, unsigned int worker_index)
{
	const struct printer *printer = ordered->input.printer;
	struct slice_worker *worker = &ordered->workers[worker_index];
	struct text *out = ordered_output__begin(ordered->output, slice);
	struct preceding preceding = ordered->printed;

	if (!out)
		return;
	preceding.last_time = gather_slice(ordered, slice, worker);
	for (size_t done = 0; done < worker->rows.count;) {
		size_t count = min_u64(BATCH_CAPACITY, worker->rows.count - done);

		rows__to_batch(ordered->input.format, &worker->rows.at[done], count,
			       &worker->batch);
		printer->print(printer->context, worker_index, &worker->batch, &preceding, out);
		done += count;
		preceding.last_time = max_u64(preceding.last_time, worker->rows.at[done - 1].key);
	}
	ordered_output__end(ordered->output, slice);
}

static void run_task(void *context, size_t task, unsigned int worker)
{
	struct ordered *ordered = context;

	if (task < ordered->nr_slices) {
		print_slice(ordered, task, worker);
		return;
	}
	task -= ordered->nr_slices;
	run__load(ordered->loading.at[task], &ordered->input, worker, &ordered->chunks[task]);
}

/* Marks the rows before `limit` as due, and returns how many they are. */
static size_t mark_due(struct ordered *ordered, struct moment limit)
{
	size_t total = 0;

	vec__each(each, &ordered->window) {
		struct run *run = *each;
		bool wins_ties = run->position < limit.position;

		if (wins_ties && limit.time == UINT64_MAX)
			run->nr_due = run->order.count;
		else
			run->nr_due = run__find(run, run->nr_printed, run->order.count,
						limit.time + wins_ties);
		total += run->nr_due - run->nr_printed;
	}
	return total;
}

/* The earliest time of a due row that has one, or 0. */
static u64 first_due_time(const struct ordered *ordered)
{
	u64 earliest = 0;

	vec__each(each, &ordered->window) {
		const struct run *run = *each;
		size_t first = run__find(run, run->nr_printed, run->nr_due, 1);

		if (first < run->nr_due && (!earliest || run->order.at[first].key < earliest))
			earliest = run->order.at[first].key;
	}
	return earliest;
}

/* Cuts the due rows into slices of about one size, judging by an even sample of them. */
static void cut_slices(struct ordered *ordered)
{
	/* A slice searches every run, so a wide window needs larger ones. */
	size_t stride = (ROWS_PER_SLICE + 4 * ordered->window.count) / ROWS_PER_PROBE;
	VEC(struct keyed) probes = { 0 };
	size_t skip = 0;

	for (size_t i = 0; i < ordered->window.count; i++) {
		const struct run *run = ordered->window.at[i];
		size_t index = run->nr_printed + skip;

		for (; index < run->nr_due; index += ROWS_PER_PROBE)
			vec__push(&probes,
				  (struct keyed){ run->order.at[index].key, i << 32 | index });
		skip = index - run->nr_due;
	}
	sort_keyed(probes.at, probes.count);

	ordered->cuts.count = 0;
	for (size_t i = stride; i < probes.count; i += stride)
		vec__push(&ordered->cuts, (struct cut){ probes.at[i].key, probes.at[i].value >> 32,
							(u32)probes.at[i].value });
	ordered->nr_slices = ordered->cuts.count + 1;
	vec__free(&probes);
}

static int compare_positions(const void *a, const void *b)
{
	return compare_u64((*(struct run *const *)a)->position,
			   (*(struct run *const *)b)->position);
}

/* Takes in the runs just loaded, and drops those that are printed to their end. */
static void move_window(struct ordered *ordered)
{
	size_t kept = 0;

	vec__each(run, &ordered->loading)
		vec__push(&ordered->window, *run);
	ordered->loading.count = 0;

	vec__each(each, &ordered->window) {
		struct run *run = *each;

		if (run->nr_due > run->nr_printed)
			ordered->printed.last_time = max_u64(ordered->printed.last_time,
							     run->order.at[run->nr_due - 1].key);
		run->nr_printed = run->nr_due;
		if (run->nr_printed < run->order.count)
			ordered->window.at[kept++] = run;
		else
			vec__push(&ordered->spare, run);
	}
	ordered->window.count = kept;
	vec__sort(&ordered->window, compare_positions);
}

static void plan_loads(struct ordered *ordered, const struct chunk *chunks, size_t count)
{
	runs_t *spare = &ordered->spare;

	ordered->chunks = chunks;
	for (size_t i = 0; i < count; i++) {
		vec__push(&ordered->loading, spare->count ? spare->at[--spare->count]
							  : must_calloc(1, sizeof(struct run)));
		ordered->unreleased_bytes += chunks[i].size;
	}
}

/* Prints the rows before `limit`, while it loads the chunks. */
static int run_round(struct ordered *ordered, struct moment limit, const struct chunk *chunks,
		     size_t nr_chunks, struct error *err)
{
	struct session *session = ordered->input.session;

	ordered->nr_slices = 0;
	if (mark_due(ordered, limit))
		cut_slices(ordered);
	if (!ordered->printed.first_time)
		ordered->printed.first_time = first_due_time(ordered);
	plan_loads(ordered, chunks, nr_chunks);
	pool__run(session__pool(session), ordered->nr_slices + nr_chunks, run_task, ordered);
	move_window(ordered);

	if (ordered->unreleased_bytes >= RELEASE_EVERY) {
		session__release_pages(session);
		ordered->unreleased_bytes = 0;
	}
	return ordered_output__settle(ordered->output, err);
}

static struct moment chunk_start(const struct ordered *ordered, const struct chunk *chunk)
{
	return (struct moment){ ordered->input.printer->in_file_order ? 0 : chunk->first_time,
				chunk->position };
}

/* The pass's chunks, by their starts. */
static struct keyed *loading_order(const struct ordered *ordered, const struct pass *pass)
{
	struct keyed *order = must_calloc(pass->nr_chunks + 1, sizeof(*order));

	for (size_t i = 0; i < pass->nr_chunks; i++)
		order[i] = (struct keyed){ chunk_start(ordered, &pass->chunks[i]).time, i };
	sort_keyed(order, pass->nr_chunks);
	return order;
}

static int print_pass(struct ordered *ordered, const struct pass *pass, struct error *err)
{
	size_t least = CHUNKS_PER_WORKER * pool__workers(session__pool(ordered->input.session));
	struct moment end = { pass->horizon, UINT64_MAX };
	struct keyed *order = loading_order(ordered, pass);
	chunks_t group = { 0 };
	int status = 0;

	ordered->input.horizon = pass->horizon;
	for (size_t next = 0; !status && next < pass->nr_chunks;) {
		/* A round's bookkeeping grows with the window, and so must its work. */
		size_t count = max_u64(least, ordered->window.count / 4);
		struct moment start = chunk_start(ordered, &pass->chunks[order[next].value]);

		for (group.count = 0; group.count < count && next < pass->nr_chunks; next++)
			vec__push(&group, pass->chunks[order[next].value]);
		status = run_round(ordered, start.time <= end.time ? start : end, group.at,
				   group.count, err);
	}
	vec__free(&group);
	free(order);
	return status ?: run_round(ordered, end, NULL, 0, err);
}

static int print_passes(struct ordered *ordered, struct error *err)
{
	struct pass pass;
	int status;

	while ((status = session__next_pass(ordered->input.session, &pass, err)) > 0)
		if (print_pass(ordered, &pass, err))
			return -1;
	return status;
}

static void free_runs(runs_t *runs)
{
	vec__each(run, runs) {
		run__free(*run);
		free(*run);
	}
	vec__free(runs);
}

int ordered__print(struct session *session, const struct printer *printer, int fd,
		   struct error *err)
{
	unsigned int nr_workers = pool__workers(session__pool(session));
	columns_t of_records = BIT(COL_EVENTS) | BIT(COL_RECORD) | BIT(COL_POSITION);
	struct row_format format = row_format__of(printer->needs | BIT(COL_TIME) |
						  (printer->wants_record ? of_records : 0));
	struct ordered ordered = {
		.input = { .session = session, .printer = printer, .format = &format },
		.output = ordered_output__new(fd, nr_workers),
		.workers = must_calloc(nr_workers, sizeof(*ordered.workers)),
	};
	int status = print_passes(&ordered, err);

	for (unsigned int i = 0; i < nr_workers; i++)
		vec__free(&ordered.workers[i].rows);
	free(ordered.workers);
	free_runs(&ordered.window);
	free_runs(&ordered.spare);
	vec__free(&ordered.loading);
	vec__free(&ordered.cuts);
	ordered_output__free(ordered.output);
	return status;
}
