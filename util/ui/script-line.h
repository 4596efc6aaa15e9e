/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of `script` share. */
#pragma once

#include "util/base/digits.h"
#include "util/data/tracepoint-text.h"
#include "util/pipeline/ordered.h"
#include "util/sample/batch-parts.h"
#include "util/ui/export-field.h"
#include "util/ui/script.h"
#include "util/ui/text-cache.h"

/* How the lines of one event look. */
struct line_format {
	const struct event *event;
	fields_t fields;
	bool has_call_chain; /* and shows it */
	bool is_branch_trace;
	bool addr_has_symbol;
	bool is_timer;
	bool tells_of_branches;
	struct text name; /* padded to the longest, with its colon */
};

struct script {
	const struct script_options *options;
	struct session *session;
	struct recording *recording;
	struct line_format *formats; /* by event */
	fields_t all_fields;
	bool has_call_chains;
	struct field_use extras[MAX_EXTRAS];
	u64 first_cells; /* of an export: a BIT() for the first cell of each field */
	struct export_form extra_forms[MAX_EXTRAS];
	struct script_worker **workers;
};

struct script_worker {
	const struct script *script;
	struct resolver *resolver;
	struct text_cache tasks;
	struct text_cache data_srcs;
	struct text_cache names;
	struct text_cache places;
	struct text_cache cells; /* of an export, quoted */
	struct text symbols;	 /* the names for the batch's rows, one after another */
	size_t symbol_starts[BATCH_CAPACITY + 1];
	struct tracepoint_printer *tracepoints; /* NULL if no line shows one */
	struct field_values *extra_values;	/* of the batch */
};

/* The line being printed. */
struct line {
	struct script_worker *worker;
	struct text *out;
	const struct line_format *format;
	const struct batch *batch;
	size_t row;
	u64 time_origin; /* for --reltime and --deltatime */
};

static inline u64 line__value(const struct line *line, enum column column)
{
	return line->batch->column[column][line->row];
}

static inline struct location line__code(const struct line *line)
{
	return (struct location){ batch__mapping(line->batch, COL_CODE_MAP, line->row),
				  batch__symbol(line->batch, COL_CODE_SYMBOL, line->row) };
}

/* For an address of code that no column holds. */
static inline struct location line__locate(const struct line *line, u8 cpumode, u64 address)
{
	return resolver__code(line->worker->resolver, batch__task(line->batch, line->row),
			      line__value(line, COL_STEP), cpumode, address);
}

/* NULL if the sample lacks the part, as one made from a trace does. */
static inline const u8 *line__part(const struct line *line, enum sample_part part)
{
	return batch__part(line->batch, line->row, line->format->event, part);
}

static inline struct call_chain line__chain(const struct line *line)
{
	return timeline__call_chain(line->worker->script->recording->timeline,
				    line__part(line, SAMPLE_CALLCHAIN));
}

/* script-line.c */

/* What every line begins with, for a sample or another record. */
struct line_start {
	const struct task *task;
	step_t step;
	struct sample_id id;
	const struct record *record; /* only for the field misc; may be NULL */
};

void line__start(const struct line *line, const struct line_start *start);
/* The fields of the line's format, without the line's end. Returns where the event's name is. */
size_t line__fields(const struct line *line);
/* A field of the field table, neither padded nor escaped. */
void line__extra(const struct line *line, size_t extra);
/* One line for each of the sample's events. */
void line__sample(struct line *line);

/* script-place.c */

void line__symbol(const struct line *line, struct location location, u64 address, bool with_offset);
/* " (binary)", if the fields ask for it. */
void line__binary(const struct line *line, struct location location, u64 address);
/* For line__ip(). In a loop of its own, the cache misses of one name overlap those of the next. */
void script_worker__fetch_symbols(struct script_worker *worker, const struct batch *batch);
void line__ip(const struct line *line);
void line__addr(const struct line *line);
void line__call_chain(const struct line *line);

/* script-branch.c */

void line__flags(const struct line *line);
void line__branch_stack(const struct line *line);

/* script-payload.c */

void line__registers(const struct line *line, enum sample_part part, u64 mask);
void line__bpf_output(const struct line *line);
void line__trace(const struct line *line);

/* script-export.c */

void script__plan_export(struct script *script);
void script__export_heading(const struct script *script, struct text *out);
/* One row for each of the sample's events. */
void line__export(struct line *line);
