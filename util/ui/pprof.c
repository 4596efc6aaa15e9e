// SPDX-License-Identifier: GPL-2.0
/*
 * Each recording's samples are added up by instruction, call chain and labels, and those rows go
 * into one profile, which knows everything by name. Rows hold pointers, so the workers' rows for
 * one stack may not have merged; taking rows by their last sample still gives one order always.
 */
#include "util/ui/pprof.h"

#include <unistd.h>

#include "util/analysis/call-stacks.h"
#include "util/analysis/cost.h"
#include "util/analysis/report-keys.h"
#include "util/pipeline/inputs.h"
#include "util/sample/field-place.h"
#include "util/ui/export-field.h"
#include "util/ui/pprof-file.h"

/* The fields of the rows. The labels are at their own indexes, but for the event, which is first.
 */
enum {
	INSTRUCTION_FIELD,
	FIRST_LABEL_FIELD
};

/* The measures of the rows; the profile has some of the first four. */
enum {
	SAMPLES,
	PERIOD,
	COST,
	WEIGHT,
	LAST_POSITION
};

struct profile {
	const struct pprof_options *options;
	const struct session_options *session_options;
	struct pprof_schema schema;
	struct rows_spec spec;
	struct pprof_file *file; /* made for the first recording */
	bool is_time;
	u32 first_event;
	bool mixes_events;
};

struct known_id {
	const void *owner;
	u64 address;
	u64 id;
};

/* What is needed while one recording's rows are added. */
struct part {
	struct profile *profile;
	struct cost_model model;
	bool has_stacks;
	struct table locations;		  /* by dso and address */
	struct table stacks;		  /* by frame */
	u32 *label_ids[PPROF_MAX_LABELS]; /* by listed value, plus one */
	export_tidy_fn *tidy[PPROF_MAX_LABELS];
	struct text text;
};

static const struct field instruction_field = {
	.name = "instruction",
	.needs = BIT(COL_IP) | BIT(COL_CODE_MAP) | BIT(COL_CODE_SYMBOL),
	.bits = { 64, 64, 64 },
	.extract = field__extract_needs,
};

static void extract_position(const struct batch *batch, u64 *amounts)
{
	field__copy_column(amounts, batch, COL_POSITION);
}

static const struct measure measure_last_position = { .needs = BIT(COL_POSITION),
						      .extract = extract_position,
						      .keeps_maximum = true };

static int add_label(struct profile *profile, const char *word, struct error *err)
{
	struct report_key key;
	unsigned int index;

	if (report_key__parse(&key, word, true, err))
		return -1;
	if (!key.field || key.field->flags & FIELD_OF_BRANCH)
		return error__usage(err, "'%s' cannot be a label of a profile", word);
	index = rows_spec__add_field(&profile->spec, key.field);
	if (index == PPROF_MAX_LABELS)
		return error__usage(err, "a profile can have at most %d labels", PPROF_MAX_LABELS);
	profile->schema.labels[index] = strcmp(key.field->name, "mem") ? key.field->name : "level";
	profile->schema.nr_labels = profile->spec.nr_fields;
	return 0;
}

static int choose_labels(struct profile *profile, u64 sample_type, struct error *err)
{
	const char *more = profile->options->labels ?: "";
	strings_t words = { 0 };
	int status = 0;

	rows_spec__add_field(&profile->spec, &instruction_field);
	profile->schema.labels[0] = "event";
	strings__split(&words, "host,comm", ",");
	if (sample_type & PERF_SAMPLE_DATA_SRC)
		strings__split(&words, "mem", ",");
	if (sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC))
		strings__split(&words, "object", ",");
	strings__split(&words, more + (*more == '+'), ", ");
	for (size_t i = 0; !status && i < words.count; i++)
		status = add_label(profile, words.at[i], err);
	strings__free(&words);
	return status;
}

