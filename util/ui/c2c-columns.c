// SPDX-License-Identifier: GPL-2.0
#include "util/ui/c2c-columns.h"

#define GAP "  "
#define COUNT_WIDTH 7
#define WIDE_COUNT_WIDTH 8
#define ADDRESS_WIDTH 18
#define NODE_WIDTH 4
#define PHYSICAL_WIDTH 6
#define ABSENT_NODE_WIDTH 21

/* Lists of numbers such as "0-3,8". Starts as { 0 }. */
struct range_writer {
	bool open;
	u32 first;
	u32 last;
};

static void range_writer__finish(const struct range_writer *writer, struct text *out)
{
	if (writer->last > writer->first) {
		text__char(out, '-');
		text__unsigned(out, writer->last, 0);
	}
}

static void range_writer__add(struct range_writer *writer, u32 number, struct text *out)
{
	if (writer->open && number == writer->last + 1) {
		writer->last = number;
		return;
	}
	if (writer->open) {
		range_writer__finish(writer, out);
		text__char(out, ',');
	}
	text__unsigned(out, number, 0);
	*writer = (struct range_writer){ true, number, number };
}

static void print_hex(u64 value, struct text *out)
{
	text__string(out, "0x");
	text__hex(out, value, 0);
}

static const struct c2c_tally *entry__tally(const struct c2c_entry *entry)
{
	return entry->row ? &entry->row->tally : &entry->line->tally;
}

static const struct c2c_home *entry__home(const struct c2c_entry *entry)
{
	return entry->row ? &entry->row->home : &entry->line->home;
}

static void index_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		       struct text *out)
{
	if (!entry->row)
		text__unsigned(out, entry->index, 0);
}

static void place_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		       struct text *out)
{
	print_hex(entry->row ? entry->row->offset : entry->line->address, out);
}

static void print_home_nodes(const struct c2c_home *home, struct text *out)
{
	struct range_writer writer = { 0 };

	if (!home->nr_nodes)
		text__string(out, "N/A");
	for (u32 i = 0; i < home->nr_nodes; i++)
		range_writer__add(&writer, home->nodes[i], out);
	range_writer__finish(&writer, out);
}

static void home_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		      struct text *out)
{
	print_home_nodes(entry__home(entry), out);
}

static void physical_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
			  struct text *out)
{
	text__unsigned(out, entry__home(entry)->nr_physical_lines, 0);
}

static void count_cell(const struct c2c_column *column, const struct c2c_entry *entry,
		       struct text *out)
{
	text__unsigned(out, c2c_tally__sum(entry__tally(entry), column->what), 0);
}

/* A row's share of its line, or a line's of the recording. */
static void share_cell(const struct c2c_column *column, const struct c2c_entry *entry,
		       struct text *out)
{
	u64 part = c2c_tally__sum(entry__tally(entry), column->what);
	u64 whole = entry->row ? c2c_tally__sum(&entry->line->tally, column->what)
			       : entry->nr_displayed;
	u64 hundredths;

	if (!part) {
		text__string(out, "0.00%");
	} else if (2 * (part * 10000 % whole) == whole) {
		/* Halfway, where the digit depends on how perf's arithmetic rounds. */
		text__printf(out, "%.2f%%",
			     entry->row ? 100.0 * part / whole : 100 * ((double)part / whole));
	} else {
		hundredths = (part * 10000 + whole / 2) / whole;
		text__unsigned(out, hundredths / 100, 0);
		text__char(out, '.');
		text__unsigned_zeros(out, hundredths % 100, 2);
		text__char(out, '%');
	}
}

static void pid_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		     struct text *out)
{
	text__signed(out, entry->row->origin.context->task->thread->pid, 0);
}

static void ip_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		    struct text *out)
{
	print_hex(entry->row->origin.ip, out);
}

static void latency_cell(const struct c2c_column *column, const struct c2c_entry *entry,
			 struct text *out)
{
	if (entry->timer_sampled)
		text__string(out, "N/A");
	else
		text__unsigned(out, entry->row->mean_latency[column->what], 0);
}

static void cpus_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		      struct text *out)
{
	text__unsigned(out, entry->row->nr_cpus, 0);
}

static void label_cell(const struct c2c_column *column, const struct c2c_entry *entry,
		       struct text *out)
{
	const struct c2c_label *label = &entry->labels[column->what];
	long width = entry->label_widths[column->what];
	long length = label->may_cut && label->length > width ? width : label->length;

