// SPDX-License-Identifier: GPL-2.0
/*
 * What the fake PMUs produce. The file FAKE_FEED has one line for each of the recorder's waits.
 * EVENT counts the events that are open on the CPU, from 0.
 *
 *   sample CPU EVENT COUNT CPUMODE OPERATION WEIGHT ADDRESS
 *   lost   CPU EVENT COUNT        a LOST record
 *   trace  CPU EVENT FLAGS FILE   as much of it at each wait as the AUX area has room for
 *
 * A full ring loses samples without a word. A full AUX area stops its event, as SPE's does.
 */
#include <stdio.h>

#include "tests/record/fake-kernel.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/base/words.h"

#define SAMPLED_PID 4242UL
#define SAMPLED_IP 0x401000
#define MAX_NUMBERS 7
/* No power of two, so that traces wrap around in the middle of a buffer. */
#define FIRST_TRACE_SIZE 192

static struct {
	bool loaded;
	strings_t lines;
	size_t next;
	size_t traced; /* of the current line's file */
	u64 time;
} feed;

bool fake_feed__is_pending(void)
{
	if (!feed.loaded) {
		char *text = file__read_all(getenv("FAKE_FEED") ?: "", NULL);

		strings__split(&feed.lines, text ?: "", "\n");
		feed.loaded = true;
		free(text);
	}
	return feed.next < feed.lines.count;
}

static void copy_to_ring(u8 *ring, u64 size, u64 head, const void *bytes, size_t count)
{
	size_t before_wrap = min_u64(count, size - head % size);

	if (!bytes)
		return;
	memcpy(ring + head % size, bytes, before_wrap);
	memcpy(ring, (const u8 *)bytes + before_wrap, count - before_wrap);
}

/* Frees the body. */
static void emit(struct fake_event *event, u32 type, u16 misc, struct text *body)
{
	struct perf_event_header header = { type, misc, sizeof(header) + body->length };
	struct perf_event_mmap_page *page = event->output->page;
	u8 *ring = (u8 *)page + page->data_offset;

	if (page->data_head + header.size - page->data_tail > page->data_size) {
		event->lost++;
	} else {
		copy_to_ring(ring, page->data_size, page->data_head, &header, sizeof(header));
		copy_to_ring(ring, page->data_size, page->data_head + sizeof(header), body->data,
			     body->length);
		page->data_head += header.size;
	}
	text__free(body);
}

static void put_if(struct text *body, const struct fake_event *event, u64 bits, u64 value)
{
	if (event->attr.sample_type & bits)
		text__append(body, &value, sizeof(value));
}

static void emit_sample(struct fake_event *event, u16 cpumode, u64 operation, u64 weight,
			u64 address)
{
	struct text body = { 0 };

	put_if(&body, event, PERF_SAMPLE_IDENTIFIER, event->id);
	put_if(&body, event, PERF_SAMPLE_IP, SAMPLED_IP);
	put_if(&body, event, PERF_SAMPLE_TID, SAMPLED_PID << 32 | SAMPLED_PID);
	put_if(&body, event, PERF_SAMPLE_TIME, ++feed.time);
	put_if(&body, event, PERF_SAMPLE_ADDR, address);
	put_if(&body, event, PERF_SAMPLE_ID, event->id);
	put_if(&body, event, PERF_SAMPLE_CPU, event->cpu);
	put_if(&body, event, PERF_SAMPLE_PERIOD, 1);
	put_if(&body, event, PERF_SAMPLE_WEIGHT_TYPE, weight);
	put_if(&body, event, PERF_SAMPLE_DATA_SRC, operation);
	put_if(&body, event, PERF_SAMPLE_PHYS_ADDR, address);
	emit(event, PERF_RECORD_SAMPLE, cpumode, &body);
}

static void emit_side_band(struct fake_event *event, u32 type, const u64 *words, size_t count)
{
	struct text body = { 0 };

	text__append(&body, words, count * sizeof(u64));
	put_if(&body, event, PERF_SAMPLE_TID, SAMPLED_PID << 32 | SAMPLED_PID);
	put_if(&body, event, PERF_SAMPLE_TIME, ++feed.time);
	put_if(&body, event, PERF_SAMPLE_ID, event->id);
	put_if(&body, event, PERF_SAMPLE_CPU, event->cpu);
	put_if(&body, event, PERF_SAMPLE_IDENTIFIER, event->id);
	emit(event, type, 0, &body);
}

/* True once the whole file is out. */
static bool emit_trace(struct fake_event *event, u64 flags, const char *path)
{
	struct perf_event_mmap_page *page = event->output->page;
	u64 room = page->aux_size - (page->aux_head - page->aux_tail);
	size_t total = 0, size;
	char *trace = file__read_all(path, &total);

	if (!trace || !event->enabled) {
		fprintf(stderr, "fake kernel: the trace was left stopped\n");
		abort();
	}
	size = min_u64(total - feed.traced, feed.traced ? room : FIRST_TRACE_SIZE);
	if (size == room) {
		flags |= PERF_AUX_FLAG_TRUNCATED;
		event->enabled = false;
		event->stalled = event->pid < 0;
	}
	copy_to_ring(event->output->aux, page->aux_size, page->aux_head, trace + feed.traced, size);
	emit_side_band(event, PERF_RECORD_AUX, (u64[]){ page->aux_head, size, flags }, 3);
	page->aux_head += size;
	feed.traced = (feed.traced + size) % total;
	free(trace);
	return !feed.traced;
}

static struct fake_event *find_event(const fake_events_t *events, int cpu, u64 place)
{
	vec__each(event, events)
		if ((*event)->fd >= 0 && ((*event)->cpu == cpu || (*event)->cpu < 0) && !place--)
			return *event;
	abort();
}

void fake_feed__step(const fake_events_t *events)
{
	u64 numbers[MAX_NUMBERS] = { 0 };
	struct fake_event *event;
	strings_t words = { 0 };
	bool done = true;

	strings__split(&words, feed.lines.at[feed.next], " ");
	for (size_t i = 1; i < words.count && i <= MAX_NUMBERS; i++)
		parse_u64(words.at[i], &numbers[i - 1]);
	event = find_event(events, numbers[0], numbers[1]);
	if (!strcmp(words.at[0], "trace")) {
		done = emit_trace(event, numbers[2], vec__last(&words));
	} else if (!strcmp(words.at[0], "lost")) {
		event->lost += numbers[2];
		emit_side_band(event, PERF_RECORD_LOST, (u64[]){ event->id, numbers[2] }, 2);
	} else {
		for (u64 i = 0; i < numbers[2] && event->enabled && event->leader->enabled; i++)
			emit_sample(event, numbers[3], numbers[4], numbers[5], numbers[6] + i);
	}
	feed.next += done;
	strings__free(&words);
}
