// SPDX-License-Identifier: GPL-2.0
/*
 * `script --format`: a row for each line. Every row has every column, and a field that its event
 * does not show is null. Documentation/exports.md has the schema.
 */
#include "util/data/call-chain.h"
#include "util/sample/data-src.h"
#include "util/sample/origin-fields.h"
#include "util/ui/export-field.h"
#include "util/ui/script-line.h"

/* `detail` is a column of the batch, a part of data_src, or the field. */
typedef void cell_fn(const struct line *line, int detail);

static void print_number(const struct line *line, int column)
{
	digits__append_decimal(line->out, line__value(line, column), 0);
}

/* An id of -1, and a size, time, period or latency of 0, are not known. */
static void print_id(const struct line *line, int column)
{
	if ((s32)line__value(line, column) >= 0)
		print_number(line, column);
}

static void print_unless_zero(const struct line *line, int column)
{
	if (line__value(line, column))
		print_number(line, column);
}

static void print_weight(const struct line *line, int column)
{
	if (!line->format->is_timer)
		print_unless_zero(line, column);
}

static void print_hex(struct text *out, u64 value)
{
	text__string(out, "0x");
	digits__append_hex(out, value, 0);
}

static void print_address(const struct line *line, int column)
{
	print_hex(line->out, line__value(line, column));
}

static void print_data_address(const struct line *line, int column)
{
	if (line__value(line, column))
		print_address(line, column);
}

static void print_comm(const struct line *line, UNUSED int detail)
{
	text__string(line->out, batch__task(line->batch, line->row)->comm);
}

static void print_event(const struct line *line, UNUSED int detail)
{
	text__string(line->out, line->format->event->name);
}

static void print_trace(const struct line *line, UNUSED int detail)
{
	tracepoint_printer__print(line->worker->tracepoints, line__part(line, SAMPLE_RAW),
				  line->out);
}

static void print_data_src_part(const struct line *line, int part)
{
	size_t start = line->out->length;

	data_src__print(line__value(line, COL_DATA_SRC), part, line->out);
	export__trim_from(line->out, start);
	export__drop_unmeasured(line->out, start);
}

static void print_cgroup(const struct line *line, int column)
{
	const struct timeline *timeline = line->worker->script->recording->timeline;

	text__string(line->out, timeline__cgroup(timeline, line__value(line, column)) ?: "");
}

static void print_symbol(const struct line *line, UNUSED int detail)
{
	struct location code = line__code(line);

	if (code.symbol)
		text__string(line->out, symbol__name(code.mapping->dso, code.symbol));
}

static void print_symbol_offset(const struct line *line, int column)
{
	struct location code = line__code(line);

	if (code.symbol && line->format->fields & F_SYM)
		print_hex(line->out, mapping__dso_address(code.mapping, line__value(line, column)) -
					     code.symbol->start);
}

static void print_binary(const struct line *line, UNUSED int detail)
{
	struct location code = line__code(line);

	if (code.mapping)
		text__string(line->out, code.mapping->dso->path);
}

static void print_binary_offset(const struct line *line, int column)
{
	struct location code = line__code(line);

	if (code.mapping)
		print_hex(line->out, mapping__dso_address(code.mapping, line__value(line, column)));
}

static void print_source(const struct line *line, int column)
{
	bool in_full = line->worker->script->options->full_source_path;
	const struct mapping *mapping = line__code(line).mapping;
	struct source_line source;

	if (!mapping || !dso__find_source_line(
				mapping->dso,
				mapping__dso_address(mapping, line__value(line, column)), &source))
		return;
	text__string(line->out, in_full ? source.file : basename(source.file));
	text__char(line->out, ':');
	digits__append_decimal(line->out, source.line, 0);
}

static void print_call_chain(const struct line *line)
{
	struct call_chain chain = line__chain(line);
	u64 most = line->worker->script->options->max_stack;

	for (u64 depth = 0; depth < most && call_chain__next(&chain); depth++) {
		struct location frame = line__locate(line, chain.cpumode, chain.address);

		if (depth)
			text__char(line->out, ';');
		if (frame.symbol)
			text__string(line->out, symbol__name(frame.mapping->dso, frame.symbol));
		else
			print_hex(line->out, chain.address);
	}
}

/* The fields that are lists or codes keep the text that they have in a line. */
static void print_as_in_line(const struct line *line, int field)
{
	struct line_format only = *line->format;
	struct line part = *line;
	size_t start = line->out->length;

	only.fields = field | (field & F_ANY_BRSTACK ? only.fields & (F_DSO | F_DSOFF) : 0);
	only.has_call_chain = only.is_branch_trace = false;
	part.format = &only;
	line__fields(&part);
	export__trim_from(line->out, start);
}

