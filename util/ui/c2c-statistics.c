// SPDX-License-Identifier: GPL-2.0
#include "util/ui/c2c.h"

#define LABEL_WIDTH 34
#define VALUE_WIDTH 10

struct statistic {
	const char *label;
	counters_t counters;
	counters_t out_of; /* for a percentage */
};

static const struct statistic of_recording[] = {
	{ "Total records", BIT(C2C_RECORDS), 0 },
	{ "Locked Load/Store Operations", BIT(C2C_LOCKED), 0 },
	{ "Load Operations", BIT(C2C_LOADS), 0 },
	{ "Loads - uncacheable", BIT(C2C_LOAD_UNCACHED), 0 },
	{ "Loads - IO", BIT(C2C_LOAD_IO), 0 },
	{ "Loads - Miss", BIT(C2C_LOAD_MISSES), 0 },
	{ "Loads - no mapping", BIT(C2C_LOAD_NO_ADDRESS), 0 },
	{ "Load Fill Buffer Hit", BIT(C2C_FILL_BUFFER), 0 },
	{ "Load L1D hit", BIT(C2C_L1), 0 },
	{ "Load L2D hit", BIT(C2C_L2), 0 },
	{ "Load LLC hit", C2C_LLC_HITS, 0 },
	{ "Load Local HITM", BIT(C2C_LOCAL_HITM), 0 },
	{ "Load Remote HITM", BIT(C2C_REMOTE_HITM), 0 },
	{ "Load Remote HIT", BIT(C2C_REMOTE_CACHE), 0 },
	{ "Load Local DRAM", BIT(C2C_LOCAL_DRAM), 0 },
	{ "Load Remote DRAM", BIT(C2C_REMOTE_DRAM), 0 },
	{ "Load MESI State Exclusive", BIT(C2C_DRAM_EXCLUSIVE), 0 },
	{ "Load MESI State Shared", BIT(C2C_DRAM_SHARED), 0 },
	{ "Load LLC Misses", C2C_LLC_MISSES, 0 },
	{ "Load access blocked by data", BIT(C2C_BLOCKED_BY_DATA), 0 },
	{ "Load access blocked by address", BIT(C2C_BLOCKED_BY_ADDRESS), 0 },
	{ "Load HIT Local Peer", BIT(C2C_LOCAL_PEER), 0 },
	{ "Load HIT Remote Peer", BIT(C2C_REMOTE_PEER), 0 },
	{ "LLC Misses to Local DRAM", BIT(C2C_LOCAL_DRAM), C2C_LLC_MISSES },
	{ "LLC Misses to Remote DRAM", BIT(C2C_REMOTE_DRAM), C2C_LLC_MISSES },
	{ "LLC Misses to Remote cache (HIT)", BIT(C2C_REMOTE_CACHE), C2C_LLC_MISSES },
	{ "LLC Misses to Remote cache (HITM)", BIT(C2C_REMOTE_HITM), C2C_LLC_MISSES },
	{ "Store Operations", BIT(C2C_STORES), 0 },
	{ "Store - uncacheable", BIT(C2C_STORE_UNCACHED), 0 },
	{ "Store - no mapping", BIT(C2C_STORE_NO_ADDRESS), 0 },
	{ "Store L1D Hit", BIT(C2C_STORE_HITS), 0 },
	{ "Store L1D Miss", BIT(C2C_STORE_MISSES), 0 },
	{ "Store No available memory level", BIT(C2C_STORE_UNKNOWN), 0 },
	{ "No Page Map Rejects", BIT(C2C_UNMAPPED), 0 },
	{ "Unable to parse data source", BIT(C2C_NO_OPERATION), 0 },
	{ 0 },
};

