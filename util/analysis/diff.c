// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/diff.h"

#include "util/analysis/diff-names.h"
#include "util/analysis/rows.h"
#include "util/pipeline/field-table.h"
#include "util/pipeline/inputs.h"

enum {
	COST,
	SAMPLES,
	MEASURED
};

static void extract_function(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			     const struct batch *batch, struct field_values *values)
{
	field__copy_column(values->part[1], batch, COL_CODE_SYMBOL);
	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, COL_CODE_MAP, i);

		values->part[0][i] = mapping ? (u64)mapping->dso : 0;
	}
}

/* Unlike `symbol`, it has one value for all the unresolved code of a binary. */
static const struct field function_field = {
	.name = "function",
	.needs = BIT(COL_CODE_MAP) | BIT(COL_CODE_SYMBOL),
	.bits = { 64, 64 },
	.extract = extract_function,
};

static void extract_measured(const struct batch *batch, u64 *amounts)
{
	for (size_t i = 0; i < batch->count; i++)
		amounts[i] = batch->column[COL_WEIGHT][i] != 0;
}

static const struct measure measure_measured = { .needs = BIT(COL_WEIGHT),
						 .extract = extract_measured };

static const char *diff__keep(struct diff *diff, const char *string)
{
	return names__intern(&diff->names, string, SIZE_MAX);
}

/* Returns the binary that the value is in, or NULL. */
static const struct dso *name_item(enum diff_table table, const struct view *view, size_t row,
				   struct diff_item *item, struct text *name)
{
	const struct field_use *use = rows__field(view->rows, 0);
	struct field_value value = view__value(view, row, 0);
	struct object_name object;

	if (table == DIFF_LEVELS) {
		use->field->print(use, &value, name);
		return NULL;
	}
	if (table == DIFF_FUNCTIONS) {
		lasting_name__of_function((struct dso *)value.part[0],
					  (const struct symbol *)value.part[1], name);
		return (const struct dso *)value.part[0];
	}
	object = object_name__of_value(&value);
	lasting_name__of_object(&object, name);
	if (object.kind == OBJECT_HEAP) {
		item->is_site = true;
		item->has_line = object.site->line;
		item->place = object.site->line ?: object.site->address;
	}
	return object.dso;
}

static void add_items(struct diff *diff, enum diff_table table, const struct view *view)
{
	struct text name = { 0 };

	for (size_t row = 0; row < view->count; row++) {
		struct diff_item item = { .side = diff->nr_inputs };
		const struct dso *dso = name_item(table, view, row, &item, &name);
		const u64 *sums = view->at[row]->sums;

		item.name = diff__keep(diff, text__cstring(&name));
		item.amount = (struct diff_amount){
			.cost = cost_model__scale(&diff->model, sums[COST]),
			.nr_samples = sums[SAMPLES],
			.nr_measured = sums[diff->model.is_time ? SAMPLES : MEASURED],
			.build_id = diff__keep(diff, dso ? build_id__text(&dso->build_id).hex : ""),
		};
		vec__push(&diff->items[table], item);
		if (table == DIFF_FUNCTIONS)
			diff_amount__add(&diff->total.side[item.side], &item.amount);
		name.length = 0;
	}
	text__free(&name);
}

/* All events count together, so that loads and stores do, and the kinds of core. */
static void add_table(struct diff *diff, enum diff_table table, struct rows *rows, size_t nr_events)
{
	u32 *events = must_calloc(nr_events, sizeof(*events));
	struct view *view;

	for (size_t i = 0; i < nr_events; i++)
		events[i] = i;
	rows__finish(rows);
	view = view__new(
		rows,
		&(struct view_spec){ .fields = BIT(0), .events = events, .nr_events = nr_events });
	add_items(diff, table, view);
	view__free(view);
	free(events);
}

static int add_tables(struct diff *diff, struct session *session, struct error *err)
{
	const struct field *fields[NR_DIFF_TABLES] = { &function_field, field_table__find("object"),
						       field_table__find("mem") };
	size_t nr_tables = diff->model.is_time ? DIFF_LEVELS : NR_DIFF_TABLES;
	struct recording *recording = session__recording(session);
	struct consumer consumers[NR_DIFF_TABLES];
	struct rows *rows[NR_DIFF_TABLES];
	int status;

	for (size_t i = 0; i < nr_tables; i++) {
		const struct rows_spec spec = {
			.fields = { fields[i] },
			.nr_fields = 1,
			.measures = { [COST] = *diff->model.measure,
				      [SAMPLES] = measure_samples,
				      [MEASURED] = measure_measured },
			.nr_measures = MEASURED + 1,
		};

		rows[i] = rows__new(&spec, recording, session__pool(session));
		consumers[i] = rows__consumer(rows[i]);
	}
	status = session__run_all(session, consumers, nr_tables, err);
	for (size_t i = 0; i < nr_tables; i++) {
		if (!status)
			add_table(diff, i, rows[i], recording->events->all.count);
		rows__free(rows[i]);
	}
	return status;
}

static struct diff_input describe(struct diff *diff, const struct recording *recording)
{
	struct diff_input input = { .path = diff__keep(diff, recording->path),
				    .host = diff__keep(diff, recording->env->hostname ?: "") };
	struct text events = { 0 };

	vec__each(event, &recording->events->all)
		if (!(*event)->synthesized && !event__is_dummy(*event))
			text__printf(&events, "%s%s", events.length ? ", " : "", (*event)->name);
	input.events = diff__keep(diff, text__cstring(&events));
	text__free(&events);
	losses__describe(&recording->losses, &input.losses);
	return input;
}

static int read_side(void *context, struct session *session, struct error *err)
{
	const struct recording *recording = session__recording(session);
	struct cost_model model = cost_model__of(recording);
	struct diff *diff = context;

	if (diff->nr_inputs && model.is_time != diff->model.is_time) {
		error__set(err,
			   "cannot compare %s, whose cost is in %s, with %s, whose cost is in %s",
			   diff->inputs[DIFF_BEFORE].path, cost_model__unit(&diff->model),
			   recording->path, cost_model__unit(&model));
		return error__advise(err, "Record both with the same sampler.");
	}
	diff->model = model;
	if (add_tables(diff, session, err))
		return -1;
	diff->inputs[diff->nr_inputs] = describe(diff, recording);
	/* A gate must not pass because nothing was recorded. */
	if (!diff->total.side[diff->nr_inputs++].cost) {
		error__set(err, "%s: no sample has a measured cost", recording->path);
		return error__advise(err, "Record loads with 'memperf mem record', and check the "
					  "filters.");
	}
	return 0;
}

int diff__collect(struct diff *diff, const struct session_options *options, struct error *err)
{
	int status = inputs__read(options, read_side, diff, err);

	for (size_t i = 0; status >= 0 && i < NR_DIFF_TABLES; i++)
		diff__match(diff, i);
	return status;
}

void diff__free(struct diff *diff)
{
	for (size_t i = 0; i < NR_DIFF_TABLES; i++) {
		vec__free(&diff->items[i]);
		vec__free(&diff->tables[i]);
	}
	for (size_t i = 0; i < NR_DIFF_SIDES; i++)
		strings__free(&diff->inputs[i].losses);
	names__free(&diff->names);
}
