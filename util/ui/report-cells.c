// SPDX-License-Identifier: GPL-2.0
#include "util/ui/report-cells.h"

#include "util/ui/pager.h"

#define SLOT_WIDTH 7
#define RED_PERCENT 5.0
#define GREEN_PERCENT 0.5
#define ROWS_TO_MEASURE 16384
#define STRIDE 32

static void print_escaped(const struct field_use *use, const struct field_value *value,
			  struct text *out)
{
	size_t start = out->length;

	use->field->print(use, value, out);
	text__escape_from(out, start);
}

static void make_texts(void *context, size_t task, UNUSED unsigned int worker)
{
	struct report_cells *cells = context;
	struct cell_column *column = &cells->columns.at[task];
	const struct rows *rows = cells->report->rows;
	const struct field *field = column->use ? column->use->field : NULL;
	u32 count = field ? rows__nr_listed(rows, column->plan->index) : 0;

	if (!count || field->flags & FIELD_TOTALLED)
		return;
	column->texts = must_calloc(count, sizeof(*column->texts));
	for (u32 id = 0; id < count; id++) {
		struct field_value value = rows__listed_value(rows, column->plan->index, id);
		struct cell_text *text = &column->texts[id];

		text->start = column->bytes.length;
		print_escaped(column->use, &value, &column->bytes);
		if (column->bytes.length > UINT32_MAX)
			out_of_memory();
		text->length = column->bytes.length - text->start;
		text->width =
			field->width_of ? field->width_of(column->use, &value) : (int)text->length;
		text->may_cut = field->may_cut && field->may_cut(&value);
	}
	text__room(&column->bytes, STRIDE);
	column->is_plain = !cells->style->separator && !(field->flags & FIELD_RIGHT_ALIGNED);
}

void report_cells__init(struct report_cells *cells, const struct report *report,
			const struct report_style *style)
{
	*cells = (struct report_cells){
		.report = report,
		.style = style,
		.timer_sampled = env__is_timer_sampled(report->recording->env),
	};
	vec__each(column, &report->plan.columns)
		vec__push(&cells->columns,
			  (struct cell_column){
				  .plan = column,
				  .use = column->kind == COLUMN_FIELD
						 ? rows__field(report->rows, column->index)
						 : NULL,
			  });
	pool__run(session__pool(report->session), cells->columns.count, make_texts, cells);
}

void report_cells__free(struct report_cells *cells)
{
	vec__each(column, &cells->columns) {
		free(column->texts);
		free(column->slots_shown);
		text__free(&column->bytes);
	}
	vec__free(&cells->columns);
}

struct measuring {
	const struct view *view;
	VEC(struct cell_column *) columns;
	int *widths; /* by task and column */
};

static int width_wanted(const struct cell_column *column, const struct view *view, size_t row,
			struct text *scratch)
{
	struct field_value value;

	if (column->texts)
		return column->texts[view__value_id(view, row, column->plan->index)].width;
	value = view__value(view, row, column->plan->index);
	if (column->use->field->width_of)
		return column->use->field->width_of(column->use, &value);
	scratch->length = 0;
	print_escaped(column->use, &value, scratch);
	return scratch->length;
}

static void measure_rows(void *context, size_t task, UNUSED unsigned int worker)
{
	const struct measuring *measuring = context;
	size_t end = min_u64((task + 1) * ROWS_TO_MEASURE, measuring->view->count);
	int widths[ROWS_MAX_FIELDS] = { 0 };
	struct text scratch = { 0 };

	for (size_t row = task * ROWS_TO_MEASURE; row < end; row++) {
		view__prefetch_after(measuring->view, row);
		for (size_t i = 0; i < measuring->columns.count; i++)
			widths[i] =
				max_u64(widths[i], width_wanted(measuring->columns.at[i],
								measuring->view, row, &scratch));
	}
	memcpy(measuring->widths + task * ROWS_MAX_FIELDS, widths, sizeof(widths));
	text__free(&scratch);
}

static void fit_fields(struct report_cells *cells, const struct view *view)
{
	size_t nr_tasks = (view->count + ROWS_TO_MEASURE - 1) / ROWS_TO_MEASURE;
	struct measuring measuring = {
		.view = view,
		.widths = must_calloc(nr_tasks * ROWS_MAX_FIELDS, sizeof(int)),
	};

	vec__each(column, &cells->columns) {
		if (!column->use)
			continue;
		column->width = max_u64(strlen(column->plan->header),
					view->count ? column->use->field->width : 0);
		if (!(column->use->field->flags & FIELD_FIXED_WIDTH) && !column->plan->elided)
			vec__push(&measuring.columns, column);
	}
	pool__run(session__pool(cells->report->session), nr_tasks, measure_rows, &measuring);
	for (size_t i = 0; i < measuring.columns.count; i++)
		for (size_t task = 0; task < nr_tasks; task++)
			measuring.columns.at[i]->width =
				max_u64(measuring.columns.at[i]->width,
					measuring.widths[task * ROWS_MAX_FIELDS + i]);
	vec__free(&measuring.columns);
	free(measuring.widths);
}

