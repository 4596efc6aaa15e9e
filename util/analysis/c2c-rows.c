// SPDX-License-Identifier: GPL-2.0
/*
 * A row's sets (CPUs, physical lines) are not kept in the row, where they would have to grow.
 * Each is one table of (row, member) pairs for the whole partition, sorted and sliced at the end.
 */
#include "util/analysis/c2c-rows.h"

#include <math.h>

#include "util/base/sort.h"

#define ROW_KEY_WORDS 4

struct row_sums {
	u64 key[ROW_KEY_WORDS];
	u64 first_time;
	u64 latency[NR_C2C_LATENCIES];
	u32 nr_latencies[NR_C2C_LATENCIES];
	struct c2c_row row;
};

struct row_cpu {
	u64 row_and_cpu;
	struct c2c_cpu use;
};

struct row_physical {
	u64 row;
	u64 physical;
};

struct physical_line {
	const struct c2c_home *home;
	u64 physical;
};

void c2c_rows__start(struct c2c_rows *rows, const struct c2c_options *options, u32 line_size)
{
	*rows = (struct c2c_rows){
		.options = options,
		.line_size = line_size,
		.rows = TABLE_OF(struct row_sums, ROW_KEY_WORDS),
		.cpus = TABLE_OF(struct row_cpu, 1),
		.physical_lines = TABLE_OF(struct row_physical, 2),
	};
	for (size_t i = 0; i < options->nr_keys; i++)
		rows->grouped_by[options->keys[i]] = true;
}

static const char *code_name(const struct access_context *context)
{
	return context->code ? context->code->dso->name : NULL;
}

/* Binaries in different folders that have one name share a row. */
static u64 hash_name(const char *name)
{
	u64 hash = 0;

	while (name && *name)
		hash = hash_word(hash, *name++);
	return hash;
}

static struct row_sums *c2c_rows__get(struct c2c_rows *rows, u32 line, const struct access *access)
{
	const struct access_context *context = access->context;
	const bool *by = rows->grouped_by;
	u32 pid = by[C2C_KEY_PID] ? context->task->thread->pid : 0;
	u32 tid = by[C2C_KEY_TID] ? context->task->thread->tid : 0;
	const u64 key[ROW_KEY_WORDS] = {
		(u64)line << 32 | access__offset(access, rows->line_size),
		by[C2C_KEY_IP] ? access->ip : 0,
		(u64)pid << 32 | tid,
		by[C2C_KEY_DSO] ? hash_name(code_name(context)) : 0,
	};

	return table__get_inline(&rows->rows, key, ROW_KEY_WORDS);
}

/* Returns NR_C2C_LATENCIES for an access that no column averages. */
static enum c2c_latency latency_column(counters_t counters, enum c2c_display display)
{
	counters_t snoop = (counters & C2C_HITMS) ?: counters & C2C_PEERS;

	if (!snoop)
		return counters & BIT(C2C_LOADS) ? C2C_LATENCY_OTHER_LOAD : NR_C2C_LATENCIES;
	if (!(snoop & (display == C2C_DISPLAY_PEER ? C2C_PEERS : C2C_HITMS)))
		return NR_C2C_LATENCIES;
	return snoop & (BIT(C2C_REMOTE_HITM) | BIT(C2C_REMOTE_PEER)) ? C2C_LATENCY_REMOTE_SNOOP
								     : C2C_LATENCY_LOCAL_SNOOP;
}

static int compare_names(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : !a - !b;
}

static int origin__compare_by(const struct c2c_origin *a, const struct c2c_origin *b,
			      enum c2c_key key)
{
	const struct thread *first = a->context->task->thread, *second = b->context->task->thread;

	switch (key) {
	case C2C_KEY_PID:
		return compare_u64((u32)second->pid, (u32)first->pid);
	case C2C_KEY_TID:
		return compare_u64((u32)first->tid, (u32)second->tid);
	case C2C_KEY_IP:
		return compare_u64(a->ip ^ BIT(63), b->ip ^ BIT(63));
	default:
		return compare_names(code_name(a->context), code_name(b->context));
	}
}

