// SPDX-License-Identifier: GPL-2.0
#include "util/record/rings.h"

#include <errno.h>
#include <perf/mmap.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/record/diagnose.h"
#include "util/record/libperf-internal.h"

/* The kernel's default allowance for a user is this and a page, for each CPU. */
#define DEFAULT_DATA_SIZE (512 * KIB)
#define DEFAULT_AUX_SIZE (4 * MIB)
#define MIN_AUX_PAGES 2
#define IDS_PER_RECORD 2000

struct ring_key {
	u64 cpu_or_tid;
	u64 place; /* in rings->all, plus one */
};

static const struct counter *owner_of(const struct ring *ring)
{
	return ring->counters.at[0];
}

/* Only an event that traces can map the AUX area, so it becomes the owner. */
static void assign_counters(struct rings *rings, const struct counters *counters)
{
	struct table keys = TABLE_OF(struct ring_key, 1);

	vec__each(counter, &counters->all) {
		u64 cpu_or_tid = counter->cpu < 0 ? counter->tid : counter->cpu;
		struct ring_key *key = table__get(&keys, &cpu_or_tid);
		struct ring *ring;

		if (!key->place) {
			vec__push(&rings->all, (struct ring){ 0 });
			key->place = rings->all.count;
		}
		ring = &rings->all.at[key->place - 1];
		vec__push(&ring->counters, counter);
		if (planned_event__is_trace(counter->event) &&
		    !planned_event__is_trace(owner_of(ring)->event)) {
			vec__last(&ring->counters) = owner_of(ring);
			ring->counters.at[0] = counter;
		}
	}
	table__free(&keys);
}

static int map_ring(struct ring *ring, struct ring_sizes sizes)
{
	struct perf_event_mmap_page *page;
	int fd = owner_of(ring)->fd;
	void *aux;

	ring->map = perf_mmap__new(fd, sizes.data);
	if (!ring->map)
		return errno;
	if (!planned_event__is_trace(owner_of(ring)->event))
		return 0;
	page = perf_mmap__page(ring->map);
	page->aux_offset = sysconf(_SC_PAGESIZE) + sizes.data;
	page->aux_size = sizes.aux;
	/* A writable mapping tells the kernel not to overwrite what we have not read. */
	aux = mmap(NULL, sizes.aux, PROT_READ | PROT_WRITE, MAP_SHARED, fd, page->aux_offset);
	if (aux == MAP_FAILED)
		return errno;
	ring->aux = aux;
	return 0;
}

static void unmap_all(struct rings *rings)
{
	vec__each(ring, &rings->all) {
		if (ring->aux)
			munmap(ring->aux, rings->sizes.aux);
		perf_mmap__delete(ring->map);
		ring->aux = NULL;
		ring->map = NULL;
	}
}

/* Returns 0 or an errno. */
static int map_all(struct rings *rings)
{
	vec__each(ring, &rings->all) {
		int code = map_ring(ring, rings->sizes);

		if (code) {
			unmap_all(rings);
			return code;
		}
	}
	return 0;
}

/* A trace needs more room than the records that go with it. */
static bool shrink(struct ring_sizes *sizes)
{
	u64 page = sysconf(_SC_PAGESIZE);

	if (sizes->aux > MIN_AUX_PAGES * page &&
	    (sizes->aux > 2 * sizes->data || sizes->data == page))
		sizes->aux /= 2;
	else if (sizes->data > page)
		sizes->data /= 2;
	else
		return false;
	return true;
}

static int redirect_counters(const struct ring *ring, struct error *err)
{
	for (size_t i = 1; i < ring->counters.count; i++) {
		const struct counter *counter = ring->counters.at[i];

		if (!ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, owner_of(ring)->fd))
			continue;
		error__system(err, "'%s' cannot share a ring with '%s'", counter->event->spec.name,
			      owner_of(ring)->event->spec.name);
		if (planned_event__is_trace(counter->event) && counter->cpu < 0)
			error__advise(err,
				      "A ring takes the trace of one PMU: leave out --per-thread.");
		return -1;
	}
	return 0;
}

