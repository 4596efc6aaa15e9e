// SPDX-License-Identifier: GPL-2.0
/*
 * A closer look at a recording's costliest objects. Which those are is known only after the last
 * sample, so this walks the access log: once for their sizes, extents and spreads, and for heat
 * maps once more, now that the scales are known.
 */
#include "util/analysis/summary-input.h"

/* The order of accesses is judged from about this many, taken in stripes of time. */
#define WANTED_VISITS 4096
#define STRIPE_NS (16 * 1000 * 1000UL)
#define LEAST_ROW_SIZE 8
#define NOT_CHOSEN UINT64_MAX

struct visit {
	u64 tid;
	u64 time;
	u64 address;
};

/* What one worker has seen of one object. */
struct sighting {
	u64 size;
	u64 lowest;
	u64 highest;
	struct spread spread;
	VEC(struct visit) visits;
	struct heat_map *heat;
};

struct known_name {
	u64 key[3];
	u64 chosen; /* an index into the input's list, or NOT_CHOSEN */
};

struct looker {
	struct table names;
	struct table lines; /* of the partition at hand: a line_id and the chosen object */
	struct sighting sightings[MOST_CLOSE_LOOKS];
};

struct look;

typedef void see_fn(const struct look *look, struct looker *looker, size_t chosen,
		    const struct access *access, const struct object *object);

struct look {
	struct summary_input *input;
	struct access_summary times;
	unsigned int nr_lookers;
	struct looker *lookers;
	see_fn *see;
	struct heat_map *maps[MOST_CLOSE_LOOKS];
};

static struct summary_object *look__object(const struct look *look, size_t chosen)
{
	return table__at(&look->input->summary->objects, look->input->chosen.at[chosen].index);
}

static u64 look__find_by_text(const struct look *look, const struct object_name *name)
{
	struct text text = { 0 };
	const char *binary = object_name__entry(name, &text);
	u64 found = NOT_CHOSEN;

	for (size_t i = 0; i < look->input->chosen.count && found == NOT_CHOSEN; i++) {
		const struct summary_entry *entry = &look__object(look, i)->entry;

		if (!strcmp(entry->name, text__cstring(&text)) &&
		    !strcmp(entry->binary ?: "", binary ?: ""))
			found = i;
	}
	text__free(&text);
	return found;
}

static u64 look__find(const struct look *look, struct looker *looker,
		      const struct object_name *name)
{
	const u64 key[] = { name->kind, (u64)name->dso, (u64)name->identity };
	u64 hash = hash_words(key, ARRAY_SIZE(key));
	struct known_name *known = table__probe(&looker->names, key, ARRAY_SIZE(key), hash);

	if (unlikely(!known)) {
		known = table__insert(&looker->names, key, hash);
		known->chosen = look__find_by_text(look, name);
	}
	return known->chosen;
}

static void look__walk(void *context, size_t partition, unsigned int worker)
{
	const struct look *look = context;
	struct resolver *resolver = session__resolver(look->input->session, worker);
	struct looker *looker = &look->lookers[worker];
	struct access_cursor cursor;

	access_cursor__start(&cursor, look->input->log, partition);
	for (const struct access *access; (access = access_cursor__next(&cursor));) {
		struct object object =
			resolver__object(resolver, access->context->task, access->step,
					 access->untimed ? 0 : access->time, access->address);
		u64 chosen = look__find(look, looker, &object.name);

		if (chosen != NOT_CHOSEN)
			look->see(look, looker, chosen, access, &object);
	}
	table__free(&looker->lines);
}

static void see_spread(const struct look *look, struct looker *looker, size_t chosen,
		       const struct access *access)
{
	struct sighting *sighting = &looker->sightings[chosen];
	struct line_id line = access_context__line(access->context, access->address,
						   access_log__line_size(look->input->log));
	u64 nr_stripes = look->input->chosen.at[chosen].amount.samples / WANTED_VISITS + 1;
	u32 nr_known = looker->lines.count;

	(void)table__get(&looker->lines, (u64[]){ line.memory, line.start, chosen });
	sighting->spread.nr_lines += looker->lines.count - nr_known;
	sighting->spread.nr_samples++;
	if (!access->untimed &&
	    (access->time - look->times.first_time) / STRIPE_NS % nr_stripes == 0)
		vec__push(&sighting->visits, (struct visit){ access->context->task->thread->tid,
							     access->time, access->address });
}

static void see_extent(const struct look *look, struct looker *looker, size_t chosen,
		       const struct access *access, const struct object *object)
{
	struct sighting *sighting = &looker->sightings[chosen];
	u64 offset = access->address - object->start;

	if (object->name.kind == OBJECT_HEAP)
		sighting->size = max_u64(sighting->size, object->size);
	sighting->lowest = min_u64(sighting->lowest, offset);
	sighting->highest = max_u64(sighting->highest, offset);
	if (look->input->summary->unit == COST_TIME)
		see_spread(look, looker, chosen, access);
}

static void see_heat(const struct look *look, struct looker *looker, size_t chosen,
		     const struct access *access, const struct object *object)
{
	const struct heat_map *scale = look->maps[chosen];
	struct heat_map **own = &looker->sightings[chosen].heat;
	u64 row, column = 0;

	if (!scale || (look->input->summary->unit == COST_LATENCY && !access->latency))
		return;
	if (!*own)
		*own = must_calloc(1, sizeof(**own));
	row = (access->address - object->start - scale->first_offset) / scale->row_size;
	if (!access->untimed)
		column = (access->time - look->times.first_time) /
			 (scale->duration / scale->nr_columns + 1);
	(*own)->cells[row][column] += (u64)access->cost;
}