static int origin__compare(const struct c2c_origin *a, const struct c2c_origin *b)
{
	int order = 0;

	for (enum c2c_key key = 0; key < NR_C2C_KEYS && !order; key++)
		order = origin__compare_by(a, b, key);
	return order ?: compare_u64(a->context->task->since, b->context->task->since)
		     ?: compare_u64(a->context->code ? a->context->code->since : 0,
				    b->context->code ? b->context->code->since : 0)
		     ?: compare_u64(a->context->cpumode, b->context->cpumode);
}

static void row_sums__add(struct row_sums *sums, const struct access *access,
			  enum c2c_display display)
{
	enum c2c_latency column = latency_column(access->counters, display);
	struct c2c_origin origin = { access->context, access->ip };

	if (!sums->row.origin.context || access->time < sums->first_time ||
	    (access->time == sums->first_time && origin__compare(&origin, &sums->row.origin) < 0)) {
		sums->row.origin = origin;
		sums->first_time = access->time;
	}
	c2c_tally__add(&sums->row.tally, access->counters);
	if (column < NR_C2C_LATENCIES) {
		sums->latency[column] += access->latency;
		sums->nr_latencies[column]++;
	}
}

void c2c_rows__add(struct c2c_rows *rows, u32 line, const struct access *access)
{
	struct row_sums *sums = c2c_rows__get(rows, line, access);
	u64 row = sums - (struct row_sums *)rows->rows.entries;

	sums->row.offset = access__offset(access, rows->line_size);
	row_sums__add(sums, access, rows->options->display);
	if (access->cpu >= 0) {
		struct row_cpu *cpu =
			table__get_inline(&rows->cpus, &(u64){ row << 32 | (u32)access->cpu }, 1);

		cpu->use.cpu = access->cpu;
		cpu->use.snoops +=
			!!(access->counters & c2c_display__counters(rows->options->display));
		cpu->use.stores += !!(access->counters & BIT(C2C_STORES));
	}
	if (access->physical)
		table__get_inline(&rows->physical_lines, (u64[]){ row, access->physical }, 2);
}

static struct row_sums *c2c_rows__at(const struct c2c_rows *rows, size_t index)
{
	return table__at(&rows->rows, index);
}

static struct c2c_line *c2c_rows__line_of(const struct c2c_rows *rows, const struct row_sums *sums)
{
	return rows->lines.at[sums->key[0] >> 32];
}

static bool c2c_rows__shows(const struct c2c_rows *rows, const struct row_sums *sums)
{
	return c2c_tally__sum(&sums->row.tally,
			      c2c_display__counters(rows->options->display) | BIT(C2C_STORES));
}

static void c2c_rows__attach_cpus(struct c2c_rows *rows, struct arena *arena)
{
	VEC(struct keyed) order = { 0 };
	struct c2c_cpu *next;

	for (u32 i = 0; i < rows->cpus.count; i++) {
		const struct row_cpu *cpu = table__at(&rows->cpus, i);

		if (c2c_rows__shows(rows, c2c_rows__at(rows, cpu->row_and_cpu >> 32)))
			vec__push(&order, (struct keyed){ cpu->row_and_cpu, i });
	}
	sort_keyed(order.at, order.count);
	next = arena__alloc(arena, order.count * sizeof(*next));
	vec__each(item, &order) {
		struct c2c_row *row = &c2c_rows__at(rows, item->key >> 32)->row;

		if (!row->nr_cpus++)
			row->cpus = next;
		*next++ = ((struct row_cpu *)table__at(&rows->cpus, item->value))->use;
	}
	vec__free(&order);
}

/* Lists of nodes are short and seldom grow, so each addition makes a new one. */
static void home__add(struct c2c_home *home, s32 node, struct arena *arena)
{
	u32 place = 0, *nodes;

	home->nr_physical_lines++;
	while (place < home->nr_nodes && (s32)home->nodes[place] < node)
		place++;
	if (node < 0 || (place < home->nr_nodes && (s32)home->nodes[place] == node))
		return;
	nodes = arena__alloc(arena, (home->nr_nodes + 1) * sizeof(*nodes));
	for (u32 i = 0; i < home->nr_nodes; i++)
		nodes[i + (i >= place)] = home->nodes[i];
	nodes[place] = node;
	home->nodes = nodes;
	home->nr_nodes++;
}