/* Samples with registers, as the timer sampler's are, fill a ring several times faster. */
static u64 default_data_size(const struct planned_event *event)
{
	return DEFAULT_DATA_SIZE * (event->spec.attr.sample_type & PERF_SAMPLE_REGS_USER ? 2 : 1);
}

int rings__map(struct rings *rings, const struct counters *counters, struct ring_sizes wanted,
	       struct error *err)
{
	u64 least_aux = MIN_AUX_PAGES * sysconf(_SC_PAGESIZE);
	int code;

	assign_counters(rings, counters);
	rings->sizes.data = wanted.data ?: default_data_size(counters->all.at->event);
	vec__each(ring, &rings->all)
		if (planned_event__is_trace(owner_of(ring)->event))
			rings->sizes.aux = max_u64(wanted.aux ?: DEFAULT_AUX_SIZE, least_aux);
	if (wanted.aux && !rings->sizes.aux)
		notice("no event writes a trace, so the second size of -m has no effect");

	while ((code = map_all(rings)))
		if ((code != EPERM && code != ENOMEM) || !shrink(&rings->sizes))
			return diagnose_mapping(code, err);
	if (rings->sizes.data < wanted.data || (rings->sizes.aux && rings->sizes.aux < wanted.aux))
		notice("the rings were cut to %luK each to fit the locked-memory limit (ulimit -l)",
		       (rings->sizes.data + rings->sizes.aux) / KIB);
	vec__each(ring, &rings->all)
		if (redirect_counters(ring, err))
			return -1;
	return 0;
}

void rings__unmap(struct rings *rings)
{
	unmap_all(rings);
	vec__each(ring, &rings->all)
		vec__free(&ring->counters);
	vec__free(&rings->all);
}

/* Any counter of a ring wakes us for it, so one whose task lives is enough. */
bool rings__wait(struct rings *rings, int other_fd, int timeout_ms)
{
	size_t count = rings->all.count;
	struct pollfd *polls = must_calloc(count + 1, sizeof(*polls));
	bool any_live = false;

	for (size_t i = 0; i < count; i++) {
		const struct ring *ring = &rings->all.at[i];
		bool live = ring->nr_ended < ring->counters.count;

		polls[i] = (struct pollfd){ live ? ring->counters.at[ring->nr_ended]->fd : -1,
					    POLLIN, 0 };
	}
	polls[count] = (struct pollfd){ other_fd, POLLIN, 0 };
	poll(polls, count + 1, timeout_ms);
	for (size_t i = 0; i < count; i++) {
		struct ring *ring = &rings->all.at[i];

		ring->nr_ended += !!(polls[i].revents & (POLLHUP | POLLERR));
		any_live |= ring->nr_ended < ring->counters.count;
	}
	free(polls);
	return any_live;
}

/* The record that reports a truncation can itself be lost. */
static bool may_mean_truncation(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_LOST ||
	       (event->header.type == PERF_RECORD_AUX &&
		event->aux.flags & PERF_AUX_FLAG_TRUNCATED);
}

void rings__take_records(struct rings *rings, struct text *out)
{
	vec__each(ring, &rings->all)
		if (ring->aux)
			ring->aux_head = __atomic_load_n(&perf_mmap__page(ring->map)->aux_head,
							 __ATOMIC_ACQUIRE);
	vec__each(ring, &rings->all) {
		const union perf_event *event;

		/* Room is freed only at the end, so a busy ring cannot keep us here. */
		if (perf_mmap__read_init(ring->map))
			continue;
		while ((event = perf_mmap__read_event(ring->map))) {
			ring->truncated |= may_mean_truncation(event);
			text__append(out, event, event->header.size);
		}
		perf_mmap__consume(ring->map);
	}
}

