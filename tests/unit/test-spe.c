// SPDX-License-Identifier: GPL-2.0
/* Seeded properties of the SPE source, driven through struct source. */
#include "tests/unit/spe-encoder.h"
#include "tests/unit/unit.h"
#include "util/arm-spe/operation.h"
#include "util/arm-spe/source.h"

#define NEEDS                                                                                   \
	(BIT(COL_IP) | BIT(COL_TIME) | BIT(COL_WEIGHT) | BIT(COL_PHYS_ADDR) | BIT(COL_SPE_OP) | \
	 BIT(COL_SPE_EVENTS) | BIT(COL_SPE_LATENCIES) | BIT(COL_ADDR) | BIT(COL_DATA_SRC) |     \
	 BIT(COL_SPE_PREVIOUS_TARGET))
#define NEOVERSE_V2 "0x410fd4f1"

struct row {
	u64 column[NR_SOURCE_COLUMNS];
};

struct result {
	struct sink sink;
	const struct chunk *chunk;
	VEC(struct row) rows;
	u64 damaged_records;
	u64 skipped_bytes;
	u64 cut_bytes;
};

struct stream {
	VEC(u8) bytes;
	VEC(struct spe_draft) drafts;
};

static void collect(struct sink *sink)
{
	struct result *result = (struct result *)sink;

	for (size_t i = 0; i < sink->batch->count; i++) {
		struct row row = { 0 };
		u64 time = sink->batch->column[COL_TIME][i];

		for (columns_t rest = NEEDS | BIT(COL_EVENTS); rest; rest &= rest - 1)
			row.column[__builtin_ctzl(rest)] =
				sink->batch->column[__builtin_ctzl(rest)][i];
		if (time)
			assert_in_range(time, result->chunk->first_time, result->chunk->last_time);
		vec__push(&result->rows, row);
	}
	sink->batch->count = 0;
}

static struct source *open_source(struct recording *recording, const char *itrace,
				  unsigned int nr_workers)
{
	struct perf_record_time_conv conv = { .header.size = sizeof(conv), .time_mult = 1 };
	u64 info[4] = { 0 };
	struct error err;
	struct source *source;

	event_list__add(recording->events,
			&(struct perf_event_attr){ .sample_type = PERF_SAMPLE_TIME });
	((struct record *)info)->size = sizeof(info);
	source = spe_source__new(recording, (void *)info, (void *)&conv, itrace, nr_workers, &err);
	assert_non_null(source);
	return source;
}

static void run_pass(struct source *source, struct pool *pool, bool is_last, struct result *result)
{
	chunks_t chunks = { 0 };

	source->cut(source, pool, is_last, &chunks);
	vec__each(chunk, &chunks) {
		result->chunk = chunk;
		source->decode(source, chunk, &result->sink);
		collect(&result->sink);
	}
	vec__free(&chunks);
}

/* Each buffer is its own allocation, freed after its pass, so that the sanitizer sees overruns. */
static void feed(struct source *source, struct pool *pool, const struct stream *stream,
		 size_t largest_buffer, u64 *seed, struct result *result)
{
	VEC(struct perf_record_auxtrace *) buffers = { 0 };

	for (size_t at = 0, size, position = 0; at < stream->bytes.count; at += size) {
		struct perf_record_auxtrace *buffer;

		size = min_u64(1 + next_random(seed) % largest_buffer, stream->bytes.count - at);
		buffer = must_malloc(sizeof(*buffer) + size);
		*buffer = (struct perf_record_auxtrace){ .header.size = sizeof(*buffer),
							 .size = size,
							 .offset = at };
		memcpy(buffer + 1, stream->bytes.at + at, size);
		source->add_buffer(source, (void *)buffer, size, position, false);
		vec__push(&buffers, buffer);
		position += sizeof(*buffer) + size;
		if (at + size == stream->bytes.count || next_random(seed) % 16 == 0) {
			run_pass(source, pool, at + size == stream->bytes.count, result);
			while (buffers.count)
				free(buffers.at[--buffers.count]);
		}
	}
	vec__free(&buffers);
}

