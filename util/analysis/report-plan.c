// SPDX-License-Identifier: GPL-2.0
/*
 * A report has a list of keys to sort by and a list to show, and as in perf each is completed with
 * what only the other has. Unless --fields gives all the columns, both begin with the overhead.
 */
#include "util/analysis/latency.h"
#include "util/analysis/report-keys.h"
#include "util/data/format.h"
#include "util/pipeline/field-table.h"

#define MAX_KEYS (ROWS_MAX_FIELDS - 2) /* less the object's kind, and the stack or the build id */
#define PERCENT_WIDTH 8
#define SUM_WIDTH 12

#define LOAD_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"

const struct report_options default_report_options = {
	.children = true,
	.inlined = true,
	.skip_empty = true,
	.max_stack = 127,
	.graph.min_percent = 0.5,
};

struct listed_key {
	struct report_key key;
	bool joins_level; /* of the key before it, being in the same {braces} */
};

typedef VEC(struct listed_key) key_list_t;

struct planner {
	struct report_plan *plan;
	const struct report_options *options;
	const struct filter_options *filter;
	const struct recording *recording;
	bool shows_children;
	bool shows_latency;
	key_list_t sorted;
	key_list_t shown;
};

u64 combined_sample_type(const struct recording *recording)
{
	u64 sample_type = 0;

	vec__each(event, &recording->events->all)
		sample_type |= (*event)->attr.sample_type;
	return sample_type;
}

static bool has_switches(const struct recording *recording)
{
	vec__each(event, &recording->events->all)
		if ((*event)->attr.context_switch)
			return true;
	return false;
}

static bool wants_branches(const struct planner *planner, u64 sample_type)
{
	const struct report_options *options = planner->options;

	if (options->branch_mode != CHOICE_DEFAULT)
		return options->branch_mode == CHOICE_YES;
	return !options->mem_mode && !(sample_type & PERF_SAMPLE_STACK_USER) &&
	       (sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       (planner->recording->env->features[FEATURE_BRANCH_STACK].at ||
		planner->recording->has_spe);
}

static int check_mode(const struct planner *planner, u64 sample_type, struct error *err)
{
	const struct report_options *options = planner->options;
	const char *path = planner->recording->path;

	if (options->mem_mode && planner->plan->of_branches)
		return error__usage(err, "a report is of memory accesses or of branches, not both");
	if (options->mem_mode && !(sample_type & PERF_SAMPLE_DATA_SRC)) {
		error__set(err, "%s: the samples have no data source", path);
		return error__advise(err, "Record with 'memperf mem record' or 'record -d', or "
					  "read this file with 'memperf report'.");
	}
	if (planner->plan->of_branches && !(sample_type & PERF_SAMPLE_BRANCH_STACK))
		return error__set(err, "%s: the samples have no branch stacks", path);
	if (options->graph.requested && options->graph.style != GRAPH_NONE &&
	    !(sample_type & PERF_SAMPLE_CALLCHAIN)) {
		error__set(err, "%s: the samples have no call chains", path);
		return error__advise(err, "Record with -g.");
	}
	return 0;
}

static int choose_mode(struct planner *planner, const struct session_options *session_options,
		       struct error *err)
{
	const struct report_options *options = planner->options;
	struct report_plan *plan = planner->plan;
	u64 sample_type = combined_sample_type(planner->recording);
	bool has_chains = sample_type & PERF_SAMPLE_CALLCHAIN;
	/* perf expects to make call chains from a trace unless --itrace says what to make. */
	bool expects_chains = planner->recording->env->features[FEATURE_AUXTRACE].at &&
			      !session_options->itrace && !session_options->no_itrace;
	/* perf chooses its columns before it has read the events of a pipe. */
	bool knows_events = !planner->recording->env->pipe_mode;

	planner->shows_latency =
		knows_events && has_switches(planner->recording) && !options->for_export;
	plan->of_branches = wants_branches(planner, sample_type);
	planner->shows_children = knows_events && (has_chains || expects_chains) &&
				  options->children && !options->mem_mode && !options->hierarchy &&
				  !plan->of_branches;
	plan->stacks = (struct call_stack_options){
		.keeps_stacks =
			has_chains && !plan->of_branches && options->graph.style != GRAPH_NONE,
		.adds_callers = has_chains && planner->shows_children,
		.caller_first = options->graph.caller_first == CHOICE_DEFAULT
					? options->children
					: options->graph.caller_first == CHOICE_YES,
		.by_address = options->graph.by_address,
		.with_inlined = options->inlined,
		.hide_unresolved = planner->filter->hide_unresolved,
		.max_depth = options->max_stack,
	};
	return check_mode(planner, sample_type, err);
}

static bool only_tracepoints(const struct recording *recording)
{
	vec__each(event, &recording->events->all)
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT)
			return false;
	return true;
}

