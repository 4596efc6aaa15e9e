// SPDX-License-Identifier: GPL-2.0
#include "util/pmu/mem-events.h"

#define TAG_WIDTH 13
#define EVENT_WIDTH 25

/* An entry of one PMU's table, and the operations that are wanted of it. */
struct choice {
	const struct pmu *pmu;
	const struct mem_event *entry;
	bool loads;
	bool stores;
};

typedef VEC(struct choice) choices_t;

static bool is_available(const struct pmu *pmu, enum mem_event_kind kind)
{
	const struct mem_event *entry = pmu->mem_events ? &pmu->mem_events[kind] : NULL;

	return entry && entry->tag && (!entry->needs || pmu__has(pmu, "events", entry->needs));
}

static bool is_online(const struct pmu *pmu)
{
	vec__each(cpu, &pmu->host->online)
		if (pmu__covers(pmu, *cpu))
			return true;
	return false;
}

static bool samples_memory(const struct pmu *pmu)
{
	for (int kind = 0; kind < NR_MEM_EVENTS; kind++)
		if (is_available(pmu, kind))
			return is_online(pmu);
	return false;
}

bool mem_events__available(const struct host *host)
{
	vec__each(pmu, &host->pmus)
		if (samples_memory(*pmu))
			return true;
	return false;
}

static struct choice choice_of(const struct pmu *pmu, enum mem_event_kind kind,
			       const struct mem_request *request)
{
	return (struct choice){ pmu, &pmu->mem_events[kind],
				.loads = request->loads && kind != MEM_EVENT_STORE,
				.stores = request->stores && kind != MEM_EVENT_LOAD };
}

static u64 threshold_of(const struct choice *choice, const struct mem_request *request)
{
	if (!choice->loads)
		return 0;
	return request->has_ldlat ? request->ldlat : choice->entry->default_ldlat;
}

static bool skip_prefix(const char **at, const char *prefix)
{
	if (!starts_with(*at, prefix))
		return false;
	*at += strlen(prefix);
	return true;
}

static void render(const struct choice *choice, const struct mem_request *request, struct text *out)
{
	for (const char *at = choice->entry->template; *at;) {
		if (skip_prefix(&at, "$PMU"))
			text__string(out, choice->pmu->name);
		else if (skip_prefix(&at, "$LDLAT"))
			text__unsigned(out, threshold_of(choice, request), 0);
		else if (skip_prefix(&at, "$PHYS"))
			text__unsigned(out,
				       request->physical || host__is_privileged(choice->pmu->host),
				       0);
		else
			text__char(out, *at++);
	}
}

static void choose_by_operation(choices_t *choices, const struct pmu *pmu,
				const struct mem_request *request)
{
	bool has_loads = is_available(pmu, MEM_EVENT_LOAD);
	bool has_stores = is_available(pmu, MEM_EVENT_STORE);
	bool lacks_loads = request->loads && !has_loads;
	bool lacks_stores = request->stores && !has_stores;

	if (is_available(pmu, MEM_EVENT_LOAD_STORE) &&
	    ((request->loads && request->stores) || lacks_loads || lacks_stores)) {
		vec__push(choices, choice_of(pmu, MEM_EVENT_LOAD_STORE, request));
		return;
	}
	if (request->loads && has_loads)
		vec__push(choices, choice_of(pmu, MEM_EVENT_LOAD, request));
	if (request->stores && has_stores)
		vec__push(choices, choice_of(pmu, MEM_EVENT_STORE, request));
	if (lacks_loads)
		notice("%s has no load event: there will be no latencies from its CPUs", pmu->name);
	if (lacks_stores)
		notice("%s has no store event: reports will not show who writes a cache line",
		       pmu->name);
}

static bool has_tag(const struct pmu *pmu, enum mem_event_kind kind, const char *part)
{
	return samples_memory(pmu) && is_available(pmu, kind) &&
	       strstr(pmu->mem_events[kind].tag, part);
}

