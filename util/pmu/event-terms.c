// SPDX-License-Identifier: GPL-2.0
/* What the terms and modifiers of an event do to its attributes. */
#include "util/pmu/event-spec.h"

#define MAX_PRECISE 3

static void set_period(struct perf_event_attr *attr, u64 value)
{
	attr->freq = 0;
	attr->sample_period = value;
}

static void set_frequency(struct perf_event_attr *attr, u64 value)
{
	attr->freq = 1;
	attr->sample_freq = value;
}

static void set_max_stack(struct perf_event_attr *attr, u64 value)
{
	attr->sample_max_stack = min_u64(value, UINT16_MAX);
}

/* The numeric terms that every event takes, besides the configs. */
static const struct common_term {
	const char *name;
	void (*set)(struct perf_event_attr *attr, u64 value);
} common_terms[] = {
	{ "period", set_period },
	{ "freq", set_frequency },
	{ "max-stack", set_max_stack },
};

static void consider_folder(struct suggestion *suggestion, const struct pmu *pmu,
			    const char *folder, strings_t *names)
{
	*names = pmu ? host__list(pmu->host, PMU_FOLDER "/%s/%s", pmu->name, folder)
		     : (strings_t){ 0 };
	vec__each(name, names)
		suggestion__consider(suggestion, *name);
}

static int reject_term(const struct pmu *pmu, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	struct text known = { 0 };
	strings_t formats, aliases;

	error__usage(err, "unknown term '%s'", name);
	consider_folder(&suggestion, pmu, "format", &formats);
	consider_folder(&suggestion, pmu, "events", &aliases);
	suggestion__advise(&suggestion, "", err);
	vec__each(format, &formats)
		text__printf(&known, "%s, ", *format);
	for (size_t i = 0; i < ARRAY_SIZE(common_terms); i++)
		text__printf(&known, "%s, ", common_terms[i].name);
	error__advise(err, "The terms are %sname, and config to config3.", text__cstring(&known));
	strings__free(&formats);
	strings__free(&aliases);
	text__free(&known);
	return -1;
}

static int set_number(struct event_spec *event, const char *name, u64 value, struct error *err)
{
	__u64 *config = attr__config(&event->attr, name);

	if (config) {
		*config = value;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(common_terms); i++) {
		if (strcmp(name, common_terms[i].name) != 0)
			continue;
		common_terms[i].set(&event->attr, value);
		return value ? 0 : error__usage(err, "%s must be at least 1", name);
	}
	if (!event->pmu || !pmu__has(event->pmu, "format", name))
		return reject_term(event->pmu, name, err);
	return pmu__set_term(event->pmu, &event->attr, name, value, err);
}

static int set_name(struct event_spec *event, const char *value, struct error *err)
{
	value += *value == '\'';
	free(event->name);
	event->name = must_strndup(value, strcspn(value, "'"));
	return *event->name ? 0 : error__usage(err, "the name is empty");
}

static int apply_assignment(struct event_spec *event, char *term, struct error *err)
{
	char *text = strchr(term, '=');
	u64 value = 1;

	if (!text && attr__parse_raw(term, &event->attr.config))
		return 0;
	if (text)
		*text++ = '\0';
	if (text && !strcmp(term, "name"))
		return set_name(event, text, err);
	if (text && !parse_u64(text, &value))
		return error__usage(err, "the value of '%s' is not a number: '%s'", term, text);
	return set_number(event, term, value, err);
}

static int apply_list(struct event_spec *event, const char *list, bool with_aliases,
		      struct error *err)
{
	const struct pmu *pmu = with_aliases ? event->pmu : NULL;
	strings_t terms = { 0 };
	int status = 0;

	strings__split(&terms, list, ",");
	for (size_t i = 0; i < terms.count && !status; i++) {
		char *term = terms.at[i];
		char *alias =
			pmu ? host__read(pmu->host, PMU_FOLDER "/%s/events/%s", pmu->name, term)
			    : NULL;

		/* An alias leaves "name=?" for the user to fill in. */
		if (alias)
			status = apply_list(event, alias, false, err);
		else if (with_aliases || !ends_with(term, "=?"))
			status = apply_assignment(event, term, err);
		free(alias);
	}
	strings__free(&terms);
	return status;
}

int event_spec__apply_terms(struct event_spec *event, const char *terms, struct error *err)
{
	return apply_list(event, terms, true, err);
}

/* The first of u, k and h excludes every mode, and each then admits its own. */
static void admit_mode(struct event_spec *event, char letter)
{
	struct perf_event_attr *attr = &event->attr;

	if (!event->modes_given)
		attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
	event->modes_given = true;
	attr->exclude_user &= letter != 'u';
	attr->exclude_kernel &= letter != 'k';
	attr->exclude_hv &= letter != 'h';
}

int event_spec__apply_modifiers(struct event_spec *event, const char *letters, struct error *err)
{
	struct perf_event_attr *attr = &event->attr;

	for (const char *letter = letters; *letter; letter++) {
		switch (*letter) {
		case 'u':
		case 'k':
		case 'h':
			admit_mode(event, *letter);
			break;
		case 'p':
			if (attr->precise_ip == MAX_PRECISE)
				return error__usage(err, "'ppp' is the highest precision");
			attr->precise_ip++;
			break;
		case 'P':
			event->precise_max = true;
			attr->precise_ip =
				event->pmu ? pmu__capability(event->pmu, "max_precise", 0) : 0;
			break;
		case 'G':
			attr->exclude_host = !strchr(letters, 'H');
			break;
		case 'H':
			attr->exclude_guest = !strchr(letters, 'G');
			break;
		case 'I':
			attr->exclude_idle = 1;
			break;
		case 'D':
			attr->pinned = !event->place_in_group;
			break;
		case 'e':
			attr->exclusive = !event->place_in_group;
			break;
		default:
			error__usage(err, "unknown modifier '%c'", *letter);
			return error__advise(err, "The modifiers are u k h p P G H I D e.");
		}
	}
	return 0;
}

const struct pmu_driver *event_spec__driver(const struct event_spec *event)
{
	static const struct pmu_driver none;

	return event->pmu ? event->pmu->driver : &none;
}