static struct result decode(const struct stream *stream, const char *itrace, size_t largest_buffer,
			    unsigned int nr_workers, u64 *seed)
{
	struct env env = { .cpuid = (char[]){ NEOVERSE_V2 } };
	struct event_list events = { 0 };
	struct recording recording = { .env = &env, .events = &events };
	struct result result = { .sink = { .batch = must_calloc(1, sizeof(struct batch)),
					   .needs = NEEDS,
					   .flush = collect } };
	struct source *source = open_source(&recording, itrace, nr_workers);
	struct pool *pool = pool__new(nr_workers);

	feed(source, pool, stream, largest_buffer, seed, &result);
	result.damaged_records = recording.losses.damaged_records;
	result.skipped_bytes = recording.losses.skipped_bytes;
	result.cut_bytes = recording.losses.cut_bytes;
	assert_int_equal(recording.losses.aux_gaps, 0);
	source->free(source);
	pool__free(pool);
	event_list__free(&events);
	free(result.sink.batch);
	return result;
}

/* The layout follows from `shape`, and the values from the seed. */
static struct spe_draft random_draft(u64 shape, u64 *seed)
{
	static const u8 bits[NR_SPE_FIELDS] = {
		[SPE_TOTAL_LATENCY] = 16, [SPE_ISSUE_LATENCY] = 16, [SPE_TRANSLATION_LATENCY] = 16,
		[SPE_CONTEXT] = 32,	  [SPE_OPERATION] = 8,	    [SPE_SOURCE] = 4,
	};
	u64 choices = hash_word(hash_word(1, shape), 1) >> 8;
	struct spe_draft draft = { .op_class = (choices >> 32) % 3,
				   .events_size = 1 << (choices >> 36) % 4,
				   .source_size = 1 << (choices >> 38) % 4,
				   .extended = (choices >> 40) % 4 == 0,
				   .padding = (choices >> 42) % 4 ? 0 : (choices >> 44) % 32 };

	for (int field = SPE_PC; field < NR_SPE_FIELDS; field++) {
		int width = field == SPE_EVENTS ? 8 * draft.events_size : bits[field] ?: 48;

		if (choices >> 2 * field & 3)
			spe_draft__set(&draft, field, next_random(seed) >> (64 - width));
	}
	return draft;
}

static struct stream random_stream(size_t nr_records, size_t nr_shapes, u64 *seed)
{
	struct stream stream = { 0 };
	u64 first_shape = next_random(seed) / 2;

	for (size_t i = 0; i < nr_records; i++) {
		struct spe_draft draft =
			random_draft(first_shape + next_random(seed) % nr_shapes, seed);

		vec__reserve(&stream.bytes, SPE_MAX_ENCODED_SIZE + 16);
		stream.bytes.count =
			spe_draft__encode(&draft, stream.bytes.at + stream.bytes.count) -
			stream.bytes.at;
		if (next_random(seed) % 8 == 0)
			for (size_t padding = next_random(seed) % 16; padding; padding--)
				vec__push(&stream.bytes, 0);
		vec__push(&stream.drafts, draft);
	}
	return stream;
}

static void free_stream(struct stream *stream)
{
	vec__free(&stream->bytes);
	vec__free(&stream->drafts);
}

static s64 latency_of(const struct spe_draft *draft, enum spe_field field)
{
	return draft->present & BIT(field) ? (s64)draft->payload[field] : -1;
}

