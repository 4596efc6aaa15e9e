// SPDX-License-Identifier: GPL-2.0
/*
 * perf's event syntax:
 *
 *   list  = item { "," item }
 *   item  = event | "{" event { "," event } "}" [ ":" modifiers ]
 *   event = word [ ":" word ] [ "/" terms "/" ] [ [ ":" ] modifiers ]
 *
 * One event as typed may stand for several: a generic event on each core PMU of a hybrid machine,
 * "arm_spe//" on each SPE PMU, or the tracepoints that match a pattern.
 */
#include "util/pmu/event-spec.h"

#include <fnmatch.h>

#include "util/data/event-names.h"

/* The parts of one event as typed. */
struct phrase {
	char *text;
	char *word;	 /* before the first ':' or '/' */
	char *terms;	 /* between the slashes, or NULL */
	strings_t after; /* the rest, cut at each ':' */
};

struct parser {
	const struct host *host;
	event_specs_t *events;
	struct error *err;
};

static struct event_spec *add_event(struct parser *parser, const struct pmu *pmu, u32 type,
				    u64 config, char *name)
{
	vec__push(parser->events, (struct event_spec){
					  .name = name,
					  .pmu = pmu,
					  .attr = { .size = sizeof(struct perf_event_attr),
						    .type = type,
						    .config = config },
				  });
	return &vec__last(parser->events);
}

static const char *modifiers_of(const struct phrase *phrase)
{
	return phrase->after.count ? vec__last(&phrase->after) : "";
}

/* The name of an event that the phrase did not tie to a PMU. */
static char *name_on_pmu(const struct pmu *pmu, const struct phrase *phrase)
{
	return must_asprintf("%s/%s%s%s/%s", pmu->name, phrase->word, phrase->terms ? "," : "",
			     phrase->terms ?: "", modifiers_of(phrase));
}

static size_t count_core_pmus(const struct host *host)
{
	size_t count = 0;

	vec__each(pmu, &host->pmus)
		count += (*pmu)->is_core;
	return count;
}

static void add_generic(struct parser *parser, const struct phrase *phrase, u32 type, u64 config)
{
	size_t nr_cores = type == PERF_TYPE_SOFTWARE ? 0 : count_core_pmus(parser->host);

	if (!nr_cores) {
		add_event(parser, NULL, type, config, must_strdup(phrase->text));
		return;
	}
	vec__each(each, &parser->host->pmus) {
		const struct pmu *pmu = *each;

		if (!pmu->is_core)
			continue;
		if (nr_cores == 1)
			add_event(parser, pmu, type, config, must_strdup(phrase->text));
		else if (type == PERF_TYPE_RAW)
			add_event(parser, pmu, pmu->type, config, name_on_pmu(pmu, phrase));
		else
			add_event(parser, pmu, type, config | (u64)pmu->type << PERF_PMU_TYPE_SHIFT,
				  name_on_pmu(pmu, phrase));
	}
}

/* "arm_spe" stands for "arm_spe_0", "arm_spe_1" and so on. */
static bool names_pmu(const char *word, const struct pmu *pmu)
{
	const char *suffix = starts_with(pmu->name, word) ? pmu->name + strlen(word) : "";

	return !fnmatch(word, pmu->name, 0) ||
	       (suffix[0] == '_' && !suffix[1 + strspn(suffix + 1, "0123456789")]);
}

static int add_with_defaults(struct parser *parser, const struct pmu *pmu, char *name)
{
	return event_spec__apply_terms(add_event(parser, pmu, pmu->type, 0, name),
				       pmu->driver->default_terms ?: "", parser->err);
}

/* "cpu_core/cycles/" is the generic event on that PMU, unless the PMU has an alias of that name. */
static void take_generic_term(struct event_spec *event, char *terms)
{
	size_t length = strcspn(terms, ",");
	char *first = must_strndup(terms, length);
	u64 config;
	u32 type;

	if (event->pmu->is_core && !pmu__has(event->pmu, "events", first) &&
	    generic_event__parse(first, &type, &config) && type != PERF_TYPE_SOFTWARE) {
		bool hybrid = count_core_pmus(event->pmu->host) > 1;

		event->attr.type = type;
		event->attr.config = config | (hybrid ? (u64)event->pmu->type : 0)
						      << PERF_PMU_TYPE_SHIFT;
		memset(terms, ' ', length);
	}
	free(first);
}

