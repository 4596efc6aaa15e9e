// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/source.h"

#include "util/arm-spe/cut.h"
#include "util/arm-spe/decode.h"

struct spe_source {
	struct source source;
	struct spe_trace trace;
	struct spe_cutter *cutter;
	struct spe_decoder **decoders; /* by worker, made when first needed */
};

static struct spe_source *spe_of(struct source *source)
{
	return (struct spe_source *)source;
}

static void spe_source__add_buffer(struct source *source, const struct record *auxtrace,
				   size_t size, u64 position, bool mapped)
{
	spe_cutter__add_buffer(spe_of(source)->cutter, auxtrace, size, position, mapped);
}

static void spe_source__add_break(struct source *source, struct sample_id whose, u64 offset)
{
	spe_cutter__add_break(spe_of(source)->cutter, whose, offset);
}

static void spe_source__cut(struct source *source, struct pool *pool, bool is_last,
			    chunks_t *chunks)
{
	struct spe_source *spe = spe_of(source);

	for (unsigned int worker = 0; worker < spe->trace.nr_workers; worker++)
		if (spe->decoders[worker])
			spe_decoder__forget(spe->decoders[worker]);
	spe_cutter__cut(spe->cutter, pool, is_last, chunks);
}

static void spe_source__decode(struct source *source, const struct chunk *chunk, struct sink *sink)
{
	struct spe_source *spe = spe_of(source);

	if (!spe->decoders[sink->worker])
		spe->decoders[sink->worker] = spe_decoder__new(&spe->trace);
	spe_decoder__decode(spe->decoders[sink->worker], chunk, sink);
}

static void spe_source__free(struct source *source)
{
	struct spe_source *spe = spe_of(source);

	for (unsigned int worker = 0; worker < spe->trace.nr_workers; worker++) {
		spe_decoder__free(spe->decoders[worker]);
		free(spe->trace.layouts[worker]);
	}
	free(spe->decoders);
	free(spe->trace.layouts);
	spe_cutter__free(spe->cutter);
	table__free(&spe->trace.origins);
	arena__free(&spe->trace.walked_records);
	spe_metadata__free(&spe->trace.metadata);
	free(spe);
}

static void add_events(struct spe_trace *trace, const struct record *time_conv)
{
	struct event_list *events = trace->recording->events;
	struct perf_event_attr traced = { 0 };
	bool has_time = false;

	/* Backwards, so that of several SPE events the first is kept. */
	for (size_t i = events->all.count; i--;) {
		const struct perf_event_attr *attr = &events->all.at[i]->attr;

		has_time |= !!(attr->sample_type & PERF_SAMPLE_TIME);
		if (spe_metadata__has_pmu(&trace->metadata, attr->type))
			traced = *attr;
	}
	if (has_time && time_conv)
		trace->clock = spe_clock__of(time_conv);
	itrace__add_events(&trace->itrace, events, &traced, has_time);
}

struct source *spe_source__new(struct recording *recording, const struct record *auxtrace_info,
			       const struct record *time_conv, const char *itrace,
			       unsigned int nr_workers, struct error *err)
{
	struct spe_source *spe = must_calloc(1, sizeof(*spe));
	struct spe_trace *trace = &spe->trace;

	spe->source = (struct source){ .decode = spe_source__decode,
				       .free = spe_source__free,
				       .add_buffer = spe_source__add_buffer,
				       .add_break = spe_source__add_break,
				       .cut = spe_source__cut };
	spe->cutter = spe_cutter__new(trace, &spe->source);
	spe->decoders = must_calloc(nr_workers, sizeof(*spe->decoders));
	trace->recording = recording;
	trace->origins = TABLE_OF(struct spe_origin, 1);
	trace->nr_workers = nr_workers;
	trace->layouts = must_calloc(nr_workers, sizeof(*trace->layouts));
	if (itrace__parse(&trace->itrace, itrace, err) ||
	    spe_metadata__parse(&trace->metadata, auxtrace_info, recording->env, err)) {
		spe_source__free(&spe->source);
		return NULL;
	}
	add_events(trace, time_conv);
	return &spe->source;
}