static void assert_row_is(const u64 *row, const struct spe_draft *draft)
{
	const u64 *payload = draft->payload;
	u64 op = 0x48 | draft->op_class | payload[SPE_OPERATION] << 8;

	assert_int_equal(row[COL_IP], payload[SPE_PC]);
	assert_int_equal(row[COL_TIME], payload[SPE_TIMESTAMP]);
	assert_int_equal(row[COL_WEIGHT], payload[SPE_TOTAL_LATENCY]);
	assert_int_equal(row[COL_ADDR], payload[SPE_TARGET]);
	assert_int_equal(row[COL_PHYS_ADDR], payload[SPE_PHYSICAL_ADDRESS]);
	assert_int_equal(row[COL_SPE_PREVIOUS_TARGET], payload[SPE_PREVIOUS_TARGET]);
	assert_int_equal(row[COL_SPE_EVENTS], payload[SPE_EVENTS]);
	assert_int_equal(row[COL_SPE_OP], draft->present & BIT(SPE_OPERATION) ? op : 0);
	assert_int_equal(spe_latencies__get(row[COL_SPE_LATENCIES], SPE_LATENCY_ISSUE),
			 latency_of(draft, SPE_ISSUE_LATENCY));
	assert_int_equal(spe_latencies__get(row[COL_SPE_LATENCIES], SPE_LATENCY_TRANSLATION),
			 latency_of(draft, SPE_TRANSLATION_LATENCY));
}

static void encode_then_decode_is_the_identity(UNUSED void **state)
{
	/* The last has more layouts than are remembered, and buffers of several segments. */
	static const size_t runs[][2] = { { 2000, 1 }, { 2000, 5 }, { 4000, 60 }, { 100000, 500 } };
	u64 seed = 1;

	for (size_t run = 0; run < ARRAY_SIZE(runs); run++) {
		struct stream stream = random_stream(runs[run][0], runs[run][1], &seed);
		struct result result = decode(&stream, "i1i", SIZE_MAX, 2, &seed);

		assert_int_equal(result.rows.count, stream.drafts.count);
		for (size_t i = 0; i < result.rows.count; i++)
			assert_row_is(result.rows.at[i].column, &stream.drafts.at[i]);
		assert_int_equal(result.damaged_records + result.skipped_bytes + result.cut_bytes,
				 0);
		vec__free(&result.rows);
		free_stream(&stream);
	}
}

static void damage(struct stream *stream, size_t nr_places, u64 *seed)
{
	for (size_t i = 0; i < nr_places; i++) {
		u8 *place = stream->bytes.at + next_random(seed) % (stream->bytes.count - 1);

		place[0] = next_random(seed);
		/* Chance would seldom make an alignment packet. */
		if (i % 4 == 0)
			memcpy(place, (u8[]){ 0x20 | place[0] % 4, 0 }, 2);
	}
	stream->bytes.count -= next_random(seed) % 32;
}

/* Buffers of one byte leave it all to the walker, so this also holds the layouts to that. */
static void buffers_passes_and_workers_change_nothing(UNUSED void **state)
{
	static const size_t largest_buffers[] = { 1, 7, 100, 3000 };
	static const char *const itraces[] = { NULL, "i3iMb" };
	u64 seed = 2;

	for (size_t run = 0; run < 12; run++) {
		struct stream stream = random_stream(300, 1 + run * run, &seed);
		struct result whole;

		damage(&stream, run * run * run, &seed);
		whole = decode(&stream, itraces[run % 2], SIZE_MAX, 1, &seed);
		assert_true(whole.rows.count > 0);
		for (size_t i = 0; i < ARRAY_SIZE(largest_buffers); i++) {
			struct result cut =
				decode(&stream, itraces[run % 2], largest_buffers[i], 1 + i, &seed);

			assert_int_equal(cut.rows.count, whole.rows.count);
			assert_memory_equal(cut.rows.at, whole.rows.at,
					    whole.rows.count * sizeof(struct row));
			assert_int_equal(cut.damaged_records, whole.damaged_records);
			assert_int_equal(cut.skipped_bytes, whole.skipped_bytes);
			assert_int_equal(cut.cut_bytes, whole.cut_bytes);
			vec__free(&cut.rows);
		}
		vec__free(&whole.rows);
		free_stream(&stream);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(encode_then_decode_is_the_identity),
		cmocka_unit_test(buffers_passes_and_workers_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