	text__append(out, label->text, length);
	text__repeat(out, ' ', width - length);
}

static void print_node_share(u64 part, u64 whole, struct text *out)
{
	if (whole)
		text__printf(out, " %5.1f%%", 100.0 * part / whole);
	else
		text__string(out, "    n/a");
}

static void print_node_detail(const struct c2c_entry *entry, s32 node, struct text *out)
{
	const struct c2c_row *row = entry->row;
	counters_t displayed = c2c_display__counters(entry->view->tables.display);
	bool list = entry->view->node_detail == C2C_NODE_CPUS;
	u64 nr_cpus = 0, snoops = 0, stores = 0;
	struct range_writer writer = { 0 };

	text__char(out, '{');
	for (const struct c2c_cpu *use = row->cpus; use < row->cpus + row->nr_cpus; use++) {
		if (env__cpu(entry->env, use->cpu).node != node)
			continue;
		if (list)
			range_writer__add(&writer, use->cpu, out);
		nr_cpus++;
		snoops += use->snoops;
		stores += use->stores;
	}
	range_writer__finish(&writer, out);
	if (!list) {
		text__unsigned(out, nr_cpus, 2);
		print_node_share(snoops, c2c_tally__sum(&row->tally, displayed), out);
		print_node_share(stores, row->tally.count[C2C_STORES], out);
	}
	text__char(out, '}');
}

/* The lowest node from `least` up that has one of the row's CPUs, or the number of nodes. */
static s32 next_node(const struct c2c_entry *entry, s32 least)
{
	s32 lowest = entry->env->nr_nodes;

	for (u32 i = 0; i < entry->row->nr_cpus && lowest > least; i++) {
		s32 node = env__cpu(entry->env, entry->row->cpus[i].cpu).node;

		if (node >= least && node < lowest)
			lowest = node;
	}
	return lowest;
}

static void nodes_cell(UNUSED const struct c2c_column *column, const struct c2c_entry *entry,
		       struct text *out)
{
	enum c2c_node_detail detail = entry->view->node_detail;

	for (s32 least = 0, node;; least = node + 1) {
		node = next_node(entry, least);
		if (detail == C2C_NODE_SHARES)
			text__repeat(out, ' ', (node - least) * ABSENT_NODE_WIDTH);
		if (node >= (s32)entry->env->nr_nodes)
			return;
		text__repeat(out, ' ', least > 0);
		text__unsigned(out, node, 2);
		if (detail != C2C_NODE_NUMBER)
			print_node_detail(entry, node, out);
	}
}

static void add(c2c_columns_t *columns, const char *above, const char *header, int width,
		c2c_cell_fn *print, u32 what)
{
	vec__push(columns, (struct c2c_column){ above, header, width, print, what, false });
}

static void add_count(c2c_columns_t *columns, const char *above, const char *header,
		      counters_t counters)
{
	add(columns, above, header, COUNT_WIDTH, count_cell, counters);
}

static void add_place(c2c_columns_t *columns, const char *above, const char *header, int node_width)
{
	add(columns, above, header, ADDRESS_WIDTH, place_cell, 0);
	vec__last(columns).dashed = true;
	add(columns, NULL, "Node", node_width, home_cell, 0);
	add(columns, NULL, "PA cnt", PHYSICAL_WIDTH, physical_cell, 0);
}

static void add_line_snoops(c2c_columns_t *columns, enum c2c_display display)
{
	static const char *const above[NR_C2C_DISPLAYS] = { "Tot", "Lcl", "Rmt", "Peer" };
	bool peer = display == C2C_DISPLAY_PEER;

	add(columns, above[display], peer ? "Snoop" : "Hitm", COUNT_WIDTH, share_cell,
	    c2c_display__counters(display));
	if (peer) {
		add_count(columns, "------- Load Peer -------", "Total", C2C_PEERS);
		add_count(columns, NULL, "Local", BIT(C2C_LOCAL_PEER));
		add_count(columns, NULL, "Remote", BIT(C2C_REMOTE_PEER));
	} else {
		add_count(columns, "------- Load Hitm -------", "Total", C2C_HITMS);
		add_count(columns, NULL, "LclHitm", BIT(C2C_LOCAL_HITM));
		add_count(columns, NULL, "RmtHitm", BIT(C2C_REMOTE_HITM));
	}
}

