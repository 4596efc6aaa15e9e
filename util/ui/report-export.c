// SPDX-License-Identifier: GPL-2.0
/* The cells of listed values are quoted once, and the rows are put together on all workers. */
#include "util/ui/report-export.h"

#include <ctype.h>

#include "util/base/digits.h"
#include "util/pipeline/ordered-output.h"
#include "util/ui/export-field.h"
#include "util/ui/report-cells.h"

#define ROWS_PER_PIECE 512

struct export_column {
	char *name;
	enum column_kind kind;
	struct sum_id sum;
	struct sum_id whole;

	/* For a field. */
	const struct field_use *use;
	unsigned int field;
	struct export_form form;
	size_t *starts; /* of each listed value in `texts`, and then their end; or NULL */
	struct text texts;
};

struct exporter {
	const struct report *report;
	enum export_format format;
	struct export_column host;
	struct export_column build_id;
	VEC(struct export_column) columns;
	struct ordered_output *output;

	/* Of the section at hand. */
	const char *event;
	const struct view *view;
	const struct view *builds; /* the rows split by build id; NULL if they are already */
};

static void export_value(const struct export_column *column, const struct field_value *value,
			 struct export_row *row)
{
	column->use->field->print(column->use, value, row->out);
	column->form.tidy(row->out, row->value_start);
	export_row__end_cell(row, column->form.kind);
}

static struct export_column field_column(const struct exporter *exporter, unsigned int field)
{
	const struct rows *rows = exporter->report->rows;
	const struct field_use *use = rows__field(rows, field);
	u32 count = use->field->flags & FIELD_TOTALLED ? 0 : rows__nr_listed(rows, field);
	struct export_column column = {
		.name = must_strdup(use->field->name),
		.use = use,
		.field = field,
		.form = export_form__of(use->field),
		.starts = count ? must_calloc(count + 1UL, sizeof(size_t)) : NULL,
	};
	struct export_row row = { .format = exporter->format, .out = &column.texts };

	for (u32 id = 0; id < count; id++) {
		struct field_value value = rows__listed_value(rows, field, id);

		row.value_start = column.texts.length;
		export_value(&column, &value, &row);
		column.starts[id + 1] = column.texts.length;
	}
	return column;
}

/* "cache" and "L1-buf" give "cache_l1_buf". */
static char *name_of_slot(const char *quantity, const char *slot)
{
	char *name = must_asprintf("%s_%s", quantity, slot);

	for (char *at = name; *at; at++)
		*at = isalnum((u8)*at) ? tolower((u8)*at) : *at == '?' ? 'x' : '_';
	return name;
}

static bool is_name_of_field(const struct report_plan *plan, const char *name)
{
	vec__each(column, &plan->columns)
		if (column->kind == COLUMN_FIELD && !strcmp(column->name, name))
			return true;
	return false;
}

static void add_quantity(struct exporter *exporter, const struct report_column *planned)
{
	const struct report_plan *plan = &exporter->report->plan;
	const struct measure *measure = &plan->rows.measures[planned->index];
	struct export_column column = { .kind = planned->kind,
					.sum = { planned->index, planned->slot, 0 },
					.whole = { .measure = planned->whole } };

	if (planned->kind != COLUMN_BREAKDOWN) {
		column.name = is_name_of_field(plan, planned->name)
				      ? name_of_slot(planned->name, "mean")
				      : must_strdup(planned->name);
		vec__push(&exporter->columns, column);
		return;
	}
	for (column.sum.slot = 0; column.sum.slot < measure__nr_slots(measure); column.sum.slot++) {
		column.name = name_of_slot(planned->name, measure->by->names[column.sum.slot]);
		vec__push(&exporter->columns, column);
	}
}

static void plan_columns(struct exporter *exporter)
{
	const struct report_plan *plan = &exporter->report->plan;

	exporter->build_id = field_column(exporter, plan->build_id_field);
	vec__each(planned, &plan->columns) {
		if (planned->kind != COLUMN_FIELD)
			add_quantity(exporter, planned);
		else if (!export__leads_rows(plan->rows.fields[planned->index]))
			vec__push(&exporter->columns, field_column(exporter, planned->index));
		else if (planned->index != plan->build_id_field)
			exporter->host = field_column(exporter, planned->index);
	}
}

static void export_column__free(struct export_column *column)
{
	free(column->name);
	free(column->starts);
	text__free(&column->texts);
}

static u64 nr_samples(const struct exporter *exporter, size_t index)
{
	return view__sum(exporter->view, index,
			 (struct sum_id){ .measure = exporter->report->plan.samples });
}

static void export_field(const struct exporter *exporter, const struct export_column *column,
			 const struct view *view, size_t index, struct export_row *row)
{
	struct field_value value;

	export_row__begin_cell(row, column->name);
	if (column->starts) {
		const size_t *start = &column->starts[view__value_id(view, index, column->field)];

		text__append(row->out, column->texts.data + start[0], start[1] - start[0]);
		return;
	}
	value = view__value(view, index, column->field);
	if (column->use->field->flags & FIELD_TOTALLED)
		value.part[0] *= nr_samples(exporter, index);
	export_value(column, &value, row);
}