static int write_trace(const struct rings *rings, const struct ring *ring, u64 tail,
		       struct writer *writer, struct error *err)
{
	const struct counter *owner = owner_of(ring);
	u64 size = ring->aux_head - tail, start = tail & (rings->sizes.aux - 1);
	u64 before_wrap = min_u64(size, rings->sizes.aux - start);
	const struct iovec parts[] = { { ring->aux + start, before_wrap },
				       { ring->aux, size - before_wrap } };
	struct perf_record_auxtrace record = {
		.offset = tail,
		.reference = writer__size(writer),
		.idx = ring - rings->all.at,
		.tid = owner->tid, /* readers fall back on it until the first context switch */
		.cpu = owner->cpu,
	};

	return writer__append_trace(writer, record, parts, err);
}

/*
 * A full AUX area stops the PMU, and the core should then disable the event. Linux 6.12 leaves it
 * active, and enabling an active event does nothing, so after a truncation it is disabled first.
 * A stop that no record has reported yet needs at least the enabling.
 */
static void restart_traces(struct ring *ring)
{
	vec__each(counter, &ring->counters) {
		if (!planned_event__is_trace((*counter)->event))
			continue;
		if (ring->truncated)
			ioctl((*counter)->fd, PERF_EVENT_IOC_DISABLE, 0);
		ioctl((*counter)->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	ring->truncated = false;
}

s64 rings__write_traces(struct rings *rings, struct writer *writer, bool restart, struct error *err)
{
	s64 total = 0;

	vec__each(ring, &rings->all) {
		struct perf_event_mmap_page *page = perf_mmap__page(ring->map);
		u64 size = ring->aux ? ring->aux_head - page->aux_tail : 0;

		if (size) {
			if (write_trace(rings, ring, page->aux_tail, writer, err))
				return -1;
			__atomic_store_n(&page->aux_tail, ring->aux_head, __ATOMIC_SEQ_CST);
		}
		/* An event that has written nothing may be waiting for its delay to end. */
		if (restart && ring->aux_head && (size || ring->truncated))
			restart_traces(ring);
		total += size;
	}
	return total;
}

static void describe_ids(const struct rings *rings, struct text *out)
{
	VEC(struct id_index_entry) entries = { 0 };

	vec__each(ring, &rings->all)
		vec__each(counter, &ring->counters)
			vec__push(&entries,
				  (struct id_index_entry){ (*counter)->id, ring - rings->all.at,
							   (*counter)->cpu, (*counter)->tid });
	for (size_t first = 0; first < entries.count; first += IDS_PER_RECORD) {
		size_t start = record__begin(out, PERF_RECORD_ID_INDEX, 0);
		u64 count = min_u64(entries.count - first, IDS_PER_RECORD);

		put_u64(out, count);
		text__append(out, &entries.at[first], count * sizeof(*entries.at));
		record__end(out, start);
	}
	vec__free(&entries);
}

static void describe_time(const volatile struct perf_event_mmap_page *page, struct text *out)
{
	struct perf_record_time_conv record;
	u32 sequence;

	do {
		sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		record = (struct perf_record_time_conv){
			.header = { PERF_RECORD_TIME_CONV, 0, sizeof(record) },
			.time_shift = page->time_shift,
			.time_mult = page->time_mult,
			.time_zero = page->time_zero,
			.time_cycles = page->time_cycles,
			.time_mask = page->time_mask,
			.cap_user_time_zero = page->cap_user_time_zero,
			.cap_user_time_short = page->cap_user_time_short,
		};
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (page->lock != sequence || sequence & 1);
	if (record.cap_user_time_zero)
		text__append(out, &record, sizeof(record));
}

void rings__describe(const struct rings *rings, struct text *out)
{
	describe_ids(rings, out);
	describe_time(perf_mmap__page(rings->all.at[0].map), out);
}
