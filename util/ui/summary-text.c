// SPDX-License-Identifier: GPL-2.0
/*
 * The summary on one screen. It is laid out again, each time with less, until it fits. Widths are
 * counted in bytes, of which a character never has fewer than columns.
 */
#include "util/base/utf8.h"
#include "util/ui/summary-words.h"
#include "util/ui/summary.h"

#define LABEL_INDENT "   "
#define PARAGRAPH_LINES 2
#define LONGEST_BINARY 24
#define ROWS_OF_ANY_COST 2
#define ROW_LEAST_PERCENT 0.3
#define LEVEL_WIDTH 36

struct layout {
	size_t nr_findings;
	size_t nr_levels;
	size_t nr_rows;
};

/* The last has at most 1 + (2 + 2 * 11 + 1) + (2 + 5) + 3 * (2 + 2) + (2 + 6 * 2) = 59 lines. */
static const struct layout layouts[] = {
	{ 6, 8, 8 }, { 6, 8, 6 }, { 5, 7, 5 }, { 5, 7, 4 }, { 5, 6, 3 }, { 4, 6, 4 },
	{ 4, 6, 3 }, { 4, 5, 2 }, { 3, 6, 3 }, { 3, 4, 2 }, { 2, 4, 2 },
};

/* A string as a terminal may be given it. Free the result. */
static char *printable(const char *string)
{
	struct text text = { 0 };

	text__utf8(&text, string, strlen(string));
	text__escape_from(&text, 0);
	return (char *)text__cstring(&text);
}

static size_t break_point(const char *rest, size_t room)
{
	const char *space;

	if (strlen(rest) <= room)
		return strlen(rest);
	space = memrchr(rest + room / 2, ' ', room - room / 2 + 1);
	return space ? (size_t)(space - rest) : utf8__fit(rest, room);
}

/* Further lines are indented as far as the label reaches. What does not fit is cut. */
static void print_paragraph(struct text *out, const char *label, const char *string,
			    size_t most_lines)
{
	size_t indent = strlen(label), room = SUMMARY_COLUMNS - indent;
	char *safe = printable(string);
	const char *rest = safe;

	text__string(out, label);
	for (size_t line = 1; line < most_lines && strlen(rest) > room; line++) {
		size_t length = break_point(rest, room);

		text__append(out, rest, length);
		text__char(out, '\n');
		text__repeat(out, ' ', indent);
		rest += length + (rest[length] == ' ');
	}
	text__shortened(out, rest, room);
	text__char(out, '\n');
	free(safe);
}

static void print_share(struct text *out, const struct summary *summary, u64 cost, int width)
{
	size_t start = out->length;

	text__share(out, summary__percent(summary, cost));
	text__pad_from(out, start, width);
}

static void print_finding(struct text *out, const struct summary *summary,
			  const struct finding *finding, size_t number)
{
	struct finding_words words = finding__words(summary, finding);
	struct text label = { 0 };

	text__printf(&label, "%zu. ", number);
	print_share(&label, summary, finding->amount.cost, 0);
	text__string(&label, "  ");
	print_paragraph(out, text__cstring(&label), text__cstring(&words.title), PARAGRAPH_LINES);
	print_paragraph(out, LABEL_INDENT "Evidence: ", text__cstring(&words.evidence),
			PARAGRAPH_LINES + 2);
	print_paragraph(out, LABEL_INDENT "Where:    ", text__cstring(&words.where),
			PARAGRAPH_LINES);
	print_paragraph(out, LABEL_INDENT "Try:      ", text__cstring(&words.advice),
			PARAGRAPH_LINES + 1);
	finding_words__free(&words);
	text__free(&label);
}

static size_t first_contention(const struct summary *summary)
{
	size_t i = 0;

	while (i < summary->findings.count && !summary->findings.at[i].contention)
		i++;
	return i;
}

/*
 * The costliest contended line always has a place: a thread that waits for it is often not sampled
 * at it, so its share understates the harm.
 */
static void print_findings(struct text *out, const struct summary *summary, size_t most)
{
	size_t count = summary->findings.count, shown = min_u64(count, most);
	size_t reserved = first_contention(summary);

	text__printf(out, "\nFINDINGS%s\n", count ? ", by share of cost" : "");
	for (size_t i = 0; i < shown; i++) {
		bool yields = i + 1 == shown && reserved > i && reserved < count;

		print_finding(out, summary, &summary->findings.at[yields ? reserved : i], i + 1);
	}
	if (shown < count)
		text__printf(out, LABEL_INDENT "%zu more: see --html FILE or --format json%s.\n",
			     count - shown,
			     summary->nr_contended_lines > 1
				     ? ", and 'memperf c2c report' for the lines"
				     : "");
	if (!count) {
		struct text why = { 0 };

		summary__print_no_findings(summary, &why);
		print_paragraph(out, LABEL_INDENT, text__cstring(&why), PARAGRAPH_LINES);
		text__free(&why);
	}
}

