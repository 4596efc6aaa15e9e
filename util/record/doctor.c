// SPDX-License-Identifier: GPL-2.0
#include "util/record/doctor.h"

#include <sys/resource.h>
#include <unistd.h>

#include "util/record/diagnose.h"
#include "util/record/rings.h"

#define LABEL_WIDTH 20

static void put_label(struct text *out, const char *label)
{
	text__name(out, label, -LABEL_WIDTH);
}

static void put_indented(struct text *out, const char *text)
{
	strings_t lines = { 0 };

	strings__split(&lines, text, "\n");
	vec__each(line, &lines)
		text__printf(out, "  %s\n", *line);
	strings__free(&lines);
}

static void put_limit(struct text *out, const char *label, int resource, u64 unit, const char *name)
{
	struct rlimit limit = { 0 };

	getrlimit(resource, &limit);
	put_label(out, label);
	if (limit.rlim_cur == RLIM_INFINITY)
		text__string(out, "unlimited\n");
	else
		text__printf(out, "%lu%s\n", limit.rlim_cur / unit, name);
}

static void describe_host(struct text *out, const struct host *host)
{
	put_label(out, "Machine");
	text__printf(out, "%s, %s, %zu CPUs online\n", host->arch_name,
		     host->cpuid ?: "unknown CPU", host->online.count);
	put_label(out, "Permissions");
	text__printf(out, "perf_event_paranoid is %d, %s CAP_PERFMON%s\n", host->paranoid,
		     host->has_perfmon ? "with" : "without",
		     is_under_seccomp() ? ", under a seccomp filter" : "");
	put_limit(out, "Locked memory", RLIMIT_MEMLOCK, KIB, " KB");
	put_limit(out, "Descriptors", RLIMIT_NOFILE, 1, "");
}

static void put_right(struct text *out, const char *label, const struct host *host, int level,
		      bool can_sample)
{
	/* Where the setting may forbid it all, only a sampler that works proves the capability. */
	bool capable = host->has_perfmon && (host->paranoid <= 2 || can_sample);

	put_label(out, label);
	if (capable || host->paranoid <= level)
		text__string(out, "allowed\n");
	else
		text__printf(out, "need %s, or perf_event_paranoid at %d or less\n",
			     capability_to_sample(host), level);
}

/* The events are opened on ourselves, and never enabled. */
static bool try_sampler(struct text *out, const char *label, const struct host *host,
			enum sampler sampler)
{
	struct record_options options = record_options__defaults(RECORD_MEMORY);
	struct counters counters = { 0 };
	struct rings rings = { 0 };
	pids_t self = { 0 };
	struct error err;
	struct plan plan;
	bool works;

	options.sampler = sampler;
	options.command = (char *[]){ NULL };
	vec__push(&self, getpid());
	works = !plan__make(&plan, host, &options, &err) &&
		!counters__open(&counters, &plan, &self, &err) &&
		!rings__map(&rings, &counters, options.rings, &err);
	put_label(out, label);
	if (works) {
		text__string(out, "works\n");
		vec__each(event, &plan.events)
			if (!plan.tracker || event != &plan.events.at[plan.tracker])
				put_indented(out, event->spec.name);
	} else {
		text__printf(out, "unavailable: %s\n", err.message);
		put_indented(out, err.advice);
	}
	rings__unmap(&rings);
	counters__close(&counters);
	plan__free(&plan);
	vec__free(&self);
	return works;
}

int doctor__examine(struct text *out, struct error *err)
{
	struct host *host = host__new(err);
	struct text samplers = { 0 };
	bool hardware, timer, falls_back;

	if (!host)
		return -1;
	hardware = try_sampler(&samplers, "Hardware sampler", host, SAMPLER_HARDWARE);
	timer = try_sampler(&samplers, "Timer sampler", host, SAMPLER_TIMER);
	describe_host(out, host);
	put_right(out, "Kernel, --phys-data", host, 1, hardware || timer);
	put_right(out, "Whole CPUs (-a)", host, 0, hardware || timer);
	text__printf(out, "\n%s", text__cstring(&samplers));
	text__free(&samplers);
	falls_back = timer && !mem_events__available(host);
	text__printf(out, "\n'memperf mem record' will %s.\n",
		     hardware ? "use the hardware"
		     : falls_back
			     ? "use the timer sampler: addresses, but no latencies or cache levels"
		     : timer ? "fail, unless it is given '--sampler timer'"
			     : "fail");
	host__free(host);
	return hardware || falls_back;
}
