// SPDX-License-Identifier: GPL-2.0
#include "util/data/opening.h"

#include "util/data/extension.h"
#include "util/data/features.h"

static struct bytes body_of(const struct record *record)
{
	return (struct bytes){ .at = (const u8 *)(record + 1),
			       .left = record->size - sizeof(*record) };
}

static char *take_name(struct bytes *body)
{
	return body->left && *body->at ? must_strndup((const char *)body->at, body->left) : NULL;
}

static int take_attr(struct event_list *events, struct bytes body, struct error *err)
{
	u32 size = attr__read(body).size ?: PERF_ATTR_SIZE_VER0;
	struct bytes attr = bytes__split(&body, size);

	if (attr.left < PERF_ATTR_SIZE_VER0)
		return error__set(err, "an event's attribute has the impossible size %u", size);
	return event_list__add_stored(events, attr, body, err);
}

static void keep_feature(struct env *env, u64 feature, struct bytes contents)
{
	if (feature >= NR_FEATURES || contents.failed || env->features[feature].at)
		return;
	contents.at = env__keep(env, contents.at, contents.left);
	contents.swapped = env->swapped;
	env->features[feature] = contents;
}

static void take_feature(struct env *env, struct event_list *events, struct bytes body)
{
	u64 feature = bytes__u64(&body);

	keep_feature(env, feature, body);
	body.swapped = env->swapped;
	if (feature == FEATURE_EVENT_DESC)
		features__name_events(events, body);
}

static void take_update(struct event_list *events, struct bytes body)
{
	u64 kind = bytes__u64(&body);
	struct event *event = event_list__by_id(events, bytes__u64(&body));

	if (event && kind == PERF_EVENT_UPDATE__NAME) {
		free(event->name);
		event->name = take_name(&body);
	}
}

static void take_extension(struct opening *opening, const struct extension *extension)
{
	const char *next = (const char *)extension->payload, *end = next + extension->size;

	if (extension->version > EXTENSION_VERSION && !opening->warned_of_version) {
		notice("the recording is from a newer memperf (extension version %u); "
		       "what this one does not know is left out",
		       extension->version);
		opening->warned_of_version = true;
	}
	while (extension->kind == EXTENSION_PROPERTIES && next < end &&
	       opening->env->properties.count < MAX_PROPERTIES) {
		char *property = must_strndup(next, end - next);

		vec__push(&opening->env->properties, property);
		next += strlen(property) + 1;
	}
}

static void keep_first(struct env *env, const struct record **kept, const struct record *record)
{
	if (!*kept)
		*kept = env__keep(env, record, record->size);
}

int opening__take(struct opening *opening, const struct record *record, struct error *err)
{
	struct env *env = opening->env;
	struct extension extension;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_AUXTRACE:
		opening->over = true;
		break;
	case PERF_RECORD_HEADER_ATTR:
		return env->pipe_mode ? take_attr(opening->events, body_of(record), err) : 0;
	case PERF_RECORD_HEADER_FEATURE:
		take_feature(env, opening->events, body_of(record));
		break;
	case PERF_RECORD_HEADER_TRACING_DATA:
		keep_feature(env, FEATURE_TRACING_DATA,
			     (struct bytes){ .at = (const u8 *)record + record->size,
					     .left = record__extent(record) - record->size });
		break;
	case PERF_RECORD_HEADER_BUILD_ID:
		env__add_build_id(env, record);
		break;
	case PERF_RECORD_EVENT_UPDATE:
		take_update(opening->events, body_of(record));
		break;
	case PERF_RECORD_AUXTRACE_INFO:
		keep_first(env, &env->auxtrace_info, record);
		break;
	case PERF_RECORD_TIME_CONV:
		keep_first(env, &env->time_conv, record);
		break;
	default:
		if (extension__parse(record, &extension))
			take_extension(opening, &extension);
	}
	return 0;
}