static int compare_visits(const void *left, const void *right)
{
	const struct visit *a = left, *b = right;

	return compare_u64(a->tid, b->tid)
		       ?: compare_u64(a->time, b->time) ?: compare_u64(a->address, b->address);
}

static void sighting__count_steps(struct sighting *sighting)
{
	const struct visit *visits;

	vec__sort(&sighting->visits, compare_visits);
	visits = sighting->visits.at;
	for (size_t i = 1; i < sighting->visits.count; i++) {
		if (visits[i].tid != visits[i - 1].tid ||
		    visits[i].time - visits[i - 1].time > STRIPE_NS)
			continue;
		sighting->spread.nr_steps++;
		sighting->spread.nr_forward += visits[i].address > visits[i - 1].address;
	}
}

static void spread__add(struct spread *sum, const struct spread *more)
{
	sum->nr_samples += more->nr_samples;
	sum->nr_lines += more->nr_lines;
	sum->nr_steps += more->nr_steps;
	sum->nr_forward += more->nr_forward;
}

static struct sighting look__merge(const struct look *look, size_t chosen)
{
	struct sighting all = { .lowest = UINT64_MAX };

	for (unsigned int i = 0; i < look->nr_lookers; i++) {
		struct sighting *own = &look->lookers[i].sightings[chosen];

		all.size = max_u64(all.size, own->size);
		all.lowest = min_u64(all.lowest, own->lowest);
		all.highest = max_u64(all.highest, own->highest);
		spread__add(&all.spread, &own->spread);
		vec__each(visit, &own->visits)
			vec__push(&all.visits, *visit);
	}
	sighting__count_steps(&all);
	vec__free(&all.visits);
	return all;
}

/* Rows are a power of two in size and aligned to it, so that members and pages are not split. */
static struct heat_map *look__new_map(const struct look *look, const struct sighting *sighting)
{
	struct heat_map *map = must_calloc(1, sizeof(*map));

	map->row_size = LEAST_ROW_SIZE;
	while (sighting->highest / map->row_size - sighting->lowest / map->row_size >= HEAT_ROWS)
		map->row_size *= 2;
	map->first_offset = sighting->lowest & -map->row_size;
	map->duration = look->times.last_time - look->times.first_time;
	map->nr_rows = (sighting->highest - map->first_offset) / map->row_size + 1;
	map->nr_columns = map->duration ? HEAT_COLUMNS : 1;
	map->input = vec__last(&look->input->summary->sampling.inputs).path;
	return map;
}

/* Of several recordings, an object keeps the map from the one in which it cost most. */
static void look__conclude(struct look *look, size_t chosen)
{
	struct summary_object *object = look__object(look, chosen);
	struct sighting sighting = look__merge(look, chosen);
	struct amount amount = look->input->chosen.at[chosen].amount;

	object->size = max_u64(object->size, sighting.size);
	spread__add(&object->spread, &sighting.spread);
	if (!look->input->summary->wants_heat_maps || sighting.lowest > sighting.highest ||
	    amount.samples < FINDING_LEAST_SAMPLES ||
	    amount.cost <= (object->heat ? object->heat->cost : 0))
		return;
	free(object->heat);
	object->heat = look->maps[chosen] = look__new_map(look, &sighting);
	object->heat->cost = amount.cost;
}

static void look__release(struct look *look, struct looker *looker)
{
	for (size_t chosen = 0; chosen < MOST_CLOSE_LOOKS; chosen++) {
		struct sighting *own = &looker->sightings[chosen];

		for (size_t row = 0; own->heat && row < HEAT_ROWS; row++)
			for (size_t column = 0; column < HEAT_COLUMNS; column++)
				look->maps[chosen]->cells[row][column] +=
					own->heat->cells[row][column];
		free(own->heat);
		vec__free(&own->visits);
	}
	table__free(&looker->names);
}

static int look__run(struct look *look, struct error *err)
{
	look->see = see_extent;
	if (access_log__run(look->input->log, look__walk, look, err))
		return -1;
	for (size_t chosen = 0; chosen < look->input->chosen.count; chosen++)
		look__conclude(look, chosen);
	if (!look->input->summary->wants_heat_maps)
		return 0;
	look->see = see_heat;
	return access_log__run(look->input->log, look__walk, look, err);
}

int summary_input__look_closely(struct summary_input *input, struct error *err)
{
	struct look look = { .input = input,
			     .times = access_log__summary(input->log),
			     .nr_lookers = pool__workers(session__pool(input->session)) };
	const struct summary *summary = input->summary;
	int status;

	if (!summary->wants_heat_maps && summary->unit != COST_TIME &&
	    heap__is_empty(timeline__heap(input->recording->timeline)))
		return 0;
	look.lookers = must_calloc(look.nr_lookers, sizeof(*look.lookers));
	for (unsigned int i = 0; i < look.nr_lookers; i++) {
		look.lookers[i].names = TABLE_OF(struct known_name, 3);
		look.lookers[i].lines = TABLE_OF(u64[LINE_ID_WORDS + 1], LINE_ID_WORDS + 1);
		for (size_t chosen = 0; chosen < MOST_CLOSE_LOOKS; chosen++)
			look.lookers[i].sightings[chosen].lowest = UINT64_MAX;
	}
	status = look__run(&look, err);
	for (unsigned int i = 0; i < look.nr_lookers; i++)
		look__release(&look, &look.lookers[i]);
	free(look.lookers);
	return status;
}