static const struct cell {
	fields_t field;
	cell_fn *print;
	int detail;
	enum field_kind kind;
	const char *name; /* if not the field's */
} cells[] = {
	{ F_COMM, print_comm, 0, FIELD_TEXT, NULL },
	{ F_PID, print_id, COL_PID, FIELD_NUMBER, NULL },
	{ F_TID, print_id, COL_TID, FIELD_NUMBER, NULL },
	{ F_CPU, print_id, COL_CPU, FIELD_NUMBER, NULL },
	{ F_MISC, print_as_in_line, F_MISC, FIELD_TEXT, NULL },
	{ F_TOD, print_as_in_line, F_TOD, FIELD_TEXT, NULL },
	{ F_TIME, print_unless_zero, COL_TIME, FIELD_NUMBER, NULL },
	{ F_PERIOD, print_unless_zero, COL_PERIOD, FIELD_NUMBER, NULL },
	{ F_EVENT, print_event, 0, FIELD_TEXT, NULL },
	{ F_FLAGS, print_as_in_line, F_FLAGS, FIELD_TEXT, NULL },
	{ F_TRACE, print_trace, 0, FIELD_TEXT, NULL },
	{ F_ADDR, print_data_address, COL_ADDR, FIELD_ADDRESS, NULL },
	{ F_DATA_SRC, print_address, COL_DATA_SRC, FIELD_ADDRESS, NULL },
	{ F_DATA_SRC, print_data_src_part, DATA_SRC_OP, FIELD_TEXT, "data_src_op" },
	{ F_DATA_SRC, print_data_src_part, DATA_SRC_LEVEL, FIELD_TEXT, "data_src_level" },
	{ F_DATA_SRC, print_data_src_part, DATA_SRC_SNOOP, FIELD_TEXT, "data_src_snoop" },
	{ F_DATA_SRC, print_data_src_part, DATA_SRC_TLB, FIELD_TEXT, "data_src_tlb" },
	{ F_DATA_SRC, print_data_src_part, DATA_SRC_LOCK, FIELD_TEXT, "data_src_locked" },
	{ F_DATA_SRC, print_data_src_part, DATA_SRC_BLOCKED, FIELD_TEXT, "data_src_blocked" },
	{ F_WEIGHT, print_weight, COL_WEIGHT, FIELD_NUMBER, NULL },
	{ F_INS_LAT, print_unless_zero, COL_WEIGHT2, FIELD_NUMBER, NULL },
	{ F_RETIRE_LAT, print_unless_zero, COL_WEIGHT3, FIELD_NUMBER, NULL },
	{ F_CGROUP, print_cgroup, COL_CGROUP, FIELD_TEXT, NULL },
	{ F_IP, print_address, COL_IP, FIELD_ADDRESS, NULL },
	{ F_SYM, print_symbol, 0, FIELD_TEXT, NULL },
	{ F_SYMOFF, print_symbol_offset, COL_IP, FIELD_ADDRESS, NULL },
	{ F_DSO, print_binary, 0, FIELD_TEXT, NULL },
	{ F_DSOFF, print_binary_offset, COL_IP, FIELD_ADDRESS, NULL },
	{ F_SRCLINE, print_source, COL_IP, FIELD_TEXT, NULL },
	{ F_IREGS, print_as_in_line, F_IREGS, FIELD_TEXT, NULL },
	{ F_UREGS, print_as_in_line, F_UREGS, FIELD_TEXT, NULL },
	{ F_BRSTACK, print_as_in_line, F_BRSTACK, FIELD_TEXT, NULL },
	{ F_BRSTACKSYM, print_as_in_line, F_BRSTACKSYM, FIELD_TEXT, NULL },
	{ F_BRSTACKOFF, print_as_in_line, F_BRSTACKOFF, FIELD_TEXT, NULL },
	{ F_BPF_OUTPUT, print_as_in_line, F_BPF_OUTPUT, FIELD_TEXT, NULL },
	{ F_PHYS_ADDR, print_data_address, COL_PHYS_ADDR, FIELD_ADDRESS, NULL },
	{ F_DATA_PAGE_SIZE, print_unless_zero, COL_DATA_PAGE_SIZE, FIELD_NUMBER, NULL },
	{ F_CODE_PAGE_SIZE, print_unless_zero, COL_CODE_PAGE_SIZE, FIELD_NUMBER, NULL },
};

static const char *name_of(const struct cell *cell)
{
	return cell->name ?: script_field__name(cell->field);
}

void script__plan_export(struct script *script)
{
	const struct script_fields *fields = &script->options->fields;

	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		if (script->all_fields & cells[i].field &&
		    (!i || cells[i - 1].field != cells[i].field))
			script->first_cells |= BIT(i);
	for (size_t i = 0; i < fields->nr_extras; i++) {
		script->extra_forms[i] = export_form__of(fields->extras[i]);
		if (export__leads_rows(fields->extras[i]))
			script->all_fields &= ~BIT(FIRST_EXTRA_BIT + i);
	}
}

