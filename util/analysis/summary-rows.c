// SPDX-License-Identifier: GPL-2.0
/* Groups a recording's samples as the reports do, and files the rows in the summary by name. */
#include "util/analysis/summary-fields.h"
#include "util/analysis/summary-input.h"
#include "util/pipeline/field-table.h"
#include "util/sample/field-place.h"

#define LEVEL_PREFIX_LENGTH strlen("[.] ")

enum {
	SAMPLES,
	ACCESSES,
	COST
};

static struct rows *make_rows(const struct summary_input *input, const struct field *first,
			      const struct field *second)
{
	const struct rows_spec spec = {
		.fields = { first, second },
		.nr_fields = second ? 2 : 1,
		.measures = { [SAMPLES] = measure_samples,
			      [ACCESSES] = measure_accesses,
			      [COST] = *input->model.measure },
		.nr_measures = 3,
	};

	return rows__new(&spec, input->recording, session__pool(input->session));
}

static int collect(struct summary_input *input, struct error *err)
{
	struct consumer consumers[1 + NR_GROUPINGS] = { timer_classes__before(
		&input->classes, input->recording, access_log__consumer(input->log)) };
	const struct env *env = input->recording->env;
	struct rows **rows = input->rows;
	size_t count = 1;

	rows[BY_LEVEL] = make_rows(input, &level_field, NULL);
	rows[BY_OBJECT] = make_rows(input, field_table__find("object"), &culprit_field);
	rows[BY_FUNCTION] = make_rows(input, field_table__find("symbol"), field_table__find("dso"));
	rows[BY_MEMBER] = make_rows(input, field_table__find("typeoff"), NULL);
	if (env->nr_nodes > 1 && env->memory_nodes.count)
		rows[BY_NODES] = make_rows(input, &nodes_field, NULL);

	for (size_t i = 0; i < NR_GROUPINGS && rows[i]; i++)
		consumers[count++] = rows__consumer(rows[i]);
	if (session__run_all(input->session, consumers, count, err))
		return -1;
	for (size_t i = 0; i < NR_GROUPINGS && rows[i]; i++)
		rows__finish(rows[i]);
	for (u32 event = 0; event < input->recording->events->all.count; event++)
		if (rows__has_event(rows[BY_LEVEL], event))
			vec__push(&input->events, event);
	return 0;
}

static u32 cost_measure(const struct summary *summary)
{
	return summary->unit == COST_LATENCY ? COST : ACCESSES;
}

/* Costliest first. All events count together, so the kinds of core merge. */
static struct view *view_of(const struct summary_input *input, enum grouping grouping, u64 fields)
{
	return view__new(
		input->rows[grouping],
		&(struct view_spec){
			.fields = fields,
			.events = input->events.at,
			.nr_events = input->events.count,
			.order = &(struct criterion){ .index = cost_measure(input->summary) },
			.nr_criteria = 1,
		});
}

static u64 scaled_sum(const struct summary_input *input, const struct view *view, size_t row,
		      u32 measure)
{
	return cost_model__scale(&input->model,
				 view__sum(view, row, (struct sum_id){ .measure = measure }));
}

static struct amount amount_of(const struct summary_input *input, const struct view *view,
			       size_t row)
{
	return (struct amount){
		scaled_sum(input, view, row, cost_measure(input->summary)),
		view__sum(view, row, (struct sum_id){ .measure = SAMPLES }),
	};
}

static int settle_unit(struct summary_input *input, const struct view *levels, struct error *err)
{
	static const char *const kinds[] = { [COST_LATENCY] = "latencies",
					     [COST_TIME] = "timer samples",
					     [COST_PERIOD] = "no latencies" };
	struct summary *summary = input->summary;
	enum cost_unit unit = COST_PERIOD;

	if (input->model.is_time)
		unit = COST_TIME;
	else if (view__total(levels, (struct sum_id){ .measure = COST }))
		unit = COST_LATENCY;
	if (summary->total.samples && unit != summary->unit) {
		error__set(err,
			   "%s has %s and the recordings before it have %s, so costs do not add",
			   input->recording->path, kinds[unit], kinds[summary->unit]);
		return error__advise(err, "Summarise them apart.");
	}
	summary->unit = unit;
	return 0;
}

static void add_levels(struct summary_input *input, const struct view *view)
{
	struct summary *summary = input->summary;

	for (size_t row = 0; row < view->count; row++) {
		struct field_value value = view__value(view, row, 0);
		struct summary_level *level = table__get(&summary->levels, &value.part[LEVEL_KEY]);
		struct amount amount = amount_of(input, view, row);

		amount__add(&level->amount, amount);
		amount__add(&summary->total, amount);
		if (value.part[LEVEL_LATENCY])
			latencies__add(&level->latencies, value.part[LEVEL_LATENCY],
				       scaled_sum(input, view, row, ACCESSES));
		else
			summary->sampling.nr_unmeasured += amount.samples;
	}
}

static void add_nodes(struct summary_input *input, const struct view *view)
{
	struct summary *summary = input->summary;

	for (size_t row = 0; row < view->count; row++) {
		struct field_value value = view__value(view, row, 0);
		u64 key[] = { value.part[NODE_OF_CPU] - 1, value.part[NODE_OF_MEMORY] - 1 };

		if (value.part[NODE_OF_CPU] && value.part[NODE_OF_MEMORY])
			amount__add(
				&((struct node_traffic *)table__get(&summary->nodes, key))->amount,
				amount_of(input, view, row));
	}
}

static void *entry_named(struct summary *summary, struct table *table, const char *name,
			 const char *binary)
{
	const char *key[] = { summary__keep(summary, name), summary__keep(summary, binary) };

	return table__get(table, key);
}