static int add_on_named_pmus(struct parser *parser, struct phrase *phrase)
{
	char *typed_terms = must_strdup(phrase->terms);
	int status = 0;

	vec__each(pmu, &parser->host->pmus) {
		if (status || !names_pmu(phrase->word, *pmu))
			continue;
		status = add_with_defaults(
			parser, *pmu,
			must_asprintf("%s%s", (*pmu)->name, phrase->text + strlen(phrase->word)));
		memcpy(phrase->terms, typed_terms, strlen(typed_terms) + 1);
		take_generic_term(&vec__last(parser->events), phrase->terms);
	}
	free(typed_terms);
	return status;
}

static int add_aliases(struct parser *parser, const struct phrase *phrase)
{
	vec__each(pmu, &parser->host->pmus) {
		bool hybrid = (*pmu)->is_core && count_core_pmus(parser->host) > 1;

		if (!pmu__has(*pmu, "events", phrase->word))
			continue;
		if (add_with_defaults(parser, *pmu,
				      hybrid ? name_on_pmu(*pmu, phrase)
					     : must_strdup(phrase->text)) ||
		    event_spec__apply_terms(&vec__last(parser->events), phrase->word, parser->err))
			return -1;
	}
	return 0;
}

static void add_tracepoints_of(struct parser *parser, const char *tracefs, const char *system,
			       const char *pattern)
{
	strings_t names = host__list(parser->host, "%s/events/%s", tracefs, system);

	vec__each(name, &names) {
		s64 id = fnmatch(pattern, *name, 0)
				 ? -1
				 : host__number(parser->host, -1, "%s/events/%s/%s/id", tracefs,
						system, *name);

		if (id >= 0)
			add_event(parser, NULL, PERF_TYPE_TRACEPOINT, id,
				  must_asprintf("%s:%s", system, *name))
				->tracepoint = must_asprintf("%s/%s", system, *name);
	}
	strings__free(&names);
}

/* Takes the tracepoint's name off phrase->after. */
static int add_tracepoints(struct parser *parser, struct phrase *phrase)
{
	const char *tracefs = host__tracefs(parser->host);
	strings_t systems;

	if (!tracefs) {
		error__set(parser->err,
			   "no such event, or a tracepoint and tracefs cannot be read");
		return error__advise(parser->err, "For tracepoints, run as root, after 'mount -t "
						  "tracefs nodev /sys/kernel/tracing' if need be.");
	}
	systems = host__list(parser->host, "%s/events", tracefs);
	vec__each(system, &systems)
		if (!fnmatch(phrase->word, *system, 0))
			add_tracepoints_of(parser, tracefs, *system, phrase->after.at[0]);
	strings__free(&systems);
	free(phrase->after.at[0]);
	memmove(phrase->after.at, phrase->after.at + 1, --phrase->after.count * sizeof(char *));
	return 0;
}

static int reject_word(struct parser *parser, const char *word)
{
	static const char *const common[] = { "cycles",	   "instructions", "cache-misses",
					      "cpu-clock", "task-clock",   "page-faults" };
	struct suggestion suggestion = { .typed = word };

	error__usage(parser->err, "this machine has no such event or PMU");
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		suggestion__consider(&suggestion, common[i]);
	vec__each(pmu, &parser->host->pmus)
		suggestion__consider(&suggestion, (*pmu)->name);
	return suggestion__advise(&suggestion, "", parser->err);
}

/* Adds the events that the phrase names, without its terms and modifiers. */
static int resolve(struct parser *parser, struct phrase *phrase)
{
	size_t before = parser->events->count;
	__u64 raw;
	u64 config;
	u32 type;

	if (generic_event__parse(phrase->word, &type, &config))
		add_generic(parser, phrase, type, config);
	else if (attr__parse_raw(phrase->word, &raw))
		add_generic(parser, phrase, PERF_TYPE_RAW, raw);
	else if (phrase->terms && add_on_named_pmus(parser, phrase))
		return -1;
	if (parser->events->count == before && add_aliases(parser, phrase))
		return -1;
	if (parser->events->count == before && phrase->text[strlen(phrase->word)] == ':' &&
	    phrase->after.count && add_tracepoints(parser, phrase))
		return -1;
	return parser->events->count == before ? reject_word(parser, phrase->word) : 0;
}