/* Only a mean can be null: that of latencies which were not measured. */
static void export_quantity(const struct exporter *exporter, const struct export_column *column,
			    size_t index, struct export_row *row)
{
	u64 sum = view__sum(exporter->view, index, column->sum);

	export_row__begin_cell(row, column->name);
	if (column->kind == COLUMN_SUM)
		digits__append_decimal(row->out, sum, 0);
	else if (column->kind != COLUMN_AVERAGE)
		export__fraction(row->out,
				 percent_of(sum, report__whole(exporter->report, exporter->view,
							       column->whole)));
	else if (sum && nr_samples(exporter, index) && !exporter->host.use->timer_sampled)
		export__fraction(row->out, (double)sum / nr_samples(exporter, index));
	else
		export_row__end_cell(row, FIELD_NUMBER);
}

/* A row has a build id if all of its samples have the same. */
static void export_build_id(const struct exporter *exporter, size_t index, struct export_row *row)
{
	const struct view *builds = exporter->builds;

	if (!builds)
		export_field(exporter, &exporter->build_id, exporter->view, index, row);
	else if (view__first_child(builds, index) + 1 == view__first_child(builds, index + 1))
		export_field(exporter, &exporter->build_id, builds,
			     view__first_child(builds, index), row);
	else
		export_row__string(row, "build_id", NULL, FIELD_TEXT);
}

static void export_one(const struct exporter *exporter, size_t index, struct export_row *row)
{
	export_row__string(row, "version", EXPORT_VERSION, FIELD_NUMBER);
	export_field(exporter, &exporter->host, exporter->view, index, row);
	export_build_id(exporter, index, row);
	export_row__string(row, "event", exporter->event, FIELD_TEXT);
	vec__each(column, &exporter->columns) {
		if (column->use)
			export_field(exporter, column, exporter->view, index, row);
		else
			export_quantity(exporter, column, index, row);
	}
	export_row__end(row);
}

static void write_piece(void *context, size_t piece, UNUSED unsigned int worker)
{
	const struct exporter *exporter = context;
	size_t end = min_u64((piece + 1) * ROWS_PER_PIECE, exporter->view->count);
	struct export_row row = { .format = exporter->format,
				  .out = ordered_output__begin(exporter->output, piece) };

	if (!row.out)
		return;
	for (size_t i = piece * ROWS_PER_PIECE; i < end; i++) {
		view__prefetch_after(exporter->view, i);
		if (exporter->builds)
			view__prefetch_after(exporter->builds,
					     view__first_child(exporter->builds, i));
		if (report__reaches_limit(exporter->report, exporter->view, i))
			export_one(exporter, i, &row);
	}
	ordered_output__end(exporter->output, piece);
}

static struct view *split_by_build(const struct report *report,
				   const struct report_section *section, const struct view *view)
{
	struct view_spec spec = { .fields = view->fields | BIT(report->plan.build_id_field),
				  .events = section->events.at,
				  .nr_events = section->events.count,
				  .parent = view };

	return spec.fields == view->fields ? NULL : view__new(report->rows, &spec);
}

static int write_section(struct exporter *exporter, const struct report_section *section,
			 struct error *err)
{
	const struct report *report = exporter->report;
	struct report_views views;
	struct view *builds;

	report_views__init(&views, report, section);
	exporter->event = section->leader->name;
	exporter->view = views.levels[0];
	exporter->builds = builds = split_by_build(report, section, exporter->view);
	pool__run(session__pool(report->session),
		  (exporter->view->count + ROWS_PER_PIECE - 1) / ROWS_PER_PIECE, write_piece,
		  exporter);
	view__free(builds);
	report_views__free(&views);
	return ordered_output__settle(exporter->output, err);
}

static int write_heading(const struct exporter *exporter, int fd, struct error *err)
{
	struct text text = { 0 };
	int status;

	text__string(&text, "version,host,build_id,event");
	vec__each(column, &exporter->columns)
		text__printf(&text, ",%s", column->name);
	text__char(&text, '\n');
	status = text__flush(&text, fd, err);
	text__free(&text);
	return status;
}

int report_export__write(const struct report *report, enum export_format format, int fd,
			 struct error *err)
{
	struct exporter exporter = {
		.report = report,
		.format = format,
		.output = ordered_output__new(fd, pool__workers(session__pool(report->session))),
	};
	int status;

	plan_columns(&exporter);
	status = format == EXPORT_CSV ? write_heading(&exporter, fd, err) : 0;
	for (size_t i = 0; !status && i < report->sections.count; i++)
		status = write_section(&exporter, &report->sections.at[i], err);

	vec__each(column, &exporter.columns)
		export_column__free(column);
	vec__free(&exporter.columns);
	export_column__free(&exporter.host);
	export_column__free(&exporter.build_id);
	ordered_output__free(exporter.output);
	return status;
}