static const char *text_of(const struct view *view, size_t row, unsigned int field,
			   struct text *buffer)
{
	const struct field_use *use = rows__field(view->rows, field);
	struct field_value value = view__value(view, row, field);

	buffer->length = 0;
	use->field->print(use, &value, buffer);
	return text__cstring(buffer);
}

static void note_build(struct summary *summary, struct summary_entry *entry, const struct dso *dso)
{
	const char *build_id = dso && dso->build_id.size
				       ? summary__keep(summary, build_id__text(&dso->build_id).hex)
				       : NULL;

	entry->build_id = !entry->amount.samples || entry->build_id == build_id ? build_id : NULL;
}

static void add_functions(struct summary_input *input, const struct view *view)
{
	struct summary *summary = input->summary;
	struct text name = { 0 }, binary = { 0 };

	for (size_t row = 0; row < view->count; row++) {
		struct summary_entry *entry =
			entry_named(summary, &summary->functions,
				    text_of(view, row, 0, &name) + LEVEL_PREFIX_LENGTH,
				    text_of(view, row, 1, &binary));
		struct field_value function = view__value(view, row, 0);
		struct amount amount = amount_of(input, view, row);

		note_build(summary, entry, (const struct dso *)view__value(view, row, 1).part[0]);
		amount__add(&entry->amount, amount);
		if (!function_value__is_named(&function))
			summary->sampling.cost_without_function += amount.cost;
	}
	text__free(&name);
	text__free(&binary);
}

static void add_members(struct summary_input *input, const struct view *view)
{
	struct summary *summary = input->summary;
	struct text buffer = { 0 };

	for (size_t row = 0; row < view->count; row++) {
		const char *name = text_of(view, row, 0, &buffer);
		struct summary_entry *entry;

		/* "(unknown)", "(stack operation)" and whole scalars are not members. */
		if (*name == '(' || ends_with(name, "(no field)"))
			continue;
		entry = entry_named(summary, &summary->members, name, NULL);
		amount__add(&entry->amount, amount_of(input, view, row));
	}
	text__free(&buffer);
}

const char *object_name__entry(const struct object_name *name, struct text *out)
{
	object_name__print(name, out);
	return name->kind == OBJECT_GLOBAL ? name->dso->name : NULL;
}

/* The index of the summary's object for a value of the field `object`. */
static u32 add_object(struct summary *summary, struct field_value value)
{
	struct object_name name = object_name__of_value(&value);
	struct text text = { 0 };
	const char *binary = object_name__entry(&name, &text);
	struct summary_object *object =
		entry_named(summary, &summary->objects, text__cstring(&text), binary);

	text__free(&text);
	object->kind = name.kind;
	if (name.kind == OBJECT_GLOBAL)
		object->size = max_u64(object->size, name.symbol->size);
	return table__index_of(&summary->objects, object);
}

/* `indexes` gives the summary's object for each of the rows' values. */
static void add_traits(struct summary_input *input, const u32 *indexes)
{
	struct view *by_both = view_of(input, BY_OBJECT, BIT(0) | BIT(1));
	struct view *by_culprit = view_of(input, BY_OBJECT, BIT(1));
	struct table blames = blames__new();

	for (size_t row = 0; row < by_both->count; row++) {
		struct field_value culprit = view__value(by_both, row, 1);

		blames__add(&blames, indexes[view__value_id(by_both, row, 0)], &culprit,
			    amount_of(input, by_both, row));
	}
	for (size_t row = 0; row < by_culprit->count; row++) {
		struct field_value culprit = view__value(by_culprit, row, 1);

		blames__add(&blames, ALL_OBJECTS, &culprit, amount_of(input, by_culprit, row));
	}
	blames__settle(&blames, input->summary);
	view__free(by_both);
	view__free(by_culprit);
}

static void add_objects(struct summary_input *input)
{
	struct summary *summary = input->summary;
	struct view *view = view_of(input, BY_OBJECT, BIT(0));
	u32 nr_values = rows__nr_listed(view->rows, 0);
	u32 *indexes = must_calloc(nr_values, sizeof(*indexes));

	for (u32 id = 0; id < nr_values; id++)
		indexes[id] = add_object(summary, rows__listed_value(view->rows, 0, id));
	for (size_t row = 0; row < view->count; row++) {
		u32 index = indexes[view__value_id(view, row, 0)];
		struct summary_object *object = table__at(&summary->objects, index);
		struct amount amount = amount_of(input, view, row);

		amount__add(&object->entry.amount, amount);
		amount__add(&summary->sampling.by_kind[object->kind], amount);
		if (object->kind <= OBJECT_ANONYMOUS && input->chosen.count < MOST_CLOSE_LOOKS)
			vec__push(&input->chosen, (struct chosen_object){ index, amount });
	}
	view__free(view);
	add_traits(input, indexes);
	free(indexes);
}

static void add_grouping(struct summary_input *input, enum grouping grouping,
			 void (*add)(struct summary_input *input, const struct view *view))
{
	struct view *view;

	if (!input->rows[grouping])
		return;
	view = view_of(input, grouping, BIT(rows__nr_fields(input->rows[grouping])) - 1);
	add(input, view);
	view__free(view);
}

int summary_input__read(struct summary_input *input, struct error *err)
{
	struct view *levels;
	int status = collect(input, err);

	if (status || !input->events.count)
		return status;
	levels = view_of(input, BY_LEVEL, BIT(0));
	status = settle_unit(input, levels, err);
	if (!status) {
		add_levels(input, levels);
		add_objects(input);
		add_grouping(input, BY_FUNCTION, add_functions);
		add_grouping(input, BY_MEMBER, add_members);
		add_grouping(input, BY_NODES, add_nodes);
	}
	view__free(levels);
	return status;
}