static int cut_phrase(struct phrase *phrase, struct error *err)
{
	char *rest = must_strdup(phrase->text + strlen(phrase->word));
	char *open = strchr(rest, '/');
	char *close = open ? strchr(open + 1, '/') : NULL;
	int status = open && !close ? error__usage(err, "the closing '/' is missing") : 0;

	if (close) {
		phrase->terms = must_strndup(open + 1, close - open - 1);
		memset(open, ':', close - open + 1);
	}
	strings__split(&phrase->after, rest, ":");
	free(rest);
	return status;
}

static int configure(struct event_spec *event, const struct phrase *phrase, struct error *err)
{
	if (event_spec__apply_terms(event, phrase->terms ?: "", err))
		return -1;
	vec__each(letters, &phrase->after)
		if (event_spec__apply_modifiers(event, *letters, err))
			return -1;
	return 0;
}

/* Parses the event at `*at`, and moves past it. */
static int parse_event(struct parser *parser, const char **at)
{
	size_t first = parser->events->count, length = 0;
	struct phrase phrase = { 0 };
	const char *start = *at + strspn(*at, " ");
	int status;

	for (bool in_terms = false; start[length] && (in_terms || !strchr(",{}", start[length]));
	     length++)
		in_terms ^= start[length] == '/';
	*at = start + length;
	while (length && start[length - 1] == ' ')
		length--;
	if (!length)
		return error__usage(parser->err, "an event is missing from the list");

	phrase.text = must_strndup(start, length);
	phrase.word = must_strndup(phrase.text, strcspn(phrase.text, ":/"));
	status = cut_phrase(&phrase, parser->err) ?: resolve(parser, &phrase);
	for (size_t i = first; i < parser->events->count && !status; i++)
		status = configure(&parser->events->at[i], &phrase, parser->err);
	if (status)
		error__wrap(parser->err, "event '%s'", phrase.text);
	strings__free(&phrase.after);
	free(phrase.terms);
	free(phrase.word);
	free(phrase.text);
	return status;
}

/*
 * The kernel allows one hardware PMU in a group, so a group becomes one for each. Software events
 * stay with the first.
 */
static void form_groups(struct event_spec *events, size_t count)
{
	for (size_t leader = 0, end; leader < count; leader = end) {
		const struct pmu *pmu = NULL;

		end = leader;
		for (size_t i = leader; i < count; i++) {
			struct event_spec event = events[i];

			pmu = pmu ?: event.pmu;
			if (event.pmu && event.pmu != pmu)
				continue;
			event.place_in_group = end - leader;
			memmove(&events[end + 1], &events[end], (i - end) * sizeof(*events));
			events[end++] = event;
		}
	}
}

static int parse_group(struct parser *parser, const char **at)
{
	event_specs_t *events = parser->events;
	size_t first = events->count, length;
	char *letters;
	int status = 0;

	do {
		++*at;
		if (parse_event(parser, at))
			return -1;
	} while (**at == ',');
	if (**at != '}')
		return error__usage(parser->err, "a group of events lacks its closing '}'");
	form_groups(&events->at[first], events->count - first);
	if (*++*at != ':')
		return 0;

	length = strcspn(++*at, ", ");
	letters = must_strndup(*at, length);
	*at += length;
	for (size_t i = first; i < events->count && !status; i++)
		status = event_spec__apply_modifiers(&events->at[i], letters, parser->err);
	free(letters);
	return status;
}

int event_specs__parse(event_specs_t *events, const struct host *host, const char *list,
		       struct error *err)
{
	struct parser parser = { host, events, err };

	for (const char *at = list;; at++) {
		at += strspn(at, " ");
		if (*at == '{' ? parse_group(&parser, &at) : parse_event(&parser, &at))
			return -1;
		at += strspn(at, " ");
		if (!*at)
			return 0;
		if (*at != ',')
			return error__usage(err, "unexpected '%s' in the events '%s'", at, list);
	}
}

void event_spec__free(struct event_spec *event)
{
	free(event->name);
	free(event->tracepoint);
}

void event_specs__free(event_specs_t *events)
{
	vec__each(event, events)
		event_spec__free(event);
	vec__free(events);
}
