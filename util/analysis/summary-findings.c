// SPDX-License-Identifier: GPL-2.0
/* Which of the costs are worth a user's attention. Thin evidence gives no finding. */
#include "util/analysis/summary-input.h"

/* A trait that no one object accounts for is a finding from this share on. */
#define DIFFUSE_LEAST_PERCENT 10
/* Data that is smaller than this is likely to stay in a core's own caches. */
#define CACHE_SIZE MIB
#define MANY_LINES 1024

static const char *signature_of(struct summary *summary, const struct contended_line *line)
{
	struct text text = { 0 };
	const char *signature;

	text__string(&text, verdict__name(line->verdict));
	vec__each(member, &line->members) {
		text__char(&text, '\n');
		object_name__print(&line->objects.at[member->object].name, &text);
		text__printf(&text, "\n%s", member->name);
	}
	signature = summary__keep(summary, text__cstring(&text));
	text__free(&text);
	return signature;
}

static struct contention *contention_with(struct summary *summary, const char *signature)
{
	vec__each(known, &summary->contentions)
		if (known->signature == signature)
			return known;
	vec__push(&summary->contentions, (struct contention){ .signature = signature });
	return &vec__last(&summary->contentions);
}

void summary__add_contentions(struct summary *summary, const struct sharing *sharing,
			      const struct cost_model *model)
{
	summary->nr_contended_lines += sharing->lines.count;
	for (size_t i = 0; i < sharing->nr_described; i++) {
		const struct contended_line *line = &sharing->lines.at[i];
		struct contention *contention =
			contention_with(summary, signature_of(summary, line));

		amount__add(
			&contention->amount,
			(struct amount){ cost_model__scale(model, line->cost), line->nr_samples });
		if (contention->nr_lines++ && line->cost <= contention->line->cost)
			continue;
		contention->sharing = sharing;
		contention->line = line;
	}
}

static bool contention__is_on(const struct contention *contention,
			      const struct summary_object *object)
{
	struct text name = { 0 };
	bool found = false;

	vec__each(on_line, &contention->line->objects) {
		name.length = 0;
		object_name__print(&on_line->name, &name);
		found |= !strcmp(text__cstring(&name), object->entry.name);
	}
	text__free(&name);
	return found;
}

/* Contention makes atomics slow and traffic remote, and its own finding has the better advice. */
static bool is_due_to_contention(const struct summary *summary, const struct summary_object *object,
				 enum trait trait)
{
	u64 contended = 0;

	if (trait == TRAIT_DRAM || trait == TRAIT_TLB_MISS)
		return false;
	vec__each(contention, &summary->contentions)
		if (!object || contention__is_on(contention, object))
			contended += contention->amount.cost;
	if (!object)
		return contended >= summary->traits[trait].amount.cost / 2;
	return contended >=
	       (trait == TRAIT_ATOMIC ? object->traits[trait].amount : object->entry.amount).cost /
		       2;
}

/*
 * A timer also finds a program at data that is merely busy. What tells a wait for memory from that
 * is that the samples range over more lines than a cache holds, or seldom meet on one.
 */
static bool is_widely_used(const struct summary *summary, const struct summary_object *object)
{
	const struct spread *spread = &object->spread;
	u64 sampled_size = spread->nr_lines * summary->sampling.line_size;

	if (sampled_size >= CACHE_SIZE)
		return true;
	if (!spread->nr_lines || 2 * spread->nr_lines < spread->nr_samples)
		return false;
	if (object->size >= CACHE_SIZE)
		return true;
	/* Many small allocations, or an area of unknown size. */
	return spread->nr_lines >= MANY_LINES && sampled_size > object->size &&
	       10 * spread->nr_lines >= 9 * spread->nr_samples;
}

static bool is_substantial(const struct summary *summary, struct amount amount, int least_percent)
{
	return amount.samples >= FINDING_LEAST_SAMPLES &&
	       summary__percent(summary, amount.cost) >= least_percent;
}

static void find_by_trait(struct summary *summary, enum trait trait)
{
	const struct trait_cost *all = &summary->traits[trait];
	size_t nr_before = summary->findings.count;

	for (u32 i = 0; i < summary->objects.count; i++) {
		const struct summary_object *object = table__at(&summary->objects, i);
		const struct trait_cost *cost = &object->traits[trait];

		if (is_substantial(summary, cost->amount, FINDING_LEAST_PERCENT) &&
		    (trait != TRAIT_TIMED || is_widely_used(summary, object)) &&
		    !is_due_to_contention(summary, object, trait))
			vec__push(&summary->findings,
				  (struct finding){ NULL, trait, object, cost, cost->amount });
	}
	if (summary->findings.count == nr_before && trait != TRAIT_TIMED &&
	    is_substantial(summary, all->amount, DIFFUSE_LEAST_PERCENT) &&
	    !is_due_to_contention(summary, NULL, trait))
		vec__push(&summary->findings,
			  (struct finding){ NULL, trait, NULL, all, all->amount });
}

static int compare_contentions(const void *left, const void *right)
{
	const struct contention *a = left, *b = right;

	return amount__compare(a->amount, b->amount) ?: strcmp(a->signature, b->signature);
}

/* Objects and contentions are in order already, so their places settle ties. */
static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return amount__compare(a->amount, b->amount)
		       ?: compare_u64((u64)a->object, (u64)b->object)
		       ?: compare_u64((u64)a->contention, (u64)b->contention)
		       ?: compare_u64(a->trait, b->trait);
}

void summary__draw_findings(struct summary *summary)
{
	vec__sort(&summary->contentions, compare_contentions);
	vec__each(contention, &summary->contentions)
		vec__push(&summary->findings, (struct finding){ .contention = contention,
								.amount = contention->amount });
	for (enum trait trait = 0; trait < NR_TRAITS; trait++)
		find_by_trait(summary, trait);
	vec__sort(&summary->findings, compare_findings);
}
