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

#define BUCKETS_PER_SYMBOL 2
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

/* The buckets span the code alone, which a large array would squeeze into a few of them. */
static void fill_buckets(struct symtab *symtab)
{
	size_t count = symtab->entries.count, last = count - 1, entry = 0;
	const struct extent *extents = symtab->extents;
	u64 span;

	while (last && symtab->entries.at[last].symbol.is_variable)
		last--;
	span = extents[last].start - extents->start;
	for (symtab->bucket_shift = 0; span >> symtab->bucket_shift > BUCKETS_PER_SYMBOL * count;)
		symtab->bucket_shift++;
	symtab->last_bucket = span >> symtab->bucket_shift;
	symtab->first_in_bucket =
		must_realloc(symtab->first_in_bucket, symtab->last_bucket + 2UL, sizeof(u32));
	for (u64 bucket = 0; bucket <= symtab->last_bucket; bucket++) {
		while (entry + 1 < count &&
		       extents[entry + 1].start - extents->start <= bucket << symtab->bucket_shift)
			entry++;
		symtab->first_in_bucket[bucket] = entry;
	}
	symtab->first_in_bucket[symtab->last_bucket + 1] = count - 1;
}

void symtab__seal(struct symtab *symtab)
{
	size_t count = symtab->entries.count;

	if (!count)
		return;
	sort_entries(symtab);
	/* A search looks up to two entries ahead. */
	symtab->extents = must_realloc(symtab->extents, count + 2, sizeof(*symtab->extents));
	symtab->extents[count] = symtab->extents[count + 1] = (struct extent){ UINT64_MAX, 0 };
	for (size_t i = 0; i < count; i++) {
		struct symtab_entry *entry = &symtab->entries.at[i];

		symtab->extents[i] = (struct extent){ entry->symbol.start, entry->symbol.size };
		entry->enclosing = symtab__cover(symtab, i, entry->symbol.start);
	}
	fill_buckets(symtab);
}

void symtab__free(struct symtab *symtab)
{
	vec__each(entry, &symtab->entries)
		forget_name(entry);
	vec__free(&symtab->entries);
	free(symtab->extents);
	free(symtab->first_in_bucket);
	arena__free(&symtab->names);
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