static const struct statistic of_shared_lines[] = {
	{ "Load HITs on shared lines", BIT(C2C_LOADS), 0 },
	{ "Fill Buffer Hits on shared lines", BIT(C2C_FILL_BUFFER), 0 },
	{ "L1D hits on shared lines", BIT(C2C_L1), 0 },
	{ "L2D hits on shared lines", BIT(C2C_L2), 0 },
	{ "LLC hits on shared lines", C2C_LLC_HITS, 0 },
	{ "Load hits on peer cache or nodes", C2C_PEERS, 0 },
	{ "Locked Access on shared lines", BIT(C2C_LOCKED), 0 },
	{ "Blocked Access on shared lines", BIT(C2C_BLOCKED_BY_DATA) | BIT(C2C_BLOCKED_BY_ADDRESS),
	  0 },
	{ "Store HITs on shared lines", BIT(C2C_STORES), 0 },
	{ "Store L1D hits on shared lines", BIT(C2C_STORE_HITS), 0 },
	{ "Store No available memory level", BIT(C2C_STORE_UNKNOWN), 0 },
	{ "Total Merged records", C2C_HITMS | BIT(C2C_STORES), 0 },
	{ 0 },
};

const char *const c2c_display_names[NR_C2C_DISPLAYS] = {
	[C2C_DISPLAY_TOTAL] = "tot",
	[C2C_DISPLAY_LOCAL] = "lcl",
	[C2C_DISPLAY_REMOTE] = "rmt",
	[C2C_DISPLAY_PEER] = "peer",
};

const char *const c2c_key_names[NR_C2C_KEYS] = {
	[C2C_KEY_PID] = "pid",
	[C2C_KEY_TID] = "tid",
	[C2C_KEY_IP] = "iaddr",
	[C2C_KEY_DSO] = "dso",
};

void c2c__print_title(struct text *out, const char *title)
{
	static const char rule[] = "=================================================";

	text__printf(out, "%s\n%-*s\n%s\n", rule, (int)strlen(rule), title, rule);
}

static void print_label(struct text *out, const char *label)
{
	text__printf(out, "  %-*s: ", LABEL_WIDTH, label);
}

static void print_statistics(struct text *out, const struct statistic *statistic,
			     const struct c2c_totals *totals)
{
	for (; statistic->label; statistic++) {
		u64 count = c2c_totals__sum(totals, statistic->counters);
		u64 whole = c2c_totals__sum(totals, statistic->out_of);

		print_label(out, statistic->label);
		if (statistic->out_of)
			text__printf(out, "%*.1f%%\n", VALUE_WIDTH,
				     whole ? (double)count / whole * 100 : 0);
		else
			text__printf(out, "%*lu\n", VALUE_WIDTH, count);
	}
	text__char(out, '\n');
}

static void print_details(struct text *out, const struct c2c_options *options,
			  const struct event_list *events)
{
	static const char *const rankings[NR_C2C_DISPLAYS] = {
		[C2C_DISPLAY_TOTAL] = "Total HITMs",
		[C2C_DISPLAY_LOCAL] = "Local HITMs",
		[C2C_DISPLAY_REMOTE] = "Remote HITMs",
		[C2C_DISPLAY_PEER] = "Peer Snoop",
	};

	vec__each(event, &events->all) {
		print_label(out, event == events->all.at ? "Events" : "");
		text__name(out, (*event)->name, 0);
		text__char(out, '\n');
	}
	print_label(out, "Cachelines sort on");
	text__printf(out, "%s\n", rankings[options->display]);
	print_label(out, "Cacheline data grouping");
	text__string(out, "offset");
	for (size_t i = 0; i < options->nr_keys; i++)
		text__printf(out, ",%s", c2c_key_names[options->keys[i]]);
	text__char(out, '\n');
}

void c2c__print_statistics(struct text *out, const struct c2c_tables *tables,
			   const struct c2c_view *view, const struct event_list *events)
{
	c2c__print_title(out, "            Trace Event Information");
	print_statistics(out, of_recording, &tables->totals);
	c2c__print_title(out, "    Global Shared Cache Line Event Information");
	print_label(out, "Total Shared Cache Lines");
	text__printf(out, "%*lu\n", VALUE_WIDTH, tables->nr_shared_lines);
	print_statistics(out, of_shared_lines, &tables->on_shared_lines);
	c2c__print_title(out, "                 c2c details");
	print_details(out, &view->tables, events);
}