void script__export_heading(const struct script *script, struct text *out)
{
	struct export_row row = { .format = script->options->format, .out = out };

	if (row.format != EXPORT_CSV)
		return;
	export_row__heading(&row, "version");
	export_row__heading(&row, "host");
	export_row__heading(&row, "build_id");
	for (const struct cell *cell = cells; cell < cells + ARRAY_SIZE(cells); cell++)
		if (script->all_fields & cell->field)
			export_row__heading(&row, name_of(cell));
	for (u64 left = script->all_fields >> FIRST_EXTRA_BIT; left; left &= left - 1)
		export_row__heading(&row, script->extras[__builtin_ctzl(left)].field->name);
	if (script->has_call_chains)
		export_row__heading(&row, "callchain");
	export_row__end(&row);
}

static void export_extras(const struct line *line, struct export_row *row)
{
	const struct script *script = line->worker->script;

	for (u64 left = script->all_fields >> FIRST_EXTRA_BIT; left; left &= left - 1) {
		size_t extra = __builtin_ctzl(left);
		struct export_form form = script->extra_forms[extra];

		export_row__begin_cell(row, script->extras[extra].field->name);
		if (line->format->fields & BIT(FIRST_EXTRA_BIT + extra))
			line__extra(line, extra);
		form.tidy(line->out, row->value_start);
		export_row__end_cell(row, form.kind);
	}
}

/* The first cells of a row depend only on the binary of its instruction. */
static void export_origin(const struct line *line, struct export_row *row)
{
	const struct mapping *mapping = line__code(line).mapping;
	const struct dso *dso = mapping ? mapping->dso : NULL;
	struct text_key key = { { 0, (u64)dso } };
	size_t start = line->out->length;

	if (text_cache__append(&line->worker->cells, key, line->out)) {
		row->nr_cells++;
		return;
	}
	export_row__string(row, "version", EXPORT_VERSION, FIELD_NUMBER);
	export_row__string(row, "host", line->worker->script->recording->env->hostname, FIELD_TEXT);
	export_row__begin_cell(row, "build_id");
	dso__print_build_id(dso, line->out);
	export_row__end_cell(row, FIELD_TEXT);
	text_cache__keep(&line->worker->cells, key, line->out, start);
}

/* Whether all the cells of a field follow from one number, and can be kept by it. */
static bool find_key(const struct line *line, fields_t field, struct text_key *key)
{
	const struct mapping *mapping = line__code(line).mapping;

	key->word[0] = field;
	if (field == F_COMM)
		key->word[1] = (u64)batch__task(line->batch, line->row)->comm;
	else if (field == F_EVENT)
		key->word[1] = (u64)line->format;
	else if (field == F_DATA_SRC)
		key->word[1] = line__value(line, COL_DATA_SRC);
	else if (field == F_SYM)
		key->word[1] = (u64)line__code(line).symbol;
	else if (field == F_DSO)
		key->word[1] = mapping ? (u64)mapping->dso : 0;
	else
		return false;
	return line->format->fields & field;
}

static void export_field(const struct line *line, const struct cell *cell, struct export_row *row)
{
	size_t start = line->out->length;
	fields_t field = cell->field;
	struct text_key key;
	bool is_kept = find_key(line, field, &key);

	if (is_kept && text_cache__append(&line->worker->cells, key, line->out))
		return;
	for (; cell < cells + ARRAY_SIZE(cells) && cell->field == field; cell++) {
		export_row__begin_cell(row, row->format == EXPORT_CSV ? NULL : name_of(cell));
		if (line->format->fields & field)
			cell->print(line, cell->detail);
		if (cell->kind == FIELD_TEXT)
			export_row__end_cell(row, FIELD_TEXT);
		else
			export_row__end_digits(row, cell->kind);
	}
	if (is_kept)
		text_cache__keep(&line->worker->cells, key, line->out, start);
}

static void export_line(const struct line *line, struct export_row *row)
{
	const struct script *script = line->worker->script;

	export_origin(line, row);
	for (u64 left = script->first_cells; left; left &= left - 1)
		export_field(line, &cells[__builtin_ctzl(left)], row);
	export_extras(line, row);
	if (script->has_call_chains) {
		export_row__begin_cell(row, "callchain");
		print_call_chain(line);
		export_row__end_cell(row, FIELD_TEXT);
	}
	export_row__end(row);
}

void line__export(struct line *line)
{
	const struct script *script = line->worker->script;
	struct export_row row = { .format = script->options->format, .out = line->out };

	for (u64 events = line__value(line, COL_EVENTS); !event_set__is_empty(events);) {
		line->format = &script->formats[event_set__pop(&events)];
		if (line->format->fields)
			export_line(line, &row);
	}
}