static const char *default_sort_order(const struct planner *planner)
{
	const struct report_options *options = planner->options;

	if (planner->plan->of_branches)
		return "comm,dso_from,symbol_from,symbol_to,cycles";
	if (!options->mem_mode)
		return only_tracepoints(planner->recording) ? "trace" : "comm,dso,symbol";
	if (env__is_timer_sampled(planner->recording->env))
		return options->type_profile ? "type" : "object,sym,dso,precision";
	if (options->type_profile)
		return "mem,snoop,tlb,type";
	if (planner->filter->mem_ops == PERF_MEM_OP_STORE)
		return "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked";
	if (options->phys_addr || options->data_page_size)
		return LOAD_KEYS;
	return LOAD_KEYS ",local_ins_lat,local_p_stage_cyc";
}

/* A list that starts with '+' adds to the default. */
static bool replaces_default(const char *list)
{
	return list && list[0] != '+';
}

static char *compose_sort_order(const struct planner *planner)
{
	const struct report_options *options = planner->options;
	bool adds_keys = options->phys_addr || options->data_page_size;
	struct text order = { 0 };

	if (options->sort ? !replaces_default(options->sort)
			  : !replaces_default(options->fields) || adds_keys)
		text__printf(&order, ",%s", default_sort_order(planner));
	if (options->sort)
		text__printf(&order, ",%s", options->sort + !replaces_default(options->sort));
	if (options->phys_addr)
		text__string(&order, ",phys_daddr");
	if (options->data_page_size)
		text__string(&order, ",data_page_size");
	if (options->type_profile && !strstr(text__cstring(&order), "type"))
		text__string(&order, ",type");
	text__cstring(&order);
	if (order.length)
		memmove(order.data, order.data + 1, order.length);
	return order.data;
}

static void key_list__add(key_list_t *list, struct listed_key added)
{
	vec__each(listed, list)
		if (listed->key.field == added.key.field &&
		    listed->key.quantity == added.key.quantity)
			return;
	vec__push(list, added);
}

static int key_list__parse(key_list_t *list, const char *text, bool for_sorting, struct error *err)
{
	bool in_braces = false, joins_level = false;

	while (*text) {
		size_t length = strcspn(text, "{}, ");
		struct listed_key listed = { .joins_level = joins_level };
		char *word;
		int status;

		if (!length) {
			in_braces = *text == '{' || (in_braces && *text != '}');
			joins_level &= in_braces;
			text++;
			continue;
		}
		word = must_strndup(text, length);
		status = report_key__parse(&listed.key, word, for_sorting, err);
		free(word);
		if (status)
			return -1;
		key_list__add(list, listed);
		joins_level = in_braces;
		text += length;
	}
	return 0;
}

static void key_list__make_verbose(key_list_t *list)
{
	vec__each(listed, list)
		if (listed->key.field && listed->key.field->verbose_form)
			listed->key.field = listed->key.field->verbose_form;
}

static int list_usual_quantities(struct planner *planner, struct error *err)
{
	const struct report_options *options = planner->options;
	const char *order = planner->plan->sort_order;
	bool names_latency = strstr(order, "latency");
	bool adds_latency = planner->shows_latency && !names_latency && !strstr(order, "overhead");
	const struct {
		const char *keys;
		bool shown;
		bool leads_order;
	} usual[] = {
		{ "overhead_children", planner->shows_children,
		  !strstr(order, "overhead_children") },
		{ "latency_children", adds_latency && planner->shows_children, true },
		{ "overhead", !names_latency, !strstr(order, "overhead") },
		{ "latency", adds_latency, true },
		{ "overhead_sys,overhead_us", options->show_cpu_utilization, false },
		{ "sample", options->show_samples, false },
		{ "period", options->show_period, false },
	};

	planner->plan->has_optional_latency = adds_latency && !strstr(order, "parallelism") &&
					      !strstr(options->fields ?: "", "latency");
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		if (usual[i].shown && key_list__parse(&planner->shown, usual[i].keys, false, err))
			return -1;
		if (usual[i].shown && usual[i].leads_order &&
		    key_list__parse(&planner->sorted, usual[i].keys, false, err))
			return -1;
	}
	return 0;
}

/* Only x86 and POWER measure the third weight, so elsewhere the default order goes without it. */
static bool is_idle_default(const struct planner *planner, const struct field *field)
{
	enum arch arch = planner->recording->env->arch;

	return field && !strcmp(field->name, "local_p_stage_cyc") &&
	       !replaces_default(planner->options->sort) && arch != ARCH_X86_64 &&
	       arch != ARCH_I386 && arch != ARCH_PPC64;
}

