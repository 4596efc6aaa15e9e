// SPDX-License-Identifier: GPL-2.0
#include "util/ui/buildid-list.h"

#include "util/base/pool.h"
#include "util/data/call-chain.h"
#include "util/sample/resolver.h"

#define HOST_PID (-1)

typedef VEC(struct binary_id) binaries_t;

struct hits {
	struct session *session;
	struct table *dsos; /* a set for each worker */
};

/* The host's come first, then each guest's. */
static int compare_places(const struct binary_id *a, const struct binary_id *b)
{
	return compare_u64((u32)(a->pid - HOST_PID), (u32)(b->pid - HOST_PID))
		       ?: strcmp(a->path, b->path);
}

static int compare_binaries(const void *left, const void *right)
{
	const struct binary_id *a = left, *b = right;

	return compare_places(a, b) ?: memcmp(a->id.bytes, b->id.bytes, sizeof(a->id.bytes));
}

static void print_sorted(struct text *out, binaries_t *binaries)
{
	vec__sort(binaries, compare_binaries);
	vec__each(binary, binaries) {
		if (binary > binaries->at && !compare_binaries(binary - 1, binary))
			continue;
		text__printf(out, "%-40s ", build_id__text(&binary->id).hex);
		text__name(out, binary->path, 0);
		text__char(out, '\n');
	}
	vec__free(binaries);
}

bool buildid_list__is_stored(struct session *session, bool with_hits)
{
	const struct recording *recording = session__recording(session);
	const struct env *env = recording->env;
	/* Any binary may have been hit in a trace that we do not decode. */
	bool hits_are_known = recording->has_spe || !env->features[FEATURE_AUXTRACE].at;

	return env->features[FEATURE_BUILD_ID].left && !(with_hits && hits_are_known);
}

void buildid_list__print_stored(struct text *out, const struct env *env)
{
	binaries_t binaries = { 0 };

	vec__each(binary, &env->build_ids)
		vec__push(&binaries, *binary);
	print_sorted(out, &binaries);
}

static void note_hit(struct table *dsos, const struct mapping *mapping)
{
	if (mapping)
		table__get(dsos, &mapping->dso);
}

static void note_callers(struct hits *hits, unsigned int worker, const struct batch *batch,
			 size_t i)
{
	const struct event_list *events = session__recording(hits->session)->events;
	struct resolver *resolver = session__resolver(hits->session, worker);
	const struct record *record = batch__record(batch, i);
	const struct event *event = record ? event_list__of_record(events, record) : NULL;
	struct sample_layout layout;
	struct call_chain chain;

	if (!event || !event->layout.part[SAMPLE_CALLCHAIN] ||
	    !sample_layout__of_record(&layout, &event->attr, record))
		return;
	chain = timeline__call_chain(resolver__timeline(resolver),
				     sample__part(record, &layout, SAMPLE_CALLCHAIN));
	while (call_chain__next(&chain)) {
		struct location caller =
			resolver__code(resolver, batch__task(batch, i), batch->column[COL_STEP][i],
				       chain.cpumode, chain.address);

		note_hit(&hits->dsos[worker], caller.mapping);
	}
}

static void note_hits(void *context, unsigned int worker, const struct batch *batch)
{
	struct hits *hits = context;

	for (size_t i = 0; i < batch->count; i++) {
		note_hit(&hits->dsos[worker], batch__mapping(batch, COL_CODE_MAP, i));
		note_callers(hits, worker, batch, i);
	}
}

int buildid_list__print_hits(struct text *out, struct session *session, struct error *err)
{
	unsigned int nr_workers = pool__workers(session__pool(session));
	struct hits hits = { session, must_calloc(nr_workers, sizeof(*hits.dsos)) };
	const struct consumer consumer = {
		.needs = BIT(COL_CODE_MAP) | BIT(COL_RECORD) | BIT(COL_TASK) | BIT(COL_STEP),
		.consume = note_hits,
		.context = &hits,
	};
	binaries_t binaries = { 0 };
	int status;

	for (unsigned int worker = 0; worker < nr_workers; worker++)
		hits.dsos[worker] = TABLE_OF(struct dso *, 1);
	status = session__run(session, &consumer, err);
	for (struct table *dsos = hits.dsos; dsos < hits.dsos + nr_workers; dsos++) {
		for (size_t i = 0; i < dsos->count; i++) {
			const struct dso *dso = *(struct dso **)table__at(dsos, i);

			vec__push(&binaries, (struct binary_id){ .path = (char *)dso->path,
								 .id = dso->build_id });
		}
		table__free(dsos);
	}
	free(hits.dsos);
	print_sorted(out, &binaries);
	return status;
}
