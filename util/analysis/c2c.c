// SPDX-License-Identifier: GPL-2.0
/*
 * Each partition is walked twice. The first walk counts snoops, which few samples have, and so
 * picks the lines. The second adds up only those, and makes rows only for the ones to be shown.
 */
#include "util/analysis/c2c.h"

#include "util/analysis/c2c-rows.h"

#define LEAST_SHOWN_PART 1000

struct snooped_line {
	struct line_id id;
	u64 nr_displayed;
	bool shared;
	u32 number; /* among the partition's shown lines, from 1; 0 until it has one */
};

struct partition {
	struct c2c_totals on_shared_lines;
	u64 nr_shared_lines;
	VEC(struct c2c_line *) lines;
};

struct builder {
	struct access_log *log;
	const struct c2c_options *options;
	u32 line_size;
	u64 nr_displayed; /* snoops of the displayed kind, in the whole recording */
	struct arena *arenas;
	struct partition partitions[ACCESS_LOG_PARTITIONS];
};

static struct table builder__count_snoops(const struct builder *builder, size_t partition)
{
	counters_t displayed = c2c_display__counters(builder->options->display);
	struct table lines = TABLE_OF(struct snooped_line, LINE_ID_WORDS);
	struct access_cursor cursor;

	access_cursor__start(&cursor, builder->log, partition);
	for (const struct access *access; (access = access_cursor__next(&cursor));) {
		struct snooped_line *line;

		if (!(access->counters & (C2C_HITMS | C2C_PEERS)))
			continue;
		line = line_table__get(&lines, access, builder->line_size);
		line->shared = true;
		line->nr_displayed += !!(access->counters & displayed);
	}
	return lines;
}

static bool builder__shows(const struct builder *builder, const struct snooped_line *line)
{
	if (builder->options->lines != C2C_LINES_BUSIEST)
		return builder->options->lines == C2C_LINES_ALL;
	return line->nr_displayed && line->nr_displayed * LEAST_SHOWN_PART >= builder->nr_displayed;
}

static void show_access(struct c2c_rows *rows, struct snooped_line *snooped,
			const struct access *access, struct arena *arena)
{
	struct c2c_line *line;

	if (!snooped->number) {
		vec__push(&rows->lines, arena__alloc(arena, sizeof(*line)));
		snooped->number = rows->lines.count;
	}
	line = rows->lines.at[snooped->number - 1];
	if (!line->first.context ||
	    (access->time <= line->first.time && access__compare(access, &line->first) < 0)) {
		line->first = *access;
		line->address = access->address - access__offset(access, rows->line_size);
	}
	c2c_tally__add(&line->tally, access->counters);
	c2c_rows__add(rows, snooped->number - 1, access);
}

static void build_partition(void *context, size_t index, unsigned int worker)
{
	struct builder *builder = context;
	struct partition *partition = &builder->partitions[index];
	struct table lines = builder__count_snoops(builder, index);
	bool show_all = builder->options->lines == C2C_LINES_ALL;
	struct arena *arena = &builder->arenas[worker];
	struct access_cursor cursor;
	struct c2c_rows rows;

	partition->nr_shared_lines = lines.count;
	if (!lines.count && !show_all)
		return;
	c2c_rows__start(&rows, builder->options, builder->line_size);
	access_cursor__start(&cursor, builder->log, index);
	for (const struct access *access; (access = access_cursor__next(&cursor));) {
		struct snooped_line *line =
			show_all ? line_table__get(&lines, access, builder->line_size)
				 : line_table__find(&lines, access, builder->line_size);

		if (line && line->shared)
			c2c_totals__add(&partition->on_shared_lines, access->counters, 1);
		if (line && builder__shows(builder, line))
			show_access(&rows, line, access, arena);
	}
	vec__each(line, &rows.lines)
		vec__push(&partition->lines, *line);
	c2c_rows__finish(&rows, session__recording(access_log__session(builder->log))->env, arena);
	table__free(&lines);
}

static u64 place_in_mapping(const struct c2c_line *line)
{
	const struct mapping *mapping = line->first.context->data;

	return mapping ? mapping__dso_address(mapping, line->address) : line->address;
}

/* perf's order among lines with as many snoops: by privilege, file, process and offset. */
static int compare_places(const struct c2c_line *a, const struct c2c_line *b)
{
	const struct access_context *first = a->first.context, *second = b->first.context;
	const struct mapping *x = first->data, *y = second->data;
	int order = compare_u64(first->cpumode, second->cpumode) ?: !x - !y;

	if (!order && x)
		order = compare_u64(x->major, y->major)
				?: compare_u64(x->minor, y->minor)
				?: compare_u64(x->inode, y->inode);
	if (!order && x && !x->in_kernel && !y->in_kernel && !x->inode)
		order = compare_u64(first->task->thread->pid, second->task->thread->pid);
	return order ?: compare_u64(place_in_mapping(a), place_in_mapping(b))
		     ?: access__compare(&a->first, &b->first);
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct c2c_line *a = *(struct c2c_line *const *)left;
	const struct c2c_line *b = *(struct c2c_line *const *)right;
	counters_t displayed = *(const counters_t *)context;

	return compare_u64(c2c_tally__sum(&b->tally, displayed),
			   c2c_tally__sum(&a->tally, displayed))
		       ?: compare_places(a, b);
}

static void c2c_tables__take(struct c2c_tables *tables, struct partition *partition)
{
	for (enum c2c_counter counter = 0; counter < NR_C2C_COUNTERS; counter++)
		tables->on_shared_lines.count[counter] += partition->on_shared_lines.count[counter];
	tables->nr_shared_lines += partition->nr_shared_lines;
	vec__each(line, &partition->lines)
		vec__push(&tables->lines, *line);
	vec__free(&partition->lines);
}

int c2c_tables__build(struct c2c_tables *tables, struct access_log *log,
		      const struct c2c_options *options, struct error *err)
{
	counters_t displayed = c2c_display__counters(options->display);
	struct builder *builder = must_calloc(1, sizeof(*builder));
	int status;

	*tables = (struct c2c_tables){
		.totals = access_log__summary(log).totals,
		.nr_arenas = pool__workers(session__pool(access_log__session(log))),
	};
	tables->arenas = must_calloc(tables->nr_arenas, sizeof(*tables->arenas));
	builder->log = log;
	builder->options = options;
	builder->line_size = access_log__line_size(log);
	builder->nr_displayed = c2c_totals__sum(&tables->totals, displayed);
	builder->arenas = tables->arenas;

	status = access_log__run(log, build_partition, builder, err);
	for (size_t i = 0; i < ACCESS_LOG_PARTITIONS; i++)
		c2c_tables__take(tables, &builder->partitions[i]);
	if (tables->lines.count)
		qsort_r(tables->lines.at, tables->lines.count, sizeof(*tables->lines.at),
			compare_lines, &displayed);
	free(builder);
	return status;
}

void c2c_tables__free(struct c2c_tables *tables)
{
	for (unsigned int i = 0; i < tables->nr_arenas; i++)
		arena__free(&tables->arenas[i]);
	free(tables->arenas);
	vec__free(&tables->lines);
}
