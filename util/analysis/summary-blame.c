// SPDX-License-Identifier: GPL-2.0
/* For each object and trait: its cost, and the code that has most of it. */
#include "util/analysis/summary-fields.h"
#include "util/analysis/summary-input.h"
#include "util/symbols/own-code.h"

/* Source lines are looked up for the costliest only, since that reads debug information. */
#define SITE_LEAST_PERCENT 1

/* What one recording has of an object's trait, or of all objects'. */
struct blame {
	u64 object;
	u64 trait;
	struct amount amount;
	u64 site_cost;
	struct dso *dso;
	u64 address;
};

/* Ties are settled by the place, as the order of rows follows pointers. */
static bool blame__yields_to(const struct blame *blame, u64 cost, struct dso *dso, u64 address)
{
	return (compare_u64(cost, blame->site_cost)
			?: compare_u64(blame->address, address)
			?: strcmp(blame->dso ? blame->dso->path : "", dso ? dso->path : "")) > 0;
}

struct table blames__new(void)
{
	return TABLE_OF(struct blame, 2);
}

void blames__add(struct table *blames, u64 object, const struct field_value *culprit,
		 struct amount amount)
{
	struct dso *dso = (struct dso *)culprit->part[CULPRIT_DSO];
	u64 address = culprit->part[CULPRIT_ADDRESS];

	for (u64 traits = culprit->part[CULPRIT_TRAITS]; traits; traits &= traits - 1) {
		struct blame *blame = table__get(blames, (u64[]){ object, __builtin_ctzl(traits) });

		amount__add(&blame->amount, amount);
		if (!blame__yields_to(blame, amount.cost, dso, address))
			continue;
		blame->site_cost = amount.cost;
		blame->dso = dso;
		blame->address = address;
	}
}

static struct code_site find_site(struct summary *summary, struct dso *dso, u64 address)
{
	struct inline_frame code;

	if (!dso)
		return (struct code_site){ .address = address };
	code = dso__find_own_code(dso, address);
	return (struct code_site){
		.function = summary__keep(summary, code.name),
		.binary = summary__keep(summary, dso->name),
		.file = summary__keep(summary, code.line.file),
		.line = code.line.line,
		.address = dso__virtual_address(dso, address),
	};
}

/* Adds to what the recordings so far have at a site. A rebuild moves its address, but not its line.
 */
static u64 add_site_cost(struct summary *summary, const struct blame *blame,
			 const struct code_site *site)
{
	const struct site_cost key = {
		.object = blame->object,
		.trait = blame->trait,
		.binary = site->binary,
		.file = site->file,
		.place = site->file ? site->line : site->address,
	};
	struct site_cost *known = table__get(&summary->site_costs, &key);

	return known->cost += blame->site_cost;
}

static void settle_blame(struct summary *summary, const struct blame *blame)
{
	struct trait_cost *cost = &summary->traits[blame->trait];
	struct code_site site;
	u64 site_cost;

	if (blame->object != ALL_OBJECTS)
		cost = &((struct summary_object *)table__at(&summary->objects, blame->object))
				->traits[blame->trait];
	amount__add(&cost->amount, blame->amount);
	if (summary__percent(summary, cost->amount.cost) < SITE_LEAST_PERCENT)
		return;
	site = find_site(summary, blame->dso, blame->address);
	site_cost = add_site_cost(summary, blame, &site);
	if (site_cost <= cost->site_cost)
		return;
	cost->site_cost = site_cost;
	cost->site = site;
}

void blames__settle(struct table *blames, struct summary *summary)
{
	for (u32 i = 0; i < blames->count; i++)
		settle_blame(summary, table__at(blames, i));
	table__free(blames);
}
