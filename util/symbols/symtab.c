// SPDX-License-Identifier: GPL-2.0
/*
 * Which of several names for an address is shown, and how far a symbol without a size reaches,
 * follow perf, so that reports agree. Names stay where they were read, and are demangled only when
 * shown: a large C++ program has a million of them, and a report shows a few hundred.
 */
#include "util/symbols/symtab.h"

#include <elf.h>

#include "util/base/sort.h"
#include "util/symbols/demangle.h"

#define LAST_SYMBOL_REACH (4 * KIB)

void symtab__add(struct symtab *symtab, u64 start, u64 size, const char *name, u8 type, u8 binding)
{
	vec__push(&symtab->entries, (struct symtab_entry){
					    .symbol = { start, min_u64(size, ~start), name,
							.is_variable = type == STT_OBJECT },
					    .type = type,
					    .binding = binding,
				    });
}

static u64 end_of(const struct symtab_entry *entry)
{
	return entry->symbol.start + entry->symbol.size;
}

static bool is_sorted(const struct symtab *symtab)
{
	for (size_t i = 1; i < symtab->entries.count; i++)
		if (symtab->entries.at[i - 1].symbol.start > symtab->entries.at[i].symbol.start)
			return false;
	return true;
}

static void sort_entries(struct symtab *symtab)
{
	size_t count = symtab->entries.count;
	struct symtab_entry *sorted;
	struct keyed *order;

	if (is_sorted(symtab))
		return;
	order = must_realloc(NULL, count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed){ symtab->entries.at[i].symbol.start, i };
	sort_keyed(order, count);
	sorted = must_realloc(NULL, symtab->entries.capacity, sizeof(*sorted));
	for (size_t i = 0; i < count; i++)
		sorted[i] = symtab->entries.at[order[i].value];
	free(order);
	free(symtab->entries.at);
	symtab->entries.at = sorted;
}

static void guess_sizes(struct symtab *symtab)
{
	vec__each(entry, &symtab->entries) {
		u64 start = entry->symbol.start;

		if (entry->symbol.size)
			continue;
		entry->size_is_guessed = true;
		if (entry == &vec__last(&symtab->entries))
			entry->symbol.size =
				align_up(start, LAST_SYMBOL_REACH) + LAST_SYMBOL_REACH - start;
		else
			entry->symbol.size = entry[1].symbol.start - start;
	}
}

static void forget_name(struct symtab_entry *entry)
{
	if (entry->shown_name != entry->symbol.raw_name)
		free((char *)entry->shown_name);
}

/* The variants of a constructor or destructor, C1 and C2, which demangle alike. */
static bool are_variants(const char *a, const char *b)
{
	size_t same = 0;

	while (a[same] && a[same] == b[same])
		same++;
	if (!a[same] || !b[same])
		return a[same] == b[same];
	return starts_with(a, "_Z") && same && strchr("CD", a[same - 1]) &&
	       !strcmp(a + same + 1, b + same + 1);
}

static bool has_better_name(const struct symtab *symtab, const struct symbol *challenger,
			    const struct symbol *holder)
{
	const char *new, *old;

	if (are_variants(challenger->raw_name, holder->raw_name))
		return false;
	new = symtab__name(symtab, challenger);
	old = symtab__name(symtab, holder);
	if (strspn(new, "_") != strspn(old, "_"))
		return strspn(new, "_") < strspn(old, "_");
	if (strlen(new) != strlen(old))
		return strlen(new) > strlen(old);
	return starts_with(old, "SyS") || starts_with(old, "compat_SyS");
}

/* Having a size counts most, then having a type, not being weak, and being global. */
static int rank(const struct symtab_entry *entry)
{
	return (entry->symbol.size != 0) << 3 | (entry->type != STT_NOTYPE) << 2 |
	       (entry->binding != STB_WEAK) << 1 | (entry->binding == STB_GLOBAL);
}

static bool is_better(const struct symtab *symtab, const struct symtab_entry *challenger,
		      const struct symtab_entry *holder)
{
	if (rank(challenger) != rank(holder))
		return rank(challenger) > rank(holder);
	return has_better_name(symtab, &challenger->symbol, &holder->symbol);
}

static void drop_aliases(struct symtab *symtab)
{
	size_t kept = 0;

	vec__each(entry, &symtab->entries) {
		struct symtab_entry *holder = kept ? &symtab->entries.at[kept - 1] : NULL;

		if (!holder || holder->symbol.start != entry->symbol.start) {
			symtab->entries.at[kept++] = *entry;
		} else if (is_better(symtab, entry, holder)) {
			forget_name(holder);
			*holder = *entry;
		} else {
			forget_name(entry);
		}
	}
	symtab->entries.count = kept;
}

void symtab__settle(struct symtab *symtab)
{
	sort_entries(symtab);
	guess_sizes(symtab);
	drop_aliases(symtab);
}

/* The entry that covers an address, among number `position` (from 1) and those around it. */
static u32 find_cover(const struct symtab *symtab, u32 position, u64 address)
{
	while (position && address >= end_of(&symtab->entries.at[position - 1]))
		position = symtab->entries.at[position - 1].enclosing;
	return position;
}

void symtab__seal(struct symtab *symtab)
{
	sort_entries(symtab);
	symtab->starts = must_realloc(symtab->starts, symtab->entries.count + 1, sizeof(u64));
	for (size_t i = 0; i < symtab->entries.count; i++) {
		struct symtab_entry *entry = &symtab->entries.at[i];

		symtab->starts[i] = entry->symbol.start;
		entry->enclosing = find_cover(symtab, i, entry->symbol.start);
	}
}

void symtab__free(struct symtab *symtab)
{
	vec__each(entry, &symtab->entries)
		forget_name(entry);
	vec__free(&symtab->entries);
	free(symtab->starts);
	arena__free(&symtab->names);
}

struct symtab_entry *symtab__find(const struct symtab *symtab, u64 address)
{
	size_t count = symtab->entries.count;
	const u64 *last = symtab->starts;
	u32 position;

	if (!count || address < *last)
		return NULL;
	/* Without a branch: data addresses are as good as random. */
	for (; count > 1; count -= count / 2)
		last += last[count / 2] <= address ? count / 2 : 0;
	position = find_cover(symtab, last - symtab->starts + 1, address);
	return position ? &symtab->entries.at[position - 1] : NULL;
}

const char *symtab__name(const struct symtab *symtab, const struct symbol *symbol)
{
	struct symtab_entry *entry = (struct symtab_entry *)symbol;
	const char *shown = __atomic_load_n(&entry->shown_name, __ATOMIC_ACQUIRE);
	char *plain;

	if (likely(shown))
		return shown;
	plain = symtab->demangles ? demangle(symbol->raw_name) : NULL;
	if (__atomic_compare_exchange_n(&entry->shown_name, &shown, plain ?: symbol->raw_name,
					false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		return plain ?: symbol->raw_name;
	free(plain);
	return shown;
}
