// SPDX-License-Identifier: GPL-2.0
/* The words for each finding. */
#include "util/ui/summary-words.h"

#include "util/base/utf8.h"
#include "util/ui/diagnosis.h"

/* So that a long C++ name leaves room for the rest of its sentence. */
#define LONGEST_NAME 56
#define MOST_NAMED_MEMBERS 2
#define SITE_LEAST_PERCENT 10
#define LEAST_STEPS 20
#define ELLIPSIS "..."

void text__size(struct text *out, u64 bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	double size = bytes;
	size_t unit = 0;

	for (; size >= KIB && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= KIB;
	text__printf(out, "%.*f %s", size < 10 && size != (u64)size, size,
		     bytes == 1 ? "byte" : units[unit]);
}

void text__share(struct text *out, double percent)
{
	if (percent > 0 && percent < 0.05)
		text__string(out, "<0.1%");
	else
		text__printf(out, "%.1f%%", percent);
}

void text__shortened(struct text *out, const char *name, size_t most)
{
	size_t length = strlen(name), tail = most / 3;

	if (length <= most) {
		text__string(out, name);
		return;
	}
	text__append(out, name, utf8__fit(name, most - tail - strlen(ELLIPSIS) - UTF8_LONGEST));
	text__string(out, ELLIPSIS);
	text__string(out, name + utf8__fit(name, length - tail));
}

/* "bank.c:41 in deposit", or as much of that as is known. */
static void print_site(struct text *out, const struct code_site *site)
{
	if (site->file) {
		text__shortened(out, basename(site->file), LONGEST_NAME);
		text__printf(out, ":%u%s", site->line, site->function ? " in " : "");
	}
	if (site->function)
		text__shortened(out, site->function, LONGEST_NAME);
	if (site->file || (site->function && !site->binary))
		return;
	text__string(out, site->function ? " at " : "");
	if (site->binary)
		text__shortened(out, site->binary, LONGEST_NAME);
	text__printf(out, "%s%#lx", site->binary ? "+" : "", site->address);
}

static void print_object(struct text *out, const struct summary_object *object)
{
	static const char *const unnamed[NR_OBJECT_KINDS] = {
		[OBJECT_ANONYMOUS] = "unnamed memory ",
		[OBJECT_KERNEL] = "kernel memory",
		[OBJECT_UNMAPPED] = "memory outside the recorded mappings",
		[OBJECT_NO_ADDRESS] = "data whose address was not recorded",
	};

	if (!object) {
		text__string(out, "many objects");
		return;
	}
	text__string(out, unnamed[object->kind] ?: "");
	if (object->kind <= OBJECT_ANONYMOUS)
		text__shortened(out, object->entry.name, LONGEST_NAME);
	if (!object->size)
		return;
	text__string(out,
		     object->kind == OBJECT_HEAP ? ", allocations of up to " : ", a global of ");
	text__size(out, object->size);
}

static const struct {
	const char *kind;
	const char *title;
	const char *samples; /* what they did */
	const char *advice;
} trait_words[NR_TRAITS] = {
	[TRAIT_DRAM] = { "dram", "Waiting for DRAM on ", "missed every cache",
			 "keep the hot fields together and small, visit the data in address order or "
			 "in blocks that fit the cache, or prefetch it." },
	[TRAIT_REMOTE] = { "remote", "Remote NUMA traffic on ", "were served by another node",
			   "have the threads that use the data touch it first, and keep them on that "
			   "node (numactl --cpunodebind --membind), or give each node a copy." },
	[TRAIT_TLB_MISS] = { "tlb", "TLB misses on ", "missed the TLB",
			     "use huge pages (madvise with MADV_HUGEPAGE), or touch fewer pages at a "
			     "time." },
	[TRAIT_ATOMIC] = { "atomic", "Costly atomics on ", "were atomic or locked operations",
			   "update it less often: count in a variable of each thread's own, and "
			   "publish in batches." },
	[TRAIT_TIMED] = { "stall", "Stalled on ", "were at its loads and stores",
			  "keep the hot fields together and small, visit the data in address order, "
			  "or prefetch it some steps ahead. Huge pages may help too." },
};

static bool spread__is_in_order(const struct spread *spread)
{
	return spread->nr_steps >= LEAST_STEPS && 10 * spread->nr_forward >= 8 * spread->nr_steps;
}

static bool spread__is_scattered(const struct spread *spread)
{
	return spread->nr_steps >= LEAST_STEPS && 10 * spread->nr_forward >= 4 * spread->nr_steps &&
	       10 * spread->nr_forward <= 6 * spread->nr_steps;
}

static void describe_spread(struct finding_words *words, const struct spread *spread)
{
	text__printf(&words->evidence, ", on %lu different cache lines", spread->nr_lines);
	if (spread__is_scattered(spread))
		text__string(&words->evidence,
			     "; from one sample to the next, the address jumps about");
	if (!spread__is_in_order(spread))
		return;
	text__string(&words->evidence, "; the samples sweep it in address order");
	words->advice.length = 0;
	text__string(&words->advice, "the order is good already, so move fewer bytes: use smaller "
				     "elements, split off unused fields, or do more in each pass.");
}

static void describe_trait(struct finding_words *words, const struct summary *summary,
			   const struct finding *finding)
{
	const struct summary_object *object = finding->object;
	double site_percent = 100.0 * finding->cost->site_cost / finding->amount.cost;

	words->kind = trait_words[finding->trait].kind;
	words->site = finding->cost->site;
	text__string(&words->title, trait_words[finding->trait].title);
	print_object(&words->title, object);
	text__string(&words->advice, trait_words[finding->trait].advice);

	text__printf(&words->evidence, "%lu samples %s", finding->amount.samples,
		     trait_words[finding->trait].samples);
	if (finding->trait == TRAIT_TIMED)
		describe_spread(words, &object->spread);
	else if (object)
		text__printf(&words->evidence, ", which is %.0f%% of the cost of this data",
			     100.0 * finding->amount.cost / object->entry.amount.cost);
	else
		text__string(&words->evidence, ", and no one object stands out");
	if (object && object->kind == OBJECT_ANONYMOUS)
		text__printf(&words->evidence, ". It is %s",
			     summary->sampling.why_unnamed[object->kind]);

	text__string(&words->where,
		     site_percent < SITE_LEAST_PERCENT ? "many places; the costliest is " : "");
	print_site(&words->where, &finding->cost->site);
	text__string(&words->where, " (");
	text__share(&words->where, site_percent);
	text__string(&words->where, " of this cost)");
}

const struct sharing_use *sharing_member__telling_use(const struct sharing_member *member)
{
	vec__each(use, &member->uses)
		if (use->writes)
			return use;
	return member->uses.at;
}

static bool is_more_telling(const struct sharing_member *a, const struct sharing_member *b)
{
	return (compare_u64(!!a->writers.count, !!b->writers.count)
			?: compare_u64(a->nr_samples, b->nr_samples) ?: compare_u64(b->offset, a->offset)) > 0;
}

static bool is_worth_naming(const struct contended_line *line, const struct sharing_member *member)
{
	size_t nr_ahead = 0;

	vec__each(other, &line->members)
		nr_ahead += is_more_telling(other, member);
	return nr_ahead < MOST_NAMED_MEMBERS;
}

static void describe_members(struct finding_words *words, const struct contended_line *line)
{
	size_t nr_named = 0;

	vec__each(member, &line->members) {
		const struct sharing_use *use = sharing_member__telling_use(member);
		struct code_site site = { .function = use->function,
					  .file = use->source.file,
					  .line = use->source.line };

		if (!is_worth_naming(line, member))
			continue;
		text__string(&words->title, nr_named ? " and " : "");
		text__shortened(&words->title, member->name, LONGEST_NAME);
		text__string(&words->where, nr_named ? "; " : "");
		print_site(&words->where, &site);
		text__string(&words->where, use->writes ? " writes " : " reads ");
		text__shortened(&words->where, member->name, LONGEST_NAME);
		if (!site.file)
			text__printf(&words->where, ", in thread %s", use->threads.at->comm);
		if (!nr_named++)
			words->site = site;
	}
	if (line->members.count > nr_named)
		text__printf(&words->title, ", and %zu more", line->members.count - nr_named);
}

static void describe_contention(struct finding_words *words, const struct contention *contention)
{
	static const char *const verdicts[][2] = {
		[VERDICT_FALSE_SHARING] = { "false_sharing", "False sharing of " },
		[VERDICT_TRUE_SHARING] = { "true_sharing", "True sharing of " },
		[VERDICT_MIXED] = { "mixed_sharing", "False and true sharing of " },
	};
	const struct contended_line *line = contention->line;

	words->kind = verdicts[line->verdict][0];
	text__string(&words->title, verdicts[line->verdict][1]);
	describe_members(words, line);

	text__printf(&words->evidence, "cache line %#lx", line->address);
	if (contention->nr_lines > 1)
		text__printf(&words->evidence, ", one of %lu alike,", contention->nr_lines);
	text__string(&words->evidence, " has ");
	diagnosis__print_evidence(&words->evidence, contention->sharing, line);
	text__string(&words->evidence, ". It holds ");
	diagnosis__print_object(&words->evidence, contention->sharing, line->objects.at);
	if (line->objects.count > 1)
		text__printf(&words->evidence, ", and %zu more", line->objects.count - 1);
	diagnosis__print_remedy(&words->advice, contention->sharing, line);
}

struct finding_words finding__words(const struct summary *summary, const struct finding *finding)
{
	struct finding_words words = { 0 };

	if (finding->contention)
		describe_contention(&words, finding->contention);
	else
		describe_trait(&words, summary, finding);
	text__char(&words.evidence, '.');
	return words;
}

void finding_words__free(struct finding_words *words)
{
	text__free(&words->title);
	text__free(&words->evidence);
	text__free(&words->where);
	text__free(&words->advice);
}
