// SPDX-License-Identifier: GPL-2.0
#include "util/record/counters.h"

#include <errno.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/record/diagnose.h"
#include "util/record/libperf-internal.h"

static struct perf_cpu_map *cpu_map_of(const cpus_t *cpus)
{
	struct text list = { 0 };
	struct perf_cpu_map *map;

	cpus__print(cpus, &list);
	map = cpus->at[0] < 0 ? perf_cpu_map__new_any_cpu()
			      : perf_cpu_map__new(text__cstring(&list));
	text__free(&list);
	if (!map)
		out_of_memory();
	return map;
}

static bool lower_precision(const struct event_spec *spec, struct perf_event_attr *attr, int code)
{
	/* An event that is not precise at all has no data address. */
	u64 lowest = attr->sample_type & PERF_SAMPLE_ADDR && attr->type != PERF_TYPE_HARDWARE;

	if (!spec->precise_max || attr->precise_ip <= lowest ||
	    (code != EOPNOTSUPP && code != EINVAL))
		return false;
	attr->precise_ip--;
	return true;
}

/* Returns 0 or an errno. One evsel for each thread lets a thread that has ended fail alone. */
static int open_event(struct counters *counters, struct planned_event *event, pid_t tid)
{
	struct perf_thread_map *thread = perf_thread_map__new_array(1, &tid);
	struct perf_evsel *evsel = perf_evsel__new(&event->spec.attr);
	struct perf_cpu_map *cpus = cpu_map_of(&event->cpus);
	int code;

	if (!thread || !evsel)
		out_of_memory();
	vec__push(&counters->evsels, evsel);
	evsel__set_leader(evsel, *(&vec__last(&counters->evsels) - event->spec.place_in_group));
	do
		code = -perf_evsel__open(evsel, cpus, thread);
	while (lower_precision(&event->spec, perf_evsel__attr(evsel), code));
	perf_cpu_map__put(cpus);
	perf_thread_map__put(thread);
	if (code)
		return code;

	event->spec.attr.precise_ip = event->in_file.precise_ip =
		perf_evsel__attr(evsel)->precise_ip;
	for (size_t i = 0; i < event->cpus.count; i++) {
		struct counter counter = { event, evsel__fd(evsel, i), event->cpus.at[i], tid, 0 };

		if (ioctl(counter.fd, PERF_EVENT_IOC_ID, &counter.id))
			return errno;
		vec__push(&counters->all, counter);
	}
	return 0;
}

static void close_from(struct counters *counters, size_t first_evsel, size_t first_counter)
{
	for (size_t i = first_evsel; i < counters->evsels.count; i++) {
		perf_evsel__close(counters->evsels.at[i]);
		perf_evsel__delete(counters->evsels.at[i]);
	}
	counters->evsels.count = first_evsel;
	counters->all.count = first_counter;
}

static int open_thread(struct counters *counters, struct plan *plan, pid_t tid, struct error *err)
{
	size_t nr_evsels = counters->evsels.count, nr_counters = counters->all.count;

	vec__each(event, &plan->events) {
		int code = open_event(counters, event, tid);

		if (!code)
			continue;
		/* The diagnosis needs descriptors of its own. */
		close_from(counters, nr_evsels, nr_counters);
		return code == ESRCH ? 0 : diagnose_open(plan, event, code, err);
	}
	return 0;
}

static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int counters__open(struct counters *counters, struct plan *plan, const pids_t *threads,
		   struct error *err)
{
	/* This is also where libperf learns the page size. */
	libperf_init(NULL);
	raise_descriptor_limit();
	vec__each(tid, threads)
		if (open_thread(counters, plan, *tid, err))
			return -1;
	return counters->all.count ? 0 : error__set(err, "the threads to sample have ended");
}

void counters__close(struct counters *counters)
{
	close_from(counters, 0, 0);
	vec__free(&counters->evsels);
	vec__free(&counters->all);
}

/* A member follows its leader. */
void counters__enable(const struct counters *counters, const struct planned_event *event)
{
	vec__each(counter, &counters->all)
		if (!counter->event->spec.place_in_group && (!event || counter->event == event))
			ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0);
}

void counters__disable(const struct counters *counters)
{
	vec__each(counter, &counters->all)
		if (!counter->event->spec.place_in_group)
			ioctl(counter->fd, PERF_EVENT_IOC_DISABLE, 0);
}

u64 counters__lost(const struct counters *counters)
{
	u64 total = 0;

	vec__each(counter, &counters->all) {
		struct {
			u64 value, id, lost;
		} reading;

		if (read(counter->fd, &reading, sizeof(reading)) == sizeof(reading))
			total += reading.lost;
	}
	return total;
}

void counters__describe(const struct counters *counters, const struct plan *plan,
			struct event_list *events)
{
	vec__each(planned, &plan->events) {
		struct event *event = event_list__add(events, &planned->in_file);
		u32 place = planned->spec.place_in_group;

		event->name = must_strdup(planned->spec.name);
		event->leader = events->all.at[event->index - place];
		event->leader->nr_members = place ? place + 1 : 0;
	}
	vec__each(counter, &counters->all)
		event_list__add_id(events, events->all.at[counter->event - plan->events.at],
				   counter->id);
}
