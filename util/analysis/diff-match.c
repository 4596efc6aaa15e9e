// SPDX-License-Identifier: GPL-2.0
/*
 * Items of one name make a row. The heap sites of one function share a name, and an edit moves
 * their lines. They are matched by line if one side's are all among the other's, and else in order
 * if both sides have as many. Failing that they stay one row: no match is better than a wrong one.
 */
#include <math.h>

#include "util/analysis/diff.h"

/* The items of one name and side, by place. */
struct run {
	const struct diff_item *at;
	size_t count;
};

void diff_amount__add(struct diff_amount *amount, const struct diff_amount *more)
{
	amount->cost = min_u64(amount->cost + more->cost, INT64_MAX);
	amount->nr_samples += more->nr_samples;
	amount->nr_measured += more->nr_measured;
	if (more->build_id)
		amount->build_id = !amount->build_id || amount->build_id == more->build_id
					   ? more->build_id
					   : "";
}

static int compare_items(const void *first, const void *second)
{
	const struct diff_item *a = first, *b = second;

	return strcmp(a->name, b->name) ?: a->is_site - b->is_site ?:
		compare_u64(a->side, b->side) ?: compare_u64(a->place, b->place);
}

static int compare_rows(const void *first, const void *second)
{
	const struct diff_row *a = first, *b = second;

	return compare_u64(fabs(diff_row__change(b)), fabs(diff_row__change(a))) ?:
	       compare_u64(b->side[DIFF_AFTER].cost, a->side[DIFF_AFTER].cost) ?:
	       strcmp(a->name, b->name);
}

static void print_place(const struct diff_item *item, struct text *out)
{
	text__printf(out, item->has_line ? "%lu" : "%#lx", item->place);
}

/* "heap: main (bank.c:41)", "heap: main (bank.c:41 -> 44)", or "heap: main (bank.c)" for several.
 */
static const char *name_sites(struct diff *diff, struct run before, struct run after)
{
	const struct diff_item *first = before.count ? before.at : after.at;
	struct text text = { 0 };
	const char *name;

	text__string(&text, first->name);
	if (before.count <= 1 && after.count <= 1) {
		text__char(&text, first->has_line ? ':' : '+');
		print_place(first, &text);
		if (after.count && after.at->place != first->place) {
			text__string(&text, " -> ");
			print_place(after.at, &text);
		}
	}
	text__char(&text, ')');
	name = names__intern(&diff->names, text__cstring(&text), text.length);
	text__free(&text);
	return name;
}

static void add_row(struct diff *diff, diff_rows_t *rows, struct run before, struct run after)
{
	const struct diff_item *first = before.count ? before.at : after.at;
	struct diff_row row = { .name = first->is_site ? name_sites(diff, before, after)
						       : first->name };

	for (size_t i = 0; i < before.count; i++)
		diff_amount__add(&row.side[DIFF_BEFORE], &before.at[i].amount);
	for (size_t i = 0; i < after.count; i++)
		diff_amount__add(&row.side[DIFF_AFTER], &after.at[i].amount);
	vec__push(rows, row);
}

static struct run run__take(struct run *run, bool wanted)
{
	struct run taken = { run->at, wanted };

	run->at += wanted;
	run->count -= wanted;
	return taken;
}

static bool run__is_among(struct run few, struct run many)
{
	for (size_t i = 0; few.count && i < many.count; i++)
		run__take(&few, few.at->place == many.at[i].place);
	return !few.count;
}

static void match_runs(struct diff *diff, diff_rows_t *rows, struct run before, struct run after)
{
	bool by_place = run__is_among(before, after) || run__is_among(after, before);

	if (!by_place && before.count != after.count) {
		add_row(diff, rows, before, after);
		return;
	}
	while (before.count || after.count) {
		int order = !before.count - !after.count;

		if (!order && by_place)
			order = compare_u64(before.at->place, after.at->place);
		add_row(diff, rows, run__take(&before, order <= 0), run__take(&after, order >= 0));
	}
}

void diff__match(struct diff *diff, enum diff_table table)
{
	struct diff_item *items = diff->items[table].at;
	size_t count = 0;

	vec__sort(&diff->items[table], compare_items);
	vec__each(item, &diff->items[table]) {
		if (count && !compare_items(&items[count - 1], item))
			diff_amount__add(&items[count - 1].amount, &item->amount);
		else
			items[count++] = *item;
	}
	for (size_t start = 0, end; start < count; start = end) {
		size_t nr_before = 0;

		for (end = start; end < count && items[end].name == items[start].name &&
				  items[end].is_site == items[start].is_site;
		     end++)
			nr_before += items[end].side == DIFF_BEFORE;
		match_runs(diff, &diff->tables[table], (struct run){ items + start, nr_before },
			   (struct run){ items + start + nr_before, end - start - nr_before });
	}
	vec__free(&diff->items[table]);
	vec__sort(&diff->tables[table], compare_rows);
}