/* The default is what the overhead of the same report is a share of. */
static void choose_quantities(struct profile *profile, const struct recording *recording,
			      u64 sample_type)
{
	struct cost_model model = cost_model__of(recording);
	struct pprof_schema *schema = &profile->schema;
	size_t shown = model.is_time ? COST : PERIOD;

	schema->quantities[SAMPLES] = (struct pprof_quantity){ "sample", "count" };
	schema->quantities[PERIOD] = (struct pprof_quantity){ "period", "count" };
	schema->quantities[COST] = (struct pprof_quantity){ "cost", cost_model__unit(&model) };
	schema->quantities[WEIGHT] = (struct pprof_quantity){ "weight", "cycles" };
	if (model.is_time)
		schema->nr_quantities = COST + 1;
	else
		schema->nr_quantities =
			1 + (sample_type & PERF_SAMPLE_WEIGHT_TYPE ? WEIGHT : PERIOD);
	if (profile->options->mem_mode && !model.is_time)
		shown = schema->nr_quantities > WEIGHT ? WEIGHT : SAMPLES;
	schema->default_quantity = schema->quantities[shown].name;
	profile->is_time = model.is_time;
}

static int profile__admit(struct profile *profile, const struct recording *recording,
			  u64 sample_type, struct error *err)
{
	if (profile->file && profile->is_time != env__is_timer_sampled(recording->env))
		return error__set(err, "cannot merge %s: only some recordings are timer-sampled",
				  recording->path);
	if (profile->file)
		return 0;
	if (choose_labels(profile, sample_type, err))
		return -1;
	choose_quantities(profile, recording, sample_type);
	profile->file = pprof_file__new(&profile->schema);
	return 0;
}

static u32 location_of(struct part *part, struct dso *dso, const struct symbol *symbol, u64 address)
{
	struct known_id *known =
		table__get(&part->locations, &(struct known_id){ dso, address, 0 });

	return known->id =
		       known->id ?: pprof_file__location(part->profile->file, dso, symbol, address);
}

/* A caller's address is the one that its call returns to, so the call is just before it. */
static u32 callers_of(struct part *part, const struct frame *frame)
{
	const struct known_id key = { .owner = frame };
	struct known_id *known = table__find(&part->stacks, &key);
	u32 below, location;

	if (!frame || known)
		return known ? known->id : 0;
	below = callers_of(part, frame->next);
	location =
		location_of(part, frame->dso, frame->symbol, frame->dso_address - !!frame->symbol);
	known = table__get(&part->stacks, &key);
	return known->id = pprof_file__stack(part->profile->file, location, below);
}

/* The sampled instruction takes the place of a chain's first frame, which may have skidded. */
static u32 stack_of(struct part *part, const struct view *view, size_t row)
{
	struct field_value code = view__value(view, row, INSTRUCTION_FIELD);
	const struct mapping *mapping = (const struct mapping *)code.part[1];
	const struct symbol *symbol = (const struct symbol *)code.part[2];
	u32 location = location_of(part, mapping ? mapping->dso : NULL, symbol,
				   place__dso_address(mapping, code.part[0]));
	const struct frame *frame = NULL;

	if (part->has_stacks)
		frame = (const struct frame *)view__value(view, row, part->profile->spec.nr_fields)
				.part[0];
	if (frame && frame->symbol == symbol)
		frame = frame->next;
	return pprof_file__stack(part->profile->file, location, callers_of(part, frame));
}

static u32 label_of(struct part *part, const struct view *view, size_t row, unsigned int field)
{
	const struct field_use *use = rows__field(view->rows, field);
	u32 *known = part->label_ids[field], id;
	struct field_value value;

	known = known ? known + view__value_id(view, row, field) : NULL;
	if (known && *known)
		return *known - 1;
	value = view__value(view, row, field);
	part->text.length = 0;
	use->field->print(use, &value, &part->text);
	part->tidy[field](&part->text, 0);
	id = pprof_file__string(part->profile->file, text__cstring(&part->text));
	if (known)
		*known = id + 1;
	return id;
}

static void add_event(struct part *part, const struct rows *rows, const struct event *event)
{
	struct profile *profile = part->profile;
	struct view *view =
		view__new(rows, &(struct view_spec){
					.fields = BIT(rows__nr_fields(rows)) - 1,
					.events = &event->index,
					.nr_events = 1,
					.order = &(struct criterion){ .index = LAST_POSITION },
					.nr_criteria = 1,
				});
	u32 labels[PPROF_MAX_LABELS] = { pprof_file__string(profile->file, event->name) };

	profile->first_event = profile->first_event ?: labels[0];
	profile->mixes_events |= labels[0] != profile->first_event;
	for (size_t row = 0; row < view->count; row++) {
		u64 values[PPROF_MAX_VALUES];

		view__prefetch_after(view, row);
		for (size_t i = FIRST_LABEL_FIELD; i < profile->schema.nr_labels; i++)
			labels[i] = label_of(part, view, row, i);
		memcpy(values, view->at[row]->sums, sizeof(values));
		values[COST] = cost_model__scale(&part->model, values[COST]);
		if (event->synthesized)
			values[PERIOD] =
				cost_model__scale(&part->model, values[PERIOD] ?: values[SAMPLES]);
		pprof_file__add(profile->file, stack_of(part, view, row), labels, values);
	}
	view__free(view);
}