static void add_line_columns(c2c_columns_t *columns, const struct c2c_view *view)
{
	add(columns, "", "Index", 5, index_cell, 0);
	add_place(columns, view->double_lines ? "Double-Cacheline" : "Cacheline", "Address",
		  NODE_WIDTH);
	add_line_snoops(columns, view->tables.display);
	add_count(columns, "Total", "records", C2C_PLACED_RECORDS);
	add_count(columns, "Total", "Loads", C2C_PLACED_LOADS);
	add_count(columns, "Total", "Stores", BIT(C2C_STORES));
	add_count(columns, "--------- Stores --------", "L1Hit", BIT(C2C_STORE_HITS));
	add_count(columns, NULL, "L1Miss", BIT(C2C_STORE_MISSES));
	add_count(columns, NULL, "N/A", BIT(C2C_STORE_UNKNOWN));
	add_count(columns, "----- Core Load Hit -----", "FB", BIT(C2C_FILL_BUFFER));
	add_count(columns, NULL, "L1", BIT(C2C_L1));
	add_count(columns, NULL, "L2", BIT(C2C_L2));
	add(columns, "- LLC Load Hit --", "LclHit", WIDE_COUNT_WIDTH, count_cell, BIT(C2C_LLC));
	add_count(columns, NULL, "LclHitm", BIT(C2C_LOCAL_HITM));
	add(columns, "- RMT Load Hit --", "RmtHit", WIDE_COUNT_WIDTH, count_cell,
	    BIT(C2C_REMOTE_CACHE));
	add_count(columns, NULL, "RmtHitm", BIT(C2C_REMOTE_HITM));
	add(columns, "--- Load Dram ----", "Lcl", WIDE_COUNT_WIDTH, count_cell,
	    BIT(C2C_LOCAL_DRAM));
	add(columns, NULL, "Rmt", WIDE_COUNT_WIDTH, count_cell, BIT(C2C_REMOTE_DRAM));
}

/* A line's counts stand above its rows' shares of them. */
static void add_pareto_counts(c2c_columns_t *columns, bool peer, c2c_cell_fn *print)
{
	add(columns, "", "Num", 5, index_cell, 0);
	add(columns, peer ? "-- Peer Snoop --" : "----- HITM -----", peer ? "Rmt" : "RmtHitm",
	    COUNT_WIDTH, print, BIT(peer ? C2C_REMOTE_PEER : C2C_REMOTE_HITM));
	add(columns, NULL, peer ? "Lcl" : "LclHitm", COUNT_WIDTH, print,
	    BIT(peer ? C2C_LOCAL_PEER : C2C_LOCAL_HITM));
	add(columns, "------- Store Refs ------", "L1 Hit", COUNT_WIDTH, print,
	    BIT(C2C_STORE_HITS));
	add(columns, NULL, "L1 Miss", COUNT_WIDTH, print, BIT(C2C_STORE_MISSES));
	add(columns, NULL, "N/A", COUNT_WIDTH, print, BIT(C2C_STORE_UNKNOWN));
}

static void add_label(struct c2c_layout *layout, const char *above, const char *header,
		      enum c2c_label_kind kind)
{
	add(&layout->of_pareto_rows, above, header, 0, label_cell, kind);
	layout->labels |= BIT(kind);
}

static int widest_home(const struct c2c_tables *tables)
{
	struct text nodes = { 0 };
	size_t widest = NODE_WIDTH;

	vec__each(line, &tables->lines) {
		/* One node fits the least width, and a row has no more of them than its line. */
		for (size_t i = 0; (*line)->home.nr_nodes > 1 && i <= (*line)->nr_rows; i++) {
			print_home_nodes(i ? &(*line)->rows[i - 1].home : &(*line)->home, &nodes);
			widest = max_u64(widest, nodes.length);
			nodes.length = 0;
		}
	}
	text__free(&nodes);
	return widest;
}

static const char *nodes_header(const struct c2c_view *view)
{
	if (view->node_detail != C2C_NODE_SHARES)
		return view->node_detail == C2C_NODE_CPUS ? "Node{cpu list}" : "Node";
	return view->tables.display == C2C_DISPLAY_PEER ? "Node{cpus %peers %stores}"
							: "Node{cpus %hitms %stores}";
}

