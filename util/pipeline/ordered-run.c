// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/ordered-run.h"

struct row_format row_format__of(columns_t columns)
{
	struct row_format format = { .columns = columns };

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		if (!(columns & BIT(column)))
			continue;
		format.word_of[column] = format.nr_words;
		format.column_at[format.nr_words++] = column;
	}
	return format;
}

static u64 *add_rows(struct run *run, size_t count)
{
	size_t nr_words = count * run->format->nr_words;

	vec__reserve(&run->words, nr_words);
	run->words.count += nr_words;
	return run->words.at + run->words.count - nr_words;
}

static void add_batch(void *context, UNUSED unsigned int worker, const struct batch *batch)
{
	struct run *run = context;
	size_t nr_words = run->format->nr_words, count = batch->count;
	u64 *rows = add_rows(run, count);

	for (size_t word = 0; word < nr_words; word++) {
		const u64 *column = batch->column[run->format->column_at[word]];

#pragma GCC unroll 8
		for (size_t i = 0; i < count; i++)
			rows[i * nr_words + word] = column[i];
	}
}

static void add_record(struct run *run, const struct record *record, u64 time, u64 position)
{
	const u8 *word_of = run->format->word_of;
	u64 *row = add_rows(run, 1);

	memset(row, 0, run->format->nr_words * sizeof(*row));
	row[word_of[COL_RECORD]] = (u64)record;
	row[word_of[COL_TIME]] = time;
	row[word_of[COL_POSITION]] = position;
}

static void add_records(struct run *run, const struct run_input *input, const struct chunk *chunk)
{
	const struct event_list *events = session__recording(input->session)->events;
	const struct printer *printer = input->printer;

	for (size_t offset = 0; offset < chunk->size;) {
		const struct record *record = (const void *)(chunk->data + offset);

		if (record->type != PERF_RECORD_SAMPLE &&
		    printer->wants_record(printer->context, record))
			add_record(run, record, event_list__sample_id(events, record).time,
				   chunk->position + offset);
		offset += record__extent(record);
	}
}

static u64 *row_of(const struct keyed *item)
{
	return (u64 *)item->value;
}

static void sort_by(struct run *run, enum column column)
{
	size_t word = run->format->word_of[column];

	vec__each(item, &run->order)
		item->key = row_of(item)[word];
	sort_keyed(run->order.at, run->order.count);
}

static void put_in_order(struct run *run, const struct printer *printer)
{
	size_t nr_words = run->format->nr_words, count = run->words.count / nr_words;

	run->order.count = 0;
	vec__reserve(&run->order, count);
	for (size_t i = 0; i < count; i++)
		run->order.at[i] = (struct keyed){ .value = (u64)&run->words.at[i * nr_words] };
	run->order.count = count;

	if (printer->wants_record)
		sort_by(run, COL_POSITION);
	if (!printer->in_file_order) {
		sort_by(run, COL_TIME);
		return;
	}
	vec__each(item, &run->order)
		item->key = 0;
}

static void keep_records(struct run *run, const struct chunk *chunk)
{
	size_t word = run->format->word_of[COL_RECORD];

	run->records = must_memdup(chunk->data, chunk->size);
	vec__each(item, &run->order)
		row_of(item)[word] += (u64)run->records - (u64)chunk->data;
}

void run__load(struct run *run, const struct run_input *input, unsigned int worker,
	       const struct chunk *chunk)
{
	struct consumer consumer = { input->format->columns, add_batch, run };
	bool has_records = session__chunk_has_records(input->session, chunk);

	free(run->records);
	run->records = NULL;
	run->format = input->format;
	run->position = chunk->position;
	run->words.count = run->nr_printed = run->nr_due = 0;

	session__decode(input->session, worker, chunk, &consumer);
	if (has_records && input->printer->wants_record)
		add_records(run, input, chunk);
	put_in_order(run, input->printer);
	if (has_records && consumer.needs & BIT(COL_RECORD) && run->order.count &&
	    vec__last(&run->order).key > input->horizon)
		keep_records(run, chunk);
}

void run__free(struct run *run)
{
	vec__free(&run->words);
	vec__free(&run->order);
	free(run->records);
}

size_t run__find(const struct run *run, size_t from, size_t to, u64 time)
{
	const struct keyed *order = run->order.at;
	size_t size = to - from;

	if (!size || order[from].key >= time)
		return from;
	while (size > 1) {
		size_t half = size / 2;

		from += order[from + half].key < time ? half : 0;
		size -= half;
	}
	return from + 1;
}

void rows__to_batch(const struct row_format *format, const struct keyed *rows, size_t count,
		    struct batch *batch)
{
	batch->count = count;
	batch->filled = format->columns;
	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(row_of(&rows[i]));
		__builtin_prefetch(row_of(&rows[i]) + format->nr_words - 1);
	}
	for (size_t word = 0; word < format->nr_words; word++) {
		u64 *column = batch->column[format->column_at[word]];

#pragma GCC unroll 8
		for (size_t i = 0; i < count; i++)
			column[i] = row_of(&rows[i])[word];
	}
}