static void choose_by_tag(choices_t *choices, const struct pmu *pmu,
			  const struct mem_request *request)
{
	for (int kind = 0; kind < NR_MEM_EVENTS; kind++) {
		struct choice choice = choice_of(pmu, kind, request);
		bool named = false;

		vec__each(tag, &request->tags)
			named |= has_tag(pmu, kind, *tag);
		if (named && (choice.loads || choice.stores))
			vec__push(choices, choice);
	}
}

static int check_tag(const struct host *host, const char *tag, struct error *err)
{
	vec__each(pmu, &host->pmus)
		for (int kind = 0; kind < NR_MEM_EVENTS; kind++)
			if (has_tag(*pmu, kind, tag))
				return 0;
	error__set(err, "this machine has no memory event '%s'", tag);
	return error__advise(err, "'-e list' shows those that it has.");
}

static int check_threshold(const struct choice *choice, u64 ldlat, struct error *err)
{
	const struct mem_event *entry = choice->entry;

	if (ldlat && entry->ldlats.last &&
	    (ldlat < entry->ldlats.first || ldlat > entry->ldlats.last))
		return error__usage(err, "--ldlat %lu: %s takes 0, or %lu to %lu", ldlat,
				    choice->pmu->name, entry->ldlats.first, entry->ldlats.last);
	if (ldlat && entry->ldlat_caveat && choice->stores)
		notice("%s: --ldlat %s", choice->pmu->name, entry->ldlat_caveat);
	return 0;
}

static int add_choice(event_specs_t *events, const struct choice *choice,
		      const struct mem_request *request, struct error *err)
{
	u64 ldlat = threshold_of(choice, request);
	struct text text = { 0 };
	struct event_spec *event;
	int status;

	if (check_threshold(choice, ldlat, err))
		return -1;
	render(choice, request, &text);
	status = event_specs__parse(events, choice->pmu->host, text__cstring(&text), err);
	text__free(&text);
	if (status)
		return -1;

	/* Any event before it in the template is only there so that it may open. */
	event = &vec__last(events);
	if (!strstr(choice->entry->template, "$LDLAT"))
		event->min_load_weight = min_u64(ldlat, UINT32_MAX);
	if (choice->entry == &choice->pmu->mem_events[MEM_EVENT_LOAD_STORE] &&
	    choice->loads != choice->stores)
		event->only_operations = choice->loads ? PERF_MEM_OP_LOAD : PERF_MEM_OP_STORE;
	return 0;
}

int mem_events__choose(event_specs_t *events, const struct host *host,
		       const struct mem_request *request, struct error *err)
{
	choices_t choices = { 0 };
	bool any_loads = false;
	int status = 0;

	vec__each(tag, &request->tags)
		if (check_tag(host, *tag, err))
			return -1;
	vec__each(pmu, &host->pmus)
		if (samples_memory(*pmu))
			(request->tags.count ? choose_by_tag : choose_by_operation)(&choices, *pmu,
										    request);
	if (!choices.count)
		return error__set(err, "no memory event samples %s here",
				  request->loads ? "loads" : "stores");
	vec__each(choice, &choices) {
		any_loads |= choice->loads;
		status = status ?: add_choice(events, choice, request, err);
	}
	if (!status && request->has_ldlat && !any_loads)
		notice("--ldlat has no effect on stores");
	vec__free(&choices);
	return status;
}

void mem_events__list(const struct host *host, const struct mem_request *request, bool verbose,
		      struct text *out)
{
	strings_t lines = { 0 };

	vec__each(pmu, &host->pmus) {
		for (int kind = 0; (*pmu)->mem_events && kind < NR_MEM_EVENTS; kind++) {
			struct choice choice = choice_of(*pmu, kind, request);
			struct text line = { 0 };

			if (!choice.entry->tag)
				continue;
			text__name(&line, choice.entry->tag, -TAG_WIDTH);
			if (verbose) {
				render(&choice, request, &line);
				text__pad_from(&line, TAG_WIDTH, -EVENT_WIDTH);
			}
			text__string(&line, is_available(*pmu, kind) ? ": available\n" : "\n");
			if (!strings__contain(&lines, text__cstring(&line))) {
				text__string(out, line.data);
				vec__push(&lines, must_strdup(line.data));
			}
			text__free(&line);
		}
	}
	strings__free(&lines);
}