static void add_row_columns(struct c2c_layout *layout, const struct c2c_view *view, int node_width)
{
	c2c_columns_t *columns = &layout->of_pareto_rows;
	bool peer = view->tables.display == C2C_DISPLAY_PEER;
	bool by_ip = c2c_options__have_key(&view->tables, C2C_KEY_IP);

	add_pareto_counts(columns, peer, share_cell);
	add_place(columns, "Data address", "Offset", node_width);
	if (c2c_options__have_key(&view->tables, C2C_KEY_PID))
		add(columns, "", "Pid", COUNT_WIDTH, pid_cell, 0);
	if (c2c_options__have_key(&view->tables, C2C_KEY_TID))
		add_label(layout, "", "Tid", C2C_LABEL_THREAD);
	if (by_ip)
		add(columns, "", "Code address", ADDRESS_WIDTH, ip_cell, 0);
	add(columns, "---------- cycles ----------", peer ? "rmt peer" : "rmt hitm",
	    WIDE_COUNT_WIDTH, latency_cell, C2C_LATENCY_REMOTE_SNOOP);
	add(columns, NULL, peer ? "lcl peer" : "lcl hitm", WIDE_COUNT_WIDTH, latency_cell,
	    C2C_LATENCY_LOCAL_SNOOP);
	add(columns, NULL, "load", WIDE_COUNT_WIDTH, latency_cell, C2C_LATENCY_OTHER_LOAD);
	add_count(columns, "Total", "records", C2C_PLACED_RECORDS);
	add(columns, "cpu", "cnt", WIDE_COUNT_WIDTH, cpus_cell, 0);
	if (by_ip)
		add_label(layout, "", "Symbol", C2C_LABEL_SYMBOL);
	if (by_ip || c2c_options__have_key(&view->tables, C2C_KEY_DSO))
		add_label(layout, "Shared", "Object", C2C_LABEL_DSO);
	if (by_ip && !view->no_source)
		add_label(layout, "", C2C_SOURCE_HEADER, C2C_LABEL_SOURCE);
	add(columns, "", nodes_header(view), NODE_WIDTH, nodes_cell, 0);
}

struct c2c_layout c2c_layout__new(const struct c2c_tables *tables, const struct c2c_view *view)
{
	struct c2c_layout layout = { 0 };

	add_line_columns(&layout.of_lines, view);
	add_pareto_counts(&layout.of_pareto_lines, view->tables.display == C2C_DISPLAY_PEER,
			  count_cell);
	add(&layout.of_pareto_lines, "", "", ADDRESS_WIDTH, place_cell, 0);
	add_row_columns(&layout, view, widest_home(tables));
	return layout;
}

void c2c_layout__free(struct c2c_layout *layout)
{
	vec__free(&layout->of_lines);
	vec__free(&layout->of_pareto_lines);
	vec__free(&layout->of_pareto_rows);
}

static int column__width(const struct c2c_column *column, const int *label_widths)
{
	return column->print == label_cell ? label_widths[column->what] : column->width;
}

static void print_dashed(const struct c2c_column *column, struct text *out)
{
	int width = column[0].width + column[1].width + column[2].width + 2 * strlen(GAP);
	int length = strlen(column->above), before = width / 2 - length / 2 - 1;

	text__repeat(out, '-', before);
	text__printf(out, " %s ", column->above);
	text__repeat(out, '-', width - before - length - 2);
}

void c2c_columns__print_header(const c2c_columns_t *columns, const int *label_widths,
			       struct text *out)
{
	vec__each(column, columns) {
		if (!column->above)
			continue;
		text__string(out, column == columns->at ? "# " : GAP);
		if (column->dashed)
			print_dashed(column, out);
		else
			text__name(out, column->above, column__width(column, label_widths));
	}
	vec__each(column, columns) {
		text__string(out, column == columns->at ? "\n# " : GAP);
		text__name(out, column->header, column__width(column, label_widths));
	}
	vec__each(column, columns) {
		text__string(out, column == columns->at ? "\n# " : GAP);
		text__repeat(out, '.', column__width(column, label_widths));
	}
	text__string(out, "\n#\n");
}

void c2c_columns__print(const c2c_columns_t *columns, const struct c2c_entry *entry,
			struct text *out)
{
	vec__each(column, columns) {
		size_t start = out->length + strlen(GAP);

		text__string(out, GAP);
		column->print(column, entry, out);
		if (column->print != nodes_cell)
			text__pad_from(out, start, column->width);
	}
	text__char(out, '\n');
}