static const struct measure *measure_of(const struct report_cells *cells,
					const struct cell_column *column)
{
	return &cells->report->plan.rows.measures[column->plan->index];
}

/* A breakdown shows only the classes that have samples. */
static void fit_breakdown(const struct report_cells *cells, struct cell_column *column,
			  const struct view *view)
{
	free(column->slots_shown);
	column->slots_shown = must_calloc(view->nr_lanes, 1);
	column->width = 0;
	for (u32 lane = 0; lane < view->nr_lanes; lane++) {
		for (u32 slot = 0; slot < measure__nr_slots(measure_of(cells, column)); slot++) {
			struct sum_id id = { column->plan->index, slot, lane };

			if (!view__total(view, id) && !view__hidden_total(view, id))
				continue;
			column->slots_shown[lane] |= BIT(slot);
			column->width += SLOT_WIDTH;
		}
	}
}

void report_cells__fit(struct report_cells *cells, const struct view *view)
{
	const ranges_t *widths = &cells->style->widths;

	fit_fields(cells, view);
	for (size_t i = 0; i < cells->columns.count; i++) {
		struct cell_column *column = &cells->columns.at[i];
		int given = i < widths->count ? widths->at[i].first : 0;

		if (column->plan->kind == COLUMN_FIELD) {
			column->width = given ?: column->width;
		} else if (column->plan->kind == COLUMN_BREAKDOWN) {
			fit_breakdown(cells, column, view);
		} else {
			column->lane_width =
				max_u64(given ?: column->plan->width, strlen(column->plan->header));
			column->width = column->lane_width * view->nr_lanes;
		}
	}
}

static void print_breakdown_title(const char *title, int width, struct text *out)
{
	int left = (width - (int)strlen(title)) / 2 - 1;

	if (left <= 0) {
		text__name(out, title, width);
		return;
	}
	text__repeat(out, '-', left);
	text__printf(out, " %s ", title);
	text__repeat(out, '-', width - left - strlen(title) - 2);
}

void report_cells__header(const struct report_cells *cells, const struct cell_column *column,
			  const struct view *view, int line, struct text *out)
{
	const char *header = line ? column->plan->header : "";

	if (column->plan->kind == COLUMN_FIELD) {
		text__printf(out, "%-*.*s", column->width, column->width, header);
	} else if (column->plan->kind != COLUMN_BREAKDOWN) {
		text__name(out, header, column->width);
	} else if (!line) {
		print_breakdown_title(column->plan->header, column->width, out);
	} else {
		for (size_t lane = 0; lane < view->nr_lanes; lane++)
			for (u32 slots = column->slots_shown[lane]; slots; slots &= slots - 1)
				text__name(
					out,
					measure_of(cells, column)->by->names[__builtin_ctz(slots)],
					SLOT_WIDTH);
	}
}

/* printf's "%*.*f" for 1 or 2 decimals, which it is left to only where the rounding is close. */
static void print_fixed(struct text *out, double value, int width, int decimals)
{
	u32 scale = decimals == 1 ? 10 : 100;
	double scaled = value * scale + 0.5;
	u64 rounded = scaled < 1e9 ? (u64)scaled : 0;
	double excess = scaled - rounded;

	if (excess < 1e-6 || excess > 1 - 1e-6) {
		text__printf(out, "%*.*f", width, decimals, value);
		return;
	}
	text__unsigned(out, (u32)rounded / scale, width > decimals ? width - decimals - 1 : 0);
	text__char(out, '.');
	if (decimals == 2)
		text__char(out, '0' + rounded / 10 % 10);
	text__char(out, '0' + rounded % 10);
}

void text__percent(struct text *out, const char *prefix, double percent, int width, bool color)
{
	color &= percent > GREEN_PERCENT;
	if (color)
		text__string(out, percent >= RED_PERCENT ? COLOR_RED : COLOR_GREEN);
	text__string(out, prefix);
	print_fixed(out, percent, width, 2);
	text__char(out, '%');
	if (color)
		text__string(out, COLOR_RESET);
}

