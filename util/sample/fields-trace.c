// SPDX-License-Identifier: GPL-2.0
/* The text of a tracepoint's data. A value is that text, kept once by each worker that meets it. */
#include <pthread.h>

#include "util/base/names.h"
#include "util/data/tracepoint-text.h"
#include "util/sample/batch-parts.h"
#include "util/sample/field.h"

struct trace_worker {
	struct tracepoint_printer *printer;
	struct names texts;
	struct text scratch;
};

struct traces {
	pthread_mutex_t lock; /* for making a printer */
	unsigned int nr_workers;
	struct trace_worker workers[];
};

static void *open_traces(UNUSED struct recording *recording, unsigned int nr_workers)
{
	struct traces *traces =
		must_calloc(1, sizeof(*traces) + nr_workers * sizeof(traces->workers[0]));

	pthread_mutex_init(&traces->lock, NULL);
	traces->nr_workers = nr_workers;
	return traces;
}

static void close_traces(void *state)
{
	struct traces *traces = state;

	for (unsigned int i = 0; i < traces->nr_workers; i++) {
		if (traces->workers[i].printer)
			tracepoint_printer__free(traces->workers[i].printer);
		names__free(&traces->workers[i].texts);
		text__free(&traces->workers[i].scratch);
	}
	pthread_mutex_destroy(&traces->lock);
	free(traces);
}

static void extract_trace(const struct field_use *use, unsigned int index,
			  const struct batch *batch, struct field_values *values)
{
	struct traces *traces = use->state;
	struct trace_worker *worker = &traces->workers[index];

	if (!worker->printer) {
		pthread_mutex_lock(&traces->lock);
		worker->printer = tracepoint_printer__new(use->recording->env);
		pthread_mutex_unlock(&traces->lock);
	}
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = batch__event(batch, i, use->recording->events);

		worker->scratch.length = 0;
		if (event->attr.type == PERF_TYPE_TRACEPOINT)
			tracepoint_printer__print(worker->printer,
						  batch__part(batch, i, event, SAMPLE_RAW),
						  &worker->scratch);
		else
			text__string(&worker->scratch, "N/A");
		values->part[0][i] = (u64)names__intern(
			&worker->texts, text__cstring(&worker->scratch), worker->scratch.length);
	}
}

static const struct field trace = {
	.name = "trace",
	.header = "Trace output",
	.flags = FIELD_RAGGED,
	.needs = BIT(COL_EVENTS) | BIT(COL_RECORD),
	.bits = { 64 },
	.open = open_traces,
	.close = close_traces,
	.extract = extract_trace,
	.print = field__print_string,
	.compare = field__compare_strings,
	.may_cut = field__always,
};

const struct field_set trace_fields = { &trace, 1 };