/* An export keeps machines apart, and where it names binaries, their builds. */
static int list_origin(struct planner *planner, struct error *err)
{
	bool names_binaries = false;

	vec__each(listed, &planner->sorted)
		names_binaries |= listed->key.field == field_table__find("dso");
	return key_list__parse(&planner->sorted, names_binaries ? "host,build_id" : "host", true,
			       err);
}

static int list_keys(struct planner *planner, struct error *err)
{
	const char *fields = planner->options->fields;
	size_t nr_kept = 0;

	if (!replaces_default(fields) && list_usual_quantities(planner, err))
		return -1;
	if (key_list__parse(&planner->sorted, planner->plan->sort_order, true, err))
		return -1;
	vec__each(listed, &planner->sorted)
		if (!is_idle_default(planner, listed->key.field))
			planner->sorted.at[nr_kept++] = *listed;
	planner->sorted.count = nr_kept;
	if (fields &&
	    key_list__parse(&planner->shown, fields + !replaces_default(fields), false, err))
		return -1;

	if (planner->options->for_export && list_origin(planner, err))
		return -1;

	vec__each(listed, &planner->sorted)
		key_list__add(&planner->shown, *listed);
	vec__each(listed, &planner->shown)
		key_list__add(&planner->sorted, *listed);
	if (planner->options->field.verbose) {
		key_list__make_verbose(&planner->sorted);
		key_list__make_verbose(&planner->shown);
	}
	if (!planner->shown.count)
		return error__usage(err, "--fields names no column");
	if (planner->shown.count > MAX_KEYS)
		return error__usage(err, "a report can have at most %d columns", MAX_KEYS);

	vec__each(listed, &planner->shown)
		if (listed->key.field && listed->key.field->flags & FIELD_OF_BRANCH &&
		    !planner->plan->of_branches)
			return error__usage(err, "'%s' is a key for a report of branch stacks",
					    listed->key.field->name);
	return 0;
}

static bool is_latency(enum quantity_base base)
{
	return base == BASE_LATENCY || base == BASE_LATENCY_WITH_CHILDREN;
}

static u8 add_quantity(struct planner *planner, enum quantity_base base, const struct breakdown *by)
{
	struct report_plan *plan = planner->plan;
	struct measure measure = planner->options->mem_mode ? measure_cost : measure_period;

	if (is_latency(base))
		measure = measure_latency;
	else if (base == BASE_SAMPLES || (plan->of_branches && base < BASE_WEIGHT1))
		measure = measure_samples;
	else if (base >= BASE_WEIGHT1)
		measure = measure_weights[base - BASE_WEIGHT1];
	measure.originals_only = plan->stacks.adds_callers && base != BASE_WITH_CHILDREN &&
				 base != BASE_LATENCY_WITH_CHILDREN;
	measure.by = by;
	return rows_spec__add_measure(&plan->rows, &measure);
}

static void add_usual_measures(struct planner *planner)
{
	struct report_plan *plan = planner->plan;

	plan->samples = plan->recorded_samples = add_quantity(planner, BASE_SAMPLES, NULL);
	plan->overhead = add_quantity(planner, BASE_OVERHEAD, NULL);
	plan->with_children = add_quantity(planner, BASE_WITH_CHILDREN, NULL);
	if (plan->of_branches)
		plan->recorded_samples = rows_spec__add_measure(
			&plan->rows, &(struct measure){ .originals_only = true });
	if (plan->stacks.keeps_stacks)
		plan->stack_samples = rows_spec__add_measure(&plan->rows, &measure_samples);
}

static void add_criterion(struct planner *planner, const struct report_key *key)
{
	struct report_plan *plan = planner->plan;
	const struct quantity *quantity = key->quantity;

	if (key->field) {
		vec__push(&plan->order, (struct criterion){ .is_field = true,
							    .index = rows_spec__add_field(
								    &plan->rows, key->field) });
		return;
	}
	if (quantity->kind == COLUMN_BREAKDOWN) {
		vec__push(&plan->order, (struct criterion){ .index = plan->overhead });
		return;
	}
	vec__push(&plan->order,
		  (struct criterion){ .index = add_quantity(planner, quantity->base, quantity->by),
				      .slot = quantity->slot });
	/* Among equals, a caller comes before what it calls. */
	if (quantity->base == BASE_WITH_CHILDREN && plan->stacks.adds_callers &&
	    plan->stacks.keeps_stacks)
		vec__push(&plan->order,
			  (struct criterion){ .index = rows_spec__add_measure(&plan->rows,
									      &measure_stack_depth),
					      .lowest_first = !plan->stacks.caller_first });
}

static const char *only_value(const struct filter_options *filter, const char *field)
{
	const strings_t *values = NULL;

	if (!strcmp(field, "comm"))
		values = &filter->comms;
	else if (!strcmp(field, "dso"))
		values = &filter->dsos;
	else if (!strcmp(field, "symbol"))
		values = &filter->symbols;
	return values && values->count == 1 ? values->at[0] : NULL;
}

