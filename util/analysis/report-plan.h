/* SPDX-License-Identifier: GPL-2.0 */
/* From the options of a report to its columns, and to what must be collected for them. */
#pragma once

#include "util/analysis/call-stacks.h"
#include "util/analysis/unnamed-objects.h"

enum choice {
	CHOICE_DEFAULT,
	CHOICE_YES,
	CHOICE_NO
};

enum graph_style {
	GRAPH_ABSOLUTE,
	GRAPH_FRACTAL,
	GRAPH_FLAT,
	GRAPH_FOLDED,
	GRAPH_NONE
};
enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT
};

struct graph_options {
	bool requested;
	enum graph_style style;
	enum graph_value value;
	enum choice caller_first;
	bool by_address;
	double min_percent;
	u64 print_limit; /* 0 for none */
};

struct report_options {
	const char *sort;
	const char *fields;
	bool mem_mode;
	enum choice branch_mode;
	enum choice group;
	bool children;
	bool inlined;
	bool hierarchy;
	bool skip_empty;
	bool show_samples;
	bool show_period;
	bool show_cpu_utilization;
	bool relative;	 /* percentages leave out what the filters hide */
	bool for_export; /* rows keep to one host, and know their binaries */
	double percent_limit;
	u64 max_stack;
	struct graph_options graph;
	struct field_options field;

	/* These are for `mem report`, and shape its sort order. */
	bool phys_addr;
	bool data_page_size;
	bool type_profile;
};

extern const struct report_options default_report_options;

enum column_kind {
	COLUMN_FIELD,
	COLUMN_PERCENT,
	COLUMN_SUM,
	COLUMN_AVERAGE,
	COLUMN_BREAKDOWN, /* a percentage for each slot of its measure */
};

struct report_column {
	enum column_kind kind;
	const char *name;
	const char *header;
	int width;	  /* of a column that is not a field's */
	u8 index;	  /* of the field or the measure */
	u8 slot;	  /* of the measure */
	u8 whole;	  /* the measure that a percentage is a share of */
	bool if_parallel; /* shown only if threads ran side by side */
	u8 level;	  /* in a hierarchy; 0 for all but fields */
	const char *only; /* the one value that a filter lets this field have, or NULL */
	bool elided;	  /* for that reason */
};

struct report_plan {
	struct rows_spec rows;
	VEC(struct report_column) columns;
	VEC(struct criterion) order;
	unsigned int nr_levels;
	char *sort_order; /* empty if --fields alone gives the keys */

	bool of_branches;
	bool has_optional_latency; /* see report_plan__drop_latency() */
	bool needs_addresses;	   /* samples that have none are left out */
	struct call_stack_options stacks;
	bool names_objects;
	struct unnamed_objects unnamed;

	/* Indexes of measures. */
	u8 samples;	     /* as a row counts them */
	u8 recorded_samples; /* each once, however many rows it is in */
	u8 overhead;
	u8 with_children; /* the overhead, with that of callees */
	u8 stack_samples; /* these two only where stacks are kept */
	u8 stack_field;
	u8 build_id_field; /* only for an export */
};

int report_plan__init(struct report_plan *plan, const struct report_options *options,
		      const struct session_options *session_options,
		      const struct recording *recording, struct error *err);
/* For when the samples have shown that the threads seldom ran side by side. */
void report_plan__drop_latency(struct report_plan *plan);
void report_plan__free(struct report_plan *plan);

/* What the samples of any of the events have. */
u64 combined_sample_type(const struct recording *recording);
