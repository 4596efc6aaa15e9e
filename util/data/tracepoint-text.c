// SPDX-License-Identifier: GPL-2.0
#include "util/data/tracepoint-text.h"

#include <traceevent/event-parse.h>

#include "util/base/last-words.h"
#include "util/data/tracing-data.h"

/* An offset and a length of 16 bits each lead to a tracepoint's strings and arrays. */
#define RAW_REACH (2 * 65536 + 8)

struct tracepoint_printer {
	struct tep_handle *formats;
	struct trace_seq text;
	/* libtraceevent trusts the offsets in the data, so it gets a copy with zeros after it. */
	u8 data[RAW_REACH];
};

struct tracepoint_printer *tracepoint_printer__new(const struct env *env)
{
	struct tracepoint_printer *printer = must_calloc(1, sizeof(*printer));

	printer->formats = tracing_data__parse(env);
	trace_seq_init(&printer->text);
	return printer;
}

void tracepoint_printer__free(struct tracepoint_printer *printer)
{
	if (!printer)
		return;
	if (printer->formats)
		tep_free(printer->formats);
	trace_seq_destroy(&printer->text);
	free(printer);
}

void tracepoint_printer__print(struct tracepoint_printer *printer, const u8 *raw, struct text *out)
{
	struct tep_record record = { .size = raw ? load_u32(raw) : 0 };

	if (!printer->formats || (size_t)record.size < sizeof(u16))
		return;
	record.data = memcpy(printer->data, raw + sizeof(u32), record.size);
	trace_seq_reset(&printer->text);
	explain_crashes(BAD_TRACEPOINT_FORMAT);
	tep_print_event(printer->formats, &printer->text, &record, "%s", TEP_PRINT_INFO);
	explain_crashes(NULL);
	memset(printer->data, 0, record.size);
	text__append(out, printer->text.buffer, printer->text.len);
}
