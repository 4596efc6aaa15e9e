// SPDX-License-Identifier: GPL-2.0
/* The formats of tracepoints, in the layout that perf shares with trace-cmd's trace.dat. */
#include <unistd.h>

#include "util/base/file.h"
#include "util/record/describe.h"

#define TRACING_MAGIC "\027\010\104tracing0.6"

/* The size takes `width` bytes. A file that cannot be read is empty. */
static void put_file(struct text *section, const char *root, const char *name, size_t width)
{
	char *path = must_asprintf("%s/%s", root, name);
	size_t size = 0;
	char *contents = file__read_all(path, &size);

	if (width == sizeof(u32))
		put_u32(section, size);
	else
		put_u64(section, size);
	text__append(section, contents, size);
	free(contents);
	free(path);
}

static void put_name(struct text *section, const char *name, size_t length)
{
	text__append(section, name, length);
	text__char(section, '\0');
}

/* Each is given as a system with one event; a system's name may repeat. */
static void put_formats(struct text *section, const char *root, const strings_t *tracepoints)
{
	put_u32(section, tracepoints->count);
	vec__each(tracepoint, tracepoints) {
		char *format = must_asprintf("events/%s/format", *tracepoint);

		put_name(section, *tracepoint, strcspn(*tracepoint, "/"));
		put_u32(section, 1);
		put_file(section, root, format, sizeof(u64));
		free(format);
	}
}

static void put_tracing_data(struct text *section, const char *root, const strings_t *tracepoints)
{
	text__append(section, TRACING_MAGIC, sizeof(TRACING_MAGIC));
	text__char(section, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	text__char(section, sizeof(long));
	put_u32(section, sysconf(_SC_PAGESIZE));
	put_name(section, "header_page", strlen("header_page"));
	put_file(section, root, "events/header_page", sizeof(u64));
	put_name(section, "header_event", strlen("header_event"));
	put_file(section, root, "events/header_event", sizeof(u64));
	put_u32(section, 0); /* ftrace's own events */
	put_formats(section, root, tracepoints);
	put_u32(section, 0); /* kallsyms */
	put_file(section, root, "printk_formats", sizeof(u32));
	put_u64(section, 0); /* saved_cmdlines */
}

void describe_tracepoints(struct writer *writer, const struct plan *plan)
{
	strings_t tracepoints = { 0 };

	vec__each(event, &plan->events)
		if (event->spec.tracepoint &&
		    !strings__contain(&tracepoints, event->spec.tracepoint))
			vec__push(&tracepoints, must_strdup(event->spec.tracepoint));
	if (tracepoints.count) {
		char *root =
			must_asprintf("%s/%s", plan->host->sysfs, host__tracefs(plan->host) ?: "");

		put_tracing_data(writer__feature(writer, FEATURE_TRACING_DATA), root, &tracepoints);
		free(root);
	}
	strings__free(&tracepoints);
}
