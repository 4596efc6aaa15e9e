// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "util/ui/report-command.h"

#define AT(member) offsetof(struct report_command, member)
#define MAX_COLUMN_WIDTH 10000

static int say_yes(void *target, UNUSED const char *argument, UNUSED struct error *err)
{
	*(enum choice *)target = CHOICE_YES;
	return 0;
}

static int say_no(void *target, UNUSED const char *argument, UNUSED struct error *err)
{
	*(enum choice *)target = CHOICE_NO;
	return 0;
}

int option__separator(void *target, const char *argument, struct error *err)
{
	if (!argument[0] || argument[0] == '.')
		return error__set(err, "a separator can be neither empty nor a dot");
	return option__string(target, argument, err);
}

static int parse_widths(void *target, const char *argument, struct error *err)
{
	ranges_t *widths = target;

	widths->count = 0;
	if (ranges__parse(widths, argument, err))
		return -1;
	vec__each(width, widths)
		if (width->first != width->last || width->first > MAX_COLUMN_WIDTH)
			return error__set(err, "a width is a number up to %d", MAX_COLUMN_WIDTH);
	return 0;
}

static int parse_percent(double *percent, const char *text, struct error *err)
{
	char *end;

	*percent = strtod(text, &end);
	if (end == text || end[*end == '%'] || !(*percent >= 0 && *percent <= 100))
		return error__set(err, "'%s' is not a percentage", text);
	return 0;
}

static int parse_percent_limit(void *target, const char *argument, struct error *err)
{
	struct report_options *options = target;

	if (parse_percent(&options->percent_limit, argument, err))
		return -1;
	options->graph.min_percent = options->percent_limit;
	return 0;
}

static int parse_percentage(void *target, const char *argument, struct error *err)
{
	*(bool *)target = !strcmp(argument, "relative");
	if (!*(bool *)target && strcmp(argument, "absolute") != 0)
		return error__set(err, "'%s' is neither relative nor absolute", argument);
	return 0;
}

static int parse_time_quantum(void *target, const char *argument, struct error *err)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	u64 quantum = isdigit((u8)*argument) ? strtoul(argument, &unit, 10) : 0;

	for (size_t i = 0; quantum && i < ARRAY_SIZE(units); i++) {
		if (!*unit || !strcmp(unit + strspn(unit, " "), units[i])) {
			*(u64 *)target = quantum;
			return 0;
		}
		if (__builtin_mul_overflow(quantum, 1000, &quantum))
			break;
	}
	return error__set(err, "'%s' is not a whole number of ns, us, ms or s", argument);
}

/* The index of the first of the names that the word begins, or -1. */
static int match_word(const char *word, const char *const *names)
{
	for (int i = 0; names[i]; i++)
		if (starts_with(names[i], word))
			return i;
	return -1;
}

static bool parse_graph_word(struct graph_options *graph, const char *word)
{
	static const char *const styles[] = { "graph", "fractal", "flat", "folded", "none", NULL };
	static const char *const orders[] = { "caller", "callee", NULL };
	static const char *const keys[] = { "function", "address", NULL };
	static const char *const values[] = { "percent", "period", "count", NULL };
	int index;

	if ((index = match_word(word, styles)) >= 0)
		graph->style = index;
	else if ((index = match_word(word, orders)) >= 0)
		graph->caller_first = index ? CHOICE_NO : CHOICE_YES;
	else if ((index = match_word(word, keys)) >= 0)
		graph->by_address = index;
	else if ((index = match_word(word, values)) >= 0)
		graph->value = index;
	return index >= 0;
}

/* The words come in any order; the first number is the threshold, and the second the limit. */
static int parse_graph(void *target, const char *argument, struct error *err)
{
	struct graph_options *graph = target;
	strings_t words = { 0 };
	int status = 0, nr_numbers = 0;

	graph->requested = true;
	strings__split(&words, argument ?: "graph,0.5,caller,function,percent", ",");
	for (size_t i = 0; !status && i < words.count; i++) {
		const char *word = words.at[i];

		if (parse_graph_word(graph, word))
			continue;
		if (!strcmp(word, "srcline") || !strcmp(word, "branch"))
			status = error__set(err, "memperf lacks perf's '%s' call graphs", word);
		else if (isalpha((u8)word[0]))
			status = error__set(err, "'%s' is no style, order, key or value", word);
		else if (nr_numbers++)
			status = option__number(&graph->print_limit, word, err);
		else
			status = parse_percent(&graph->min_percent, word, err);
	}
	strings__free(&words);
	return status;
}

