// SPDX-License-Identifier: GPL-2.0
/*
 * Finds functions and variables in a compilation unit. libdw's own searches walk the unit anew for
 * each address; this walks it once.
 */
#include <sys/stat.h>

#include "util/symbols/debug-info.h"

bool die__number(Dwarf_Die *die, unsigned int attribute, u64 *value)
{
	Dwarf_Attribute found;

	return !dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), value);
}

const char *die__string(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

bool operation__address(Dwarf_Attribute *location, const Dwarf_Op *operation, u64 *vaddr)
{
	Dwarf_Attribute indexed;

	if (operation->atom == DW_OP_addr) {
		*vaddr = operation->number;
		return true;
	}
	return (operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index) &&
	       !dwarf_getlocation_attr(location, operation, &indexed) &&
	       !dwarf_formaddr(&indexed, vaddr);
}

static void add_span(struct unit *unit, spans_t *spans, Dwarf_Die *die, u64 start, u64 end)
{
	if (!start || start >= end)
		return;
	vec__push(spans, (struct span){ .start = start, .end = end, .owner = unit->dies.count });
	vec__push(&unit->dies, *die);
}

static void add_function(struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		add_span(unit, &unit->functions, die, start, end);
}

static void add_variable(struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Attribute location;
	u64 vaddr, size;
	Dwarf_Op *steps;
	Dwarf_Die type;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &steps, &count) || !count ||
	    !operation__address(&location, steps, &vaddr))
		return;
	/* clang merges a unit's variables for arm64, and gives each as an offset from the first. */
	if (count == 2 && steps[1].atom == DW_OP_plus_uconst)
		vaddr += steps[1].number;
	else if (count != 1)
		return;
	if (die__reference(die, DW_AT_type, &type) && !dwarf_aggregate_size(&type, &size))
		add_span(unit, &unit->variables, die, vaddr, vaddr + size);
}

static void index_children(struct unit *unit, Dwarf_Die *parent, int depth, bool in_function)
{
	Dwarf_Die die;

	if (depth > MAX_DIE_DEPTH)
		return;
	die__each_child(die, parent) {
		switch (dwarf_tag(&die)) {
		case DW_TAG_variable:
			add_variable(unit, &die);
			break;
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				break;
			add_function(unit, &die);
			index_children(unit, &die, depth + 1, true);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			if (depth == 0 && !dwarf_hasattr(&die, DW_AT_declaration))
				vec__push(&unit->records, die);
			/* Lambdas, local classes and Rust's types have their code inside them. */
			if (in_function || dwarf_srclang(&unit->die) == DW_LANG_Rust)
				index_children(unit, &die, depth + 1, in_function);
			break;
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_lexical_block:
			index_children(unit, &die, depth + 1, in_function);
			break;
		default:
			break;
		}
	}
}

/* With -gsplit-dwarf the entries are in a .dwo file, which libdw opens whatever it is. */
static bool find_split_unit(struct unit *unit, Dwarf_Die *split)
{
	const char *name = die__string(&unit->die, DW_AT_dwo_name)
				   ?: die__string(&unit->die, DW_AT_GNU_dwo_name);
	const char *directory = die__string(&unit->die, DW_AT_comp_dir);
	struct stat status;
	bool is_regular;
	char *path;

	if (!name)
		return false;
	path = must_asprintf("%s/%s", name[0] != '/' && directory ? directory : "", name);
	is_regular = !stat(path, &status) && S_ISREG(status.st_mode);
	free(path);
	return is_regular &&
	       !dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, split, NULL, NULL, NULL) && split->cu;
}

void unit__index(struct unit *unit)
{
	Dwarf_Die split;

	if (unit->is_indexed)
		return;
	unit->is_indexed = true;
	index_children(unit, find_split_unit(unit, &split) ? &split : &unit->die, 0, false);
	spans__sort(&unit->functions);
	spans__sort(&unit->variables);
}

static bool find_inner_scope(Dwarf_Die *outer, u64 vaddr, Dwarf_Die *inner, int depth)
{
	Dwarf_Die die;

	die__each_child(die, outer) {
		int tag = dwarf_tag(&die);

		if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine)
			continue;
		if (dwarf_haspc(&die, vaddr) > 0) {
			*inner = die;
			return true;
		}
		/* gcc leaves the range off some blocks that hold others. */
		if (tag == DW_TAG_lexical_block && depth < MAX_DIE_DEPTH &&
		    !dwarf_hasattr(&die, DW_AT_ranges) && !dwarf_hasattr(&die, DW_AT_low_pc) &&
		    find_inner_scope(&die, vaddr, inner, depth + 1))
			return true;
	}
	return false;
}

void unit__scopes(struct unit *unit, u64 vaddr, dies_t *scopes)
{
	const struct span *function;
	Dwarf_Die scope;

	unit__index(unit);
	function = spans__find(&unit->functions, vaddr);
	if (!function)
		return;
	scope = unit->dies.at[function->owner];
	do
		vec__push(scopes, scope);
	while (scopes->count < MAX_DIE_DEPTH &&
	       find_inner_scope(&vec__last(scopes), vaddr, &scope, 0));
}