static void c2c_rows__find_homes(struct c2c_rows *rows, const struct env *env, struct arena *arena)
{
	struct table seen = TABLE_OF(struct physical_line, 2);

	for (u32 i = 0; i < rows->physical_lines.count; i++) {
		const struct row_physical *pair = table__at(&rows->physical_lines, i);
		struct row_sums *sums = c2c_rows__at(rows, pair->row);
		struct c2c_home *of_line = &c2c_rows__line_of(rows, sums)->home;
		s32 node = env__memory_node(env, pair->physical << PHYSICAL_SHIFT);
		u32 nr_seen = seen.count;

		if (c2c_rows__shows(rows, sums))
			home__add(&sums->row.home, node, arena);
		table__get(&seen, &(struct physical_line){ of_line, pair->physical });
		if (seen.count > nr_seen)
			home__add(of_line, node, arena);
	}
	table__free(&seen);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct c2c_options *options = context;
	const struct c2c_row *a = left, *b = right;
	counters_t shown = c2c_display__counters(options->display);
	counters_t then = options->display == C2C_DISPLAY_PEER ? 0 : C2C_HITMS;
	int order = compare_u64(a->offset, b->offset)
			    ?: compare_u64(c2c_tally__sum(&b->tally, shown),
					   c2c_tally__sum(&a->tally, shown))
			    ?: compare_u64(c2c_tally__sum(&b->tally, then),
					   c2c_tally__sum(&a->tally, then));

	for (size_t i = 0; i < options->nr_keys && !order; i++)
		order = origin__compare_by(&a->origin, &b->origin, options->keys[i]);
	return order ?: origin__compare(&a->origin, &b->origin);
}

static void row_sums__take_means(struct row_sums *sums)
{
	for (size_t i = 0; i < NR_C2C_LATENCIES; i++)
		if (sums->nr_latencies[i])
			sums->row.mean_latency[i] =
				lrint((double)sums->latency[i] / sums->nr_latencies[i]);
}

static void c2c_rows__hand_out(struct c2c_rows *rows, struct arena *arena)
{
	for (u32 i = 0; i < rows->rows.count; i++) {
		struct row_sums *sums = c2c_rows__at(rows, i);
		struct c2c_line *line = c2c_rows__line_of(rows, sums);

		*(c2c_rows__shows(rows, sums) ? &line->nr_rows : &line->nr_quiet_rows) += 1;
	}
	vec__each(each, &rows->lines) {
		struct c2c_line *line = *each;

		line->rows = arena__alloc(arena, line->nr_rows * sizeof(*line->rows));
		line->quiet_rows =
			arena__alloc(arena, line->nr_quiet_rows * sizeof(*line->quiet_rows));
		line->nr_rows = line->nr_quiet_rows = 0;
	}
	for (u32 i = 0; i < rows->rows.count; i++) {
		struct row_sums *sums = c2c_rows__at(rows, i);
		struct c2c_line *line = c2c_rows__line_of(rows, sums);

		if (c2c_rows__shows(rows, sums)) {
			row_sums__take_means(sums);
			line->rows[line->nr_rows++] = sums->row;
		} else {
			line->quiet_rows[line->nr_quiet_rows++] = sums->row.origin;
		}
	}
}

void c2c_rows__finish(struct c2c_rows *rows, const struct env *env, struct arena *arena)
{
	c2c_rows__attach_cpus(rows, arena);
	c2c_rows__find_homes(rows, env, arena);
	c2c_rows__hand_out(rows, arena);
	vec__each(line, &rows->lines)
		qsort_r((*line)->rows, (*line)->nr_rows, sizeof(struct c2c_row), compare_rows,
			(void *)rows->options);
	vec__free(&rows->lines);
	table__free(&rows->rows);
	table__free(&rows->cpus);
	table__free(&rows->physical_lines);
}