static struct report_column field_column(struct planner *planner, const struct listed_key *listed)
{
	const struct field *field = listed->key.field;
	struct report_plan *plan = planner->plan;

	if (!plan->nr_levels || (planner->options->hierarchy && !listed->joins_level))
		plan->nr_levels++;
	plan->names_objects |= starts_with(field->name, "object");
	plan->needs_addresses |= field->flags & FIELD_BY_DATA_ADDRESS &&
				 (replaces_default(planner->options->sort) ||
				  replaces_default(planner->options->fields));
	return (struct report_column){
		.kind = COLUMN_FIELD,
		.name = field->name,
		.header = field__header(field, planner->recording->env),
		.index = rows_spec__add_field(&plan->rows, field),
		.level = plan->nr_levels,
		.only = only_value(planner->filter, field->name),
	};
}

static int width_of(const struct quantity *quantity)
{
	if (quantity->kind == COLUMN_SUM)
		return SUM_WIDTH;
	return PERCENT_WIDTH - (quantity->base == BASE_LATENCY_WITH_CHILDREN);
}

static struct report_column quantity_column(struct planner *planner,
					    const struct quantity *quantity)
{
	bool is_self = planner->shows_children && !replaces_default(planner->options->fields) &&
		       !strcmp(quantity->name, "overhead");

	return (struct report_column){
		.kind = quantity->kind,
		.name = quantity->name,
		.header = is_self ? "Self" : quantity->header,
		.width = width_of(quantity),
		.index = add_quantity(planner, quantity->base, quantity->by),
		.slot = quantity->slot,
		.whole = is_latency(quantity->base) ? add_quantity(planner, BASE_LATENCY, NULL)
						    : planner->plan->overhead,
		.if_parallel = is_latency(quantity->base),
	};
}

/* A column that has one value throughout says nothing, unless that leaves no field at all. */
static void elide_columns(struct report_plan *plan)
{
	bool some_vary = false;

	vec__each(column, &plan->columns)
		some_vary |= column->kind == COLUMN_FIELD && !column->only;
	vec__each(column, &plan->columns)
		column->elided = column->only && some_vary;
}

/* Unless it is one of the keys, it does not tell rows apart. */
static void add_build_id(struct report_plan *plan)
{
	unsigned int nr_keys = plan->rows.nr_fields;

	plan->build_id_field = rows_spec__add_field(&plan->rows, field_table__find("build_id"));
	if (plan->build_id_field == nr_keys)
		plan->stacks.other_fields = BIT(plan->build_id_field);
}

static void lay_out(struct planner *planner)
{
	const struct filter_options *filter = planner->filter;
	struct report_plan *plan = planner->plan;

	plan->rows.options = planner->options->field;
	plan->rows.options.narrow_dsos |= filter->dsos.count;
	plan->rows.counts_hidden = filter->pids.count || filter->tids.count ||
				   filter->comms.count || filter->dsos.count ||
				   filter->symbols.count;
	add_usual_measures(planner);
	vec__each(listed, &planner->sorted)
		add_criterion(planner, &listed->key);
	vec__each(listed, &planner->shown)
		vec__push(&plan->columns, listed->key.field
						  ? field_column(planner, listed)
						  : quantity_column(planner, listed->key.quantity));
	if (!planner->options->hierarchy)
		elide_columns(plan);
	if (plan->names_objects)
		plan->unnamed = unnamed_objects__plan(&plan->rows, plan->recorded_samples);
	if (plan->stacks.keeps_stacks)
		plan->stack_field = rows_spec__add_field(&plan->rows, &stack_field);
	if (planner->options->for_export)
		add_build_id(plan);
}

int report_plan__init(struct report_plan *plan, const struct report_options *options,
		      const struct session_options *session_options,
		      const struct recording *recording, struct error *err)
{
	struct planner planner = { .plan = plan,
				   .options = options,
				   .filter = &session_options->filter,
				   .recording = recording };
	int status;

	*plan = (struct report_plan){ 0 };
	if (choose_mode(&planner, session_options, err))
		return -1;
	plan->sort_order = compose_sort_order(&planner);
	status = list_keys(&planner, err);
	if (!status)
		lay_out(&planner);
	vec__free(&planner.sorted);
	vec__free(&planner.shown);
	return status;
}

/* Rows stay sorted by it, as in perf. */
void report_plan__drop_latency(struct report_plan *plan)
{
	size_t nr_kept = 0;

	vec__each(column, &plan->columns)
		if (!column->if_parallel)
			plan->columns.at[nr_kept++] = *column;
	plan->columns.count = nr_kept;
}

void report_plan__free(struct report_plan *plan)
{
	vec__free(&plan->columns);
	vec__free(&plan->order);
	free(plan->sort_order);
}
