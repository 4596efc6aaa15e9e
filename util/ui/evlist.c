// SPDX-License-Identifier: GPL-2.0
#include "util/ui/evlist.h"

#include <event-parse.h>

#include "util/data/event-names.h"
#include "util/data/tracing-data.h"
#include "util/ui/attr-text.h"

/*
 * In pipe mode perf lists the events before their names have come, so it calls them after their
 * attributes. We do the same wherever that gives a name.
 */
static void append_name(struct text *out, const struct event *event, const struct env *env)
{
	char *generic = attr__default_name(&event->attr, env);

	text__string(out,
		     env->pipe_mode && !starts_with(generic, "unknown") ? generic : event->name);
	free(generic);
}

static void append_group(struct text *out, struct event *const *leader, const struct env *env)
{
	text__string(out, (*leader)->group_name ?: "");
	for (u32 i = 0; i < (*leader)->nr_members; i++) {
		text__char(out, i ? ',' : '{');
		append_name(out, leader[i], env);
	}
	text__char(out, '}');
}

static void append_trace_fields(struct text *out, const struct event *event, struct tep_handle *tep)
{
	struct tep_event *format = tep ? tep_find_event(tep, event->attr.config) : NULL;
	const char *before = " trace_fields: ";

	if (event->attr.type != PERF_TYPE_TRACEPOINT) {
		text__string(out, " (not a tracepoint)");
	} else if (!format || !format->format.fields) {
		text__string(out, " (no trace field)");
	} else {
		for (struct tep_format_field *field = format->format.fields; field;
		     field = field->next, before = ",")
			text__printf(out, "%s%s", before, field->name);
	}
}

static void append_details(struct text *out, const struct event *event, const struct env *env,
			   const struct evlist_options *options)
{
	static const struct attr_style style = { ": ", ", ", ": ", 0 };

	if (options->verbose)
		attr__print(out, &event->attr, env, &style);
	else if (options->frequency)
		text__printf(out, ": sample_%s=%lu", event->attr.freq ? "freq" : "period",
			     (u64)event->attr.sample_period);
	if (options->trace_fields)
		text__char(out, options->verbose || options->frequency ? ',' : ':');
}

void evlist__print(struct text *out, struct reader *reader, const struct evlist_options *options)
{
	const struct env *env = reader__env(reader);
	struct tep_handle *tep = options->trace_fields ? tracing_data__parse(env) : NULL;
	bool has_tracepoints = false, has_groups = false;

	vec__each(each, &reader__events(reader)->all) {
		const struct event *event = *each;
		size_t start = out->length;

		has_tracepoints |= event->attr.type == PERF_TYPE_TRACEPOINT;
		has_groups |= event->leader != event;
		if (options->groups && event->leader != event)
			continue;
		if (options->groups && event->nr_members > 1)
			append_group(out, each, env);
		else
			append_name(out, event, env);
		append_details(out, event, env, options);
		if (options->trace_fields)
			append_trace_fields(out, event, tep);
		text__escape_from(out, start);
		text__char(out, '\n');
	}
	if (has_tracepoints && !options->trace_fields)
		text__string(out, "# Tip: use 'perf evlist --trace-fields' to show fields for "
				  "tracepoint events\n");
	if (has_groups && !options->groups)
		text__string(out, "# Tip: use 'perf evlist -g' to show group information\n");
	tep_free(tep);
}
