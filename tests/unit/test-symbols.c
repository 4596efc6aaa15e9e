// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "tests/unit/unit.h"
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/sample/type-finder.h"
#include "util/symbols/symbol-list.h"

static const struct data_type word = { .name = "long", .size = 8 };
static const struct data_type byte = { .name = "char", .size = 1 };

static const struct type_member tally_members[] = { { "flag", &byte, 0, 1 },
						    { "hits", &word, 8, 8 } };
static const struct data_type tally = { .name = "struct tally",
					.size = 16,
					.kind = TYPE_RECORD,
					.members = tally_members,
					.nr_members = 2 };
static const struct data_type tallies = {
	.name = "struct tally[4]", .size = 64, .kind = TYPE_ARRAY, .element = &tally
};

static const struct type_member shop_members[] = { { "wide", &word, 0, 8 },
						   { "narrow", &byte, 0, 1 },
						   { "stats", &tallies, 8, 64 } };
static const struct data_type shop = { .name = "struct shop",
				       .size = 72,
				       .kind = TYPE_RECORD,
				       .members = shop_members,
				       .nr_members = 3 };

static void assert_members(const char *variable, u64 from, u64 to, const char *expected)
{
	data_members_t members = { 0 };
	struct text text = { 0 };

	data_type__members(&shop, variable, from, to, &members);
	vec__each(member, &members)
		text__printf(&text, "%s@%lu+%lu ", member->path, member->offset, member->size);
	assert_string_equal(text__cstring(&text), expected);
	data_members__free(&members);
	text__free(&text);
}

static void members_in_a_range_leave_out_padding(UNUSED void **state)
{
	assert_members(NULL, 0, 24,
		       "{wide|narrow}@0+1 wide@1+7 stats[0].flag@8+1 stats[0].hits@16+8 ");
	assert_members("shop", 52, 1000,
		       "shop.stats[2].hits@48+8 shop.stats[3].flag@56+1 shop.stats[3].hits@64+8 ");
	assert_members(NULL, 9, 16, "");
}

static void an_allocation_gives_the_index_only_if_it_fits(UNUSED void **state)
{
	struct data_access access = { .type = &shop, .offset = 16, .index_is_unknown = true };

	data_access__place_in(&access, 48, 100);
	data_access__place_in(&access, 40, 144);
	assert_true(access.index_is_unknown);
	data_access__place_in(&access, 72 + 48, 144);
	assert_false(access.index_is_unknown);
	assert_int_equal(access.offset, 48);
}

static const struct symtab_entry *innermost_by_scan(const struct symtab *symtab, u64 address)
{
	const struct symtab_entry *found = NULL;

	vec__each(entry, &symtab->entries)
		if (address - entry->symbol.start < entry->symbol.size)
			found = entry;
	return found;
}

static void the_search_finds_the_innermost_of_overlapping_symbols(UNUSED void **state)
{
	for (u64 seed = 0; seed < 50; seed++) {
		struct symtab symtab = { 0 };

		for (u64 i = 0; i < seed; i++)
			symtab__add(&symtab, hash_word(seed, i) >> 55,
				    1 + (hash_word(i, ~seed) >> 58), "", STT_FUNC, STB_GLOBAL);
		symtab__seal(&symtab);
		for (u64 address = 0; address < 600; address++)
			assert_ptr_equal(symtab__find(&symtab, address),
					 innermost_by_scan(&symtab, address));
		symtab__free(&symtab);
	}
}

static void symbol_lists_may_be_cut_anywhere(UNUSED void **state)
{
	static const char list[] = "0x10 T start\r\n\n 20 t probe\t[disk]\n30 8 a method\n";

	for (size_t size = 0; size < sizeof(list); size++) {
		char *map = must_strndup(list, size);
		struct symtab symtab = { 0 };
		struct kallsyms kallsyms;

		kallsyms__parse(&kallsyms, must_strndup(list, size));
		assert_int_equal(kallsyms__address(&kallsyms, "start"), size >= 12 ? 0x10 : 0);
		symtab__add_jit_map(&symtab, map);
		assert_int_equal(symtab.entries.count, size > sizeof(list) - sizeof("a method\n"));
		kallsyms__free(&kallsyms);
		symtab__free(&symtab);
		free(map);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(members_in_a_range_leave_out_padding),
		cmocka_unit_test(an_allocation_gives_the_index_only_if_it_fits),
		cmocka_unit_test(the_search_finds_the_innermost_of_overlapping_symbols),
		cmocka_unit_test(symbol_lists_may_be_cut_anywhere),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
