// SPDX-License-Identifier: GPL-2.0
/* The words around the findings: what is summarised, and how far it can be trusted. */
#include "util/sample/data-src.h"
#include "util/ui/summary-words.h"

#define LONGEST_PATH 60
#define LONGEST_EVENT 72
#define MOST_NAMED_EVENTS 2
#define FEW_SAMPLES 500

void summary__print_heading(const struct summary *summary, struct text *out)
{
	const struct sampling *sampling = &summary->sampling;

	if (sampling->inputs.count > 1)
		text__printf(out, "%zu recordings", sampling->inputs.count);
	else
		text__shortened(out, sampling->inputs.at->path, LONGEST_PATH);
	text__printf(out, ": %lu sample%s", summary->total.samples,
		     summary->total.samples == 1 ? "" : "s");
	if (sampling->is_filtered)
		text__string(out, " after filters");
	else if (summary->unit == COST_TIME)
		text__printf(out, ", %.2f s of CPU time",
			     (double)summary->total.cost / NSEC_PER_SEC);
}

void summary__print_no_findings(const struct summary *summary, struct text *out)
{
	if (!summary->total.samples)
		text__string(out, "There are no samples to summarise.");
	else if (!summary__has_addresses(summary))
		text__string(out,
			     "No sample has a data address. Record with 'memperf mem record'.");
	else if (summary->total.samples < FEW_SAMPLES)
		text__string(out, "None, but these are few samples. Record for longer, or at a "
				  "higher rate.");
	else if (summary->unit == COST_TIME)
		text__string(out,
			     "None: the samples show no contended cache line, and no large object "
			     "on which much time is spent.");
	else
		text__string(out, "None: the samples show no contended cache line, and little cost "
				  "from DRAM, other nodes, TLB misses or atomics.");
}

static double percent_of_samples(const struct summary *summary, u64 count)
{
	return 100.0 * count / summary->total.samples;
}

static void note_sampler(const struct summary *summary, struct text *out)
{
	const struct sampling *sampling = &summary->sampling;

	if (summary->unit == COST_TIME) {
		text__string(out, "Sampled by timer, in user mode. Cost is time; cache levels and "
				  "latencies were not measured.");
		return;
	}
	text__string(out,
		     sampling->has_spe ? "Sampled by Arm SPE, each record once" : "Sampled by ");
	for (size_t i = 0;
	     !sampling->has_spe && i < min_u64(sampling->events.count, MOST_NAMED_EVENTS); i++) {
		text__string(out, i ? " and " : "");
		text__shortened(out, sampling->events.at[i], LONGEST_EVENT);
	}
	if (!sampling->has_spe && sampling->events.count > MOST_NAMED_EVENTS)
		text__printf(out, " and %zu more", sampling->events.count - MOST_NAMED_EVENTS);
	text__char(out, '.');
}

static void note_cost(const struct summary *summary, struct text *out)
{
	const struct sampling *sampling = &summary->sampling;

	if (summary->unit == COST_TIME) {
		text__string(out, "Precision of the addresses:");
		for (enum precision class = PRECISION_EXACT; class < NR_PRECISIONS; class ++)
			text__printf(out, "%s %.1f%% %s", class == PRECISION_EXACT ? "" : ",",
				     percent_of_samples(summary, sampling->precisions[class]),
				     precision__name(class));
	} else if (summary->unit == COST_PERIOD) {
		text__string(out, "No sample has a latency, so cost is only the number of events");
	} else {
		text__string(out, "Cost is period times latency");
		if (sampling->nr_unmeasured)
			text__printf(out, "; the %lu of %lu samples that have no latency add none",
				     sampling->nr_unmeasured, summary->total.samples);
	}
	text__char(out, '.');
}

static void note_threshold(const struct summary *summary, struct text *out)
{
	if (summary->sampling.threshold)
		text__printf(
			out,
			"The latency threshold is %lu cycles. Faster accesses, and so most cache "
			"hits, were not sampled: these shares are not hit rates.",
			summary->sampling.threshold);
}

static void note_losses(const struct summary *summary, struct text *out)
{
	const struct sampling *sampling = &summary->sampling;
	size_t start;

	text__string(out, "Lost: ");
	start = out->length;
	if (sampling->nr_lost)
		text__printf(out, "%lu sample%s", sampling->nr_lost,
			     sampling->nr_lost == 1 ? "" : "s");
	if (sampling->nr_lost && !sampling->is_filtered) {
		text__string(out, ", ");
		text__share(out, 100.0 * sampling->nr_lost /
					 ((double)sampling->nr_lost + summary->total.samples));
		text__string(out, " of all");
	}
	if (sampling->nr_trace_losses)
		text__printf(out, "%san unknown number in %lu of the trace's buffers",
			     out->length > start ? "; " : "", sampling->nr_trace_losses);
	if (sampling->is_damaged)
		text__printf(out, "%swhat was in the damaged part of a recording",
			     out->length > start ? "; " : "");
	text__string(out, out->length > start ? "." : "nothing.");
}

static void note_unnamed(const struct summary *summary, struct text *out)
{
	const struct amount *by_kind = summary->sampling.by_kind;
	const char *separator = ": ";
	u64 cost = 0;

	if (!summary__has_addresses(summary))
		return;
	for (enum object_kind kind = OBJECT_ANONYMOUS; kind < NR_OBJECT_KINDS; kind++)
		cost += by_kind[kind].cost;
	text__string(out, "Unnamed data has ");
	text__share(out, summary__percent(summary, cost));
	text__string(out, " of the cost");
	for (enum object_kind kind = OBJECT_ANONYMOUS; kind < NR_OBJECT_KINDS; kind++) {
		if (summary__percent(summary, by_kind[kind].cost) < 0.5)
			continue;
		text__string(out, separator);
		if (by_kind[kind].cost != cost)
			text__printf(out, "%.0f%% ", summary__percent(summary, by_kind[kind].cost));
		text__string(out, summary->sampling.why_unnamed[kind]);
		separator = "; ";
	}
	text__char(out, '.');
}

static void note_symbols(const struct summary *summary, struct text *out)
{
	if (!summary->sampling.lacks_binaries)
		return;
	text__string(out, "No symbols for ");
	text__share(out, summary__percent(summary, summary->sampling.cost_without_function));
	text__string(out, " of the cost. 'memperf mem report' lists the binaries to supply.");
}

void summary__notes(const struct summary *summary, strings_t *notes)
{
	static void (*const writers[SUMMARY_MOST_NOTES])(const struct summary *, struct text *) = {
		note_sampler, note_cost, note_threshold, note_losses, note_unnamed, note_symbols,
	};

	for (size_t i = 0; summary->total.samples && i < ARRAY_SIZE(writers); i++) {
		struct text note = { 0 };

		writers[i](summary, &note);
		if (note.length)
			vec__push(notes, (char *)text__cstring(&note));
	}
}