static void append_lane(const struct report_cells *cells, const struct cell_column *column,
			const struct view *view, size_t row, u32 lane, struct text *out)
{
	const struct report_plan *plan = &cells->report->plan;
	struct sum_id id = { column->plan->index, column->plan->slot, lane };
	u64 whole =
		report__whole(cells->report, view, (struct sum_id){ column->plan->whole, 0, lane });
	int width = cells->style->separator ? 2 : column->lane_width;
	u64 sum = view__sum(view, row, id), samples;

	if (column->plan->kind == COLUMN_PERCENT) {
		text__percent(out, " ", percent_of(sum, whole), width - 2, cells->style->color);
	} else if (column->plan->kind == COLUMN_SUM) {
		text__char(out, ' ');
		text__unsigned(out, sum, width - 1);
	} else if (column->plan->kind == COLUMN_BREAKDOWN) {
		for (u32 slots = column->slots_shown[lane]; slots; slots &= slots - 1) {
			id.slot = __builtin_ctz(slots);
			print_fixed(out, percent_of(view__sum(view, row, id), whole),
				    SLOT_WIDTH - 1, 1);
			text__char(out, '%');
		}
	} else if (cells->timer_sampled) {
		text__name(out, " N/A", width);
	} else {
		samples = view__sum(view, row, (struct sum_id){ plan->samples, 0, lane });
		text__char(out, ' ');
		print_fixed(out, samples ? (double)sum / samples : 0, width - 1, 1);
	}
}

/* Returns whether the text may be cut. */
static bool append_value(const struct report_cells *cells, const struct cell_column *column,
			 const struct view *view, size_t row, struct text *out)
{
	const struct field *field = column->use->field;
	struct field_value value;

	if (column->texts) {
		const struct cell_text *text =
			&column->texts[view__value_id(view, row, column->plan->index)];

		text__append(out, column->bytes.data + text->start, text->length);
		return text->may_cut;
	}
	value = view__value(view, row, column->plan->index);
	if (field->flags & FIELD_TOTALLED)
		value.part[0] *= view__sum(
			view, row, (struct sum_id){ .measure = cells->report->plan.samples });
	print_escaped(column->use, &value, out);
	return field->may_cut && field->may_cut(&value);
}

static void append_field(const struct report_cells *cells, const struct cell_column *column,
			 const struct view *view, size_t row, struct text *out)
{
	const char *separator = cells->style->separator;
	unsigned int flags = column->use->field->flags;
	size_t start = out->length;

	if (append_value(cells, column, view, row, out))
		out->length = min_u64(out->length, start + column->width);
	if (flags & FIELD_RIGHT_ALIGNED)
		text__pad_from(out, start, column->width);
	else if (!(flags & FIELD_RAGGED))
		text__repeat(out, ' ', start + column->width - out->length);

	/* A dot stands in for the separator within a cell. */
	for (size_t i = start; separator && i < out->length; i++)
		if (out->data[i] == separator[0])
			out->data[i] = '.';
}

void report_cells__append(const struct report_cells *cells, const struct cell_column *column,
			  const struct view *view, size_t row, bool aligned, struct text *out)
{
	size_t start = out->length;

	if (column->use)
		append_field(cells, column, view, row, out);
	else
		for (u32 lane = 0; lane < view->nr_lanes; lane++)
			append_lane(cells, column, view, row, lane, out);
	if (aligned)
		text__repeat(out, ' ', start + column->width - out->length);
}

/* The usual cell. Both sides have room past their ends, so that whole vectors can be copied. */
static inline void append_listed(const struct cell_column *column, const struct cell_text *text,
				 struct text *out)
{
	const char *from = column->bytes.data + text->start;
	size_t length = text->length, width = column->width;
	char *to = text__room(out, width + STRIDE);

	for (size_t done = 0; done < length; done += STRIDE)
		memcpy(to + done, from + done, STRIDE);
	for (size_t done = length; done < width; done += STRIDE)
		memset(to + done, ' ', STRIDE);
	out->length += width;
}

void report_cells__append_all(const struct report_cells *cells, const cell_columns_t *columns,
			      const struct view *view, size_t row, bool ends_line, struct text *out)
{
	const char *separator = cells->style->separator;

	for (size_t i = 0; i < columns->count; i++) {
		const struct cell_column *column = columns->at[i];
		bool aligned = !ends_line || i + 1 < columns->count;
		const struct cell_text *text = NULL;

		if (!separator)
			text__append(out, "  ", 2);
		else if (i)
			text__string(out, separator);

		if (column->is_plain && aligned)
			text = &column->texts[view__value_id(view, row, column->plan->index)];
		if (text && text->length <= (u32)column->width)
			append_listed(column, text, out);
		else
			report_cells__append(cells, column, view, row, aligned, out);
	}
}