const struct option_spec report_option_specs[] = {
	{ 's', "sort", "KEYS", option__string, AT(report.sort),
	  "Group and sort by these keys; +KEYS adds to the default" },
	{ 'F', "fields", "KEYS", option__string, AT(report.fields),
	  "Show these columns; +KEYS adds to the default" },
	{ 0, "format", "FORMAT", option__export_format, AT(format), "text, csv, jsonl or pprof" },
	{ 'n', "show-nr-samples", NULL, option__flag, AT(report.show_samples),
	  "Add a column of sample counts" },
	{ 0, "show-total-period", NULL, option__flag, AT(report.show_period),
	  "Add a column of summed periods" },
	{ 0, "show-cpu-utilization", NULL, option__flag, AT(report.show_cpu_utilization),
	  "Split the overhead into kernel and user" },
	{ 'H', "hierarchy", NULL, option__flag, AT(report.hierarchy),
	  "Nest each key under the one before" },
	{ 0, "group", NULL, say_yes, AT(report.group), "Put all events side by side" },
	{ 0, "no-group", NULL, say_no, AT(report.group), "Keep the events of a group apart" },
	{ 0, "skip-empty", NULL, option__flag, AT(report.skip_empty),
	  "Leave out events without samples (default)" },
	{ 0, "percent-limit", "PERCENT", parse_percent_limit, AT(report),
	  "Leave out smaller rows" },
	{ 0, "percentage", "HOW", parse_percentage, AT(report.relative),
	  "Of all samples (absolute), or of those shown (relative)" },
	{ 'U', "hide-unresolved", NULL, option__flag, AT(session.filter.hide_unresolved),
	  "Only samples whose code has a symbol" },
	{ 'g', "call-graph", "[HOW]", parse_graph, AT(report.graph),
	  "STYLE,THRESHOLD[,LIMIT],ORDER,KEY,VALUE" },
	{ 'G', "inverted", NULL, say_yes, AT(report.graph.caller_first),
	  "Begin call graphs at the outermost caller" },
	{ 0, "children", NULL, option__flag, AT(report.children),
	  "Count callees toward their callers (default)" },
	{ 0, "inline", NULL, option__flag, AT(report.inlined),
	  "Add inlined functions to call chains (default)" },
	{ 0, "max-stack", "N", option__number, AT(report.max_stack),
	  "Use N frames of each call chain (127)" },
	{ 0, "time-quantum", "TIME", parse_time_quantum, AT(report.field.time_quantum),
	  "The step of the time key (100ms)" },
	{ 0, "ns", NULL, option__flag, AT(report.field.nanoseconds), "Show times in nanoseconds" },
	{ 'w', "column-widths", "LIST", parse_widths, AT(style.widths),
	  "Fix the widths of the first columns" },
	{ 'q', "quiet", NULL, option__flag, AT(style.quiet), "Print only the rows" },
	{ 'v', "verbose", NULL, option__flag, AT(report.field.verbose),
	  "Show paths of binaries and addresses of symbols" },
	{ 0, "header", NULL, option__flag, AT(header),
	  "Begin with what the file says of the recording" },
	{ 0, "header-only", NULL, option__flag, AT(header_only), "Print only that" },
	{ 'I', "show-info", NULL, option__flag, AT(full_header),
	  "Begin with the header and the machine's topology" },
	{ 0, "stdio", NULL, option__flag, AT(stdio), "Print text, as is always done" },
	{ 0, "stdio-color", "[WHEN]", option__color_mode, AT(color), "always, never or auto" },
	{ 'b', "branch-stack", NULL, say_yes, AT(report.branch_mode),
	  "Count branches, not samples (default if recorded)" },
	{ 0, "no-branch-stack", NULL, say_no, AT(report.branch_mode),
	  "Count samples though they have branches" },
	{ 0 },
};