static void add_rows(struct part *part, struct rows *rows, const struct event_list *events)
{
	rows__finish(rows);
	for (size_t i = FIRST_LABEL_FIELD; i < part->profile->schema.nr_labels; i++) {
		part->tidy[i] = export_form__of(rows__field(rows, i)->field).tidy;
		if (rows__nr_listed(rows, i))
			part->label_ids[i] = must_calloc(rows__nr_listed(rows, i), sizeof(u32));
	}
	vec__each(event, &events->all)
		if (rows__has_event(rows, (*event)->index))
			add_event(part, rows, *event);
	for (size_t i = 0; i < ARRAY_SIZE(part->label_ids); i++)
		free(part->label_ids[i]);
	table__free(&part->locations);
	table__free(&part->stacks);
	text__free(&part->text);
}

static struct rows *new_rows(const struct part *part, struct session *session)
{
	struct rows_spec spec = part->profile->spec;

	spec.measures[SAMPLES] = measure_samples;
	spec.measures[PERIOD] = measure_period;
	spec.measures[COST] = *part->model.measure;
	spec.measures[WEIGHT] = measure_cost;
	spec.measures[LAST_POSITION] = measure_last_position;
	spec.nr_measures = LAST_POSITION + 1;
	if (part->has_stacks)
		rows_spec__add_field(&spec, &stack_field);
	return rows__new(&spec, session__recording(session), session__pool(session));
}

static int read_part(void *context, struct session *session, struct error *err)
{
	const struct recording *recording = session__recording(session);
	u64 sample_type = combined_sample_type(recording);
	struct profile *profile = context;
	struct part part = {
		.profile = profile,
		.model = cost_model__of(recording),
		.has_stacks = sample_type & PERF_SAMPLE_CALLCHAIN && profile->options->max_stack,
		.locations = TABLE_OF(struct known_id, 2),
		.stacks = TABLE_OF(struct known_id, 1),
	};
	const struct call_stack_options stack_options = {
		.keeps_stacks = true,
		.by_address = true,
		.hide_unresolved = profile->session_options->filter.hide_unresolved,
		.max_depth = profile->options->max_stack,
	};
	struct call_stacks *stacks;
	struct consumer consumer;
	struct rows *rows;
	int status;

	if (profile__admit(profile, recording, sample_type, err))
		return -1;
	rows = new_rows(&part, session);
	stacks = part.has_stacks ? call_stacks__new(session, rows, &stack_options) : NULL;
	consumer = stacks ? call_stacks__consumer(stacks) : rows__consumer(rows);
	status = session__run(session, &consumer, err);
	if (!status)
		add_rows(&part, rows, recording->events);
	call_stacks__free(stacks);
	rows__free(rows);
	return status;
}

int pprof__export(const struct pprof_options *options,
		  const struct session_options *session_options, struct error *err)
{
	struct session_options once = *session_options;
	struct profile profile = { .options = options,
				   .session_options = &once,
				   .spec.options = options->field };
	int status;

	if (isatty(STDOUT_FILENO)) {
		error__usage(err, "a pprof profile is binary, and is not written to a terminal");
		return error__advise(err, "Add '> profile.pb.gz'.");
	}
	once.itrace = once.itrace ?: COST_ITRACE;
	status = inputs__read(&once, read_part, &profile, err);
	if (status >= 0 && pprof_file__write(profile.file, STDOUT_FILENO, err))
		status = -1;
	if (status >= 0 && profile.mixes_events && !options->mem_mode)
		notice("the profile has several events; choose one with pprof's -tagfocus event=NAME");
	pprof_file__free(profile.file);
	return status;
}
