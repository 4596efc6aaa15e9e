// SPDX-License-Identifier: GPL-2.0
#include "util/record/choose.h"

#include "util/record/diagnose.h"

static int choose_default(event_specs_t *events, const struct host *host, struct error *err)
{
	vec__each(pmu, &host->pmus)
		if ((*pmu)->is_core)
			return event_specs__parse(events, host, "cycles:P", err);
	return event_specs__parse(events, host, "cpu-clock", err);
}

/* The option that only hardware can honour, and why; NULL if there is none. */
static const char *beyond_timer(const struct record_options *options)
{
	if (options->memory.tags.count)
		return "-e names a hardware event";
	if (options->all_kernel)
		return "--all-kernel: it samples user mode only";
	if (options->memory.has_ldlat)
		return "--ldlat: it measures no latencies";
	if (options->memory.physical)
		return "--phys-data: it finds virtual addresses only";
	if (options->data_page_size)
		return "--data-page-size: it finds virtual addresses only";
	return NULL;
}

static int choose_timer(event_specs_t *events, const struct host *host,
			const struct record_options *options, struct error *err)
{
	const char *obstacle = beyond_timer(options);

	if (options->sampler == SAMPLER_TIMER) {
		if (!host->hooks->has_timer_sampler)
			return error__set(err, "the timer sampler runs only on x86-64");
		if (obstacle)
			return error__usage(err, "the timer sampler cannot serve: %s", obstacle);
	} else if (options->sampler == SAMPLER_HARDWARE || !host->hooks->has_timer_sampler) {
		return diagnose_absence(host, err);
	} else if (obstacle) {
		diagnose_absence(host, err);
		return error__advise(err, "The timer sampler cannot stand in: %s.", obstacle);
	} else if (!options->quiet) {
		notice("no memory PMU here (see 'memperf mem doctor'); using the timer sampler, which "
		       "gives addresses but no latencies");
	}
	return event_specs__parse(events, host, "cpu-clock:u", err);
}

int choose_events(event_specs_t *events, bool *uses_timer, const struct host *host,
		  const struct record_options *options, struct error *err)
{
	int status = 0;

	if (options->purpose != RECORD_ANY_EVENT) {
		*uses_timer = options->sampler == SAMPLER_TIMER || !mem_events__available(host);
		status = *uses_timer ? choose_timer(events, host, options, err)
				     : mem_events__choose(events, host, &options->memory, err);
	} else if (!options->events.count) {
		status = choose_default(events, host, err);
	}
	for (u32 list = 0; list < options->events.count && !status; list++) {
		size_t first = events->count;

		status = event_specs__parse(events, host, options->events.at[list], err);
		for (size_t i = first; i < events->count; i++)
			events->at[i].list = list + 1;
	}
	return status;
}