static void print_heading(struct text *out, const char *title)
{
	text__printf(out, "\n%6s %9s  %s", "Cost", "Samples", title);
}

static void print_amount(struct text *out, const struct summary *summary, struct amount amount,
			 bool is_measured)
{
	if (is_measured)
		print_share(out, summary, amount.cost, 6);
	else
		text__printf(out, "%6s", "-");
	text__printf(out, " %9lu  ", amount.samples);
}

static void print_level(struct text *out, const struct summary *summary,
			const struct summary_level *level)
{
	bool has_latencies = level->latencies.weight;
	size_t start;

	print_amount(out, summary, level->amount, has_latencies || summary->unit != COST_LATENCY);
	start = out->length;
	level__print(level->key, out);
	if (has_latencies) {
		text__pad_from(out, start, -LEVEL_WIDTH);
		text__printf(out, " %7lu %7lu", latencies__percentile(&level->latencies, 50),
			     latencies__percentile(&level->latencies, 99));
	}
	text__char(out, '\n');
}

static void print_levels(struct text *out, const struct summary *summary, size_t most)
{
	size_t count = summary->levels.count, shown = count > most + 1 ? most : count;
	struct amount rest = { 0 };

	if (!summary__has_levels(summary))
		return;
	print_heading(out, "LEVEL");
	if (summary->unit == COST_LATENCY)
		text__printf(out, "%*s %7s %7s  (cycles)", LEVEL_WIDTH - (int)strlen("LEVEL"), "",
			     "Median", "99th");
	text__char(out, '\n');
	for (size_t i = 0; i < count; i++) {
		const struct summary_level *level = table__at(&summary->levels, i);

		if (i < shown)
			print_level(out, summary, level);
		else
			amount__add(&rest, level->amount);
	}
	if (shown == count)
		return;
	print_amount(out, summary, rest, rest.cost);
	text__printf(out, "%zu others\n", count - shown);
}

static void print_entry(struct text *out, const struct summary *summary,
			const struct summary_entry *entry, u64 size)
{
	char *name = printable(entry->name), *binary = printable(entry->binary ?: "");
	struct text details = { 0 };
	size_t start = out->length;

	text__shortened(&details, binary, LONGEST_BINARY);
	if (size) {
		text__string(&details, *binary ? ", " : "up to ");
		text__size(&details, size);
	}
	print_amount(out, summary, entry->amount, true);
	text__shortened(out, name,
			SUMMARY_COLUMNS - (out->length - start) - details.length - strlen("  ()"));
	if (details.length)
		text__printf(out, "  (%s)", text__cstring(&details));
	text__char(out, '\n');
	text__free(&details);
	free(name);
	free(binary);
}

static void print_entries(struct text *out, const struct summary *summary, const char *title,
			  const struct table *entries, size_t most)
{
	for (size_t i = 0; i < min_u64(entries->count, most); i++) {
		const struct summary_entry *entry = table__at(entries, i);

		if (!entry->amount.cost ||
		    (i >= ROWS_OF_ANY_COST &&
		     summary__percent(summary, entry->amount.cost) < ROW_LEAST_PERCENT))
			break;
		if (!i) {
			print_heading(out, title);
			text__char(out, '\n');
		}
		print_entry(out, summary, entry,
			    entries == &summary->objects
				    ? ((const struct summary_object *)entry)->size
				    : 0);
	}
}

static void print_notes(struct text *out, const struct summary *summary)
{
	strings_t notes = { 0 };

	summary__notes(summary, &notes);
	if (notes.count)
		text__string(out, "\nHOW TO READ THIS\n");
	vec__each(note, &notes)
		print_paragraph(out, " - ", *note, PARAGRAPH_LINES);
	strings__free(&notes);
}

static void lay_out(struct text *out, const struct summary *summary, const struct layout *layout)
{
	struct text heading = { 0 };

	summary__print_heading(summary, &heading);
	print_paragraph(out, "Summary of ", text__cstring(&heading), 1);
	text__free(&heading);
	print_findings(out, summary, layout->nr_findings);
	print_levels(out, summary, layout->nr_levels);
	if (summary__has_addresses(summary))
		print_entries(out, summary, "OBJECT", &summary->objects, layout->nr_rows);
	print_entries(out, summary, "FUNCTION", &summary->functions, layout->nr_rows);
	print_entries(out, summary, "MEMBER", &summary->members, layout->nr_rows);
	print_notes(out, summary);
}

void summary__print(const struct summary *summary, struct text *out)
{
	size_t start = out->length, nr_lines = SIZE_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(layouts) && nr_lines > SUMMARY_MOST_LINES; i++) {
		out->length = start;
		lay_out(out, summary, &layouts[i]);
		nr_lines = 0;
		for (size_t at = start; at < out->length; at++)
			nr_lines += out->data[at] == '\n';
	}
}
