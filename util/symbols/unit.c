// SPDX-License-Identifier: GPL-2.0
/*
 * Finds functions and variables in a compilation unit. libdw's own searches walk the unit anew for
 * each address; this walks it once.
 */
#include <sys/stat.h>

#include "util/symbols/debug-info.h"

struct known_class {
	u64 name_hash;
	Dwarf_Die die;
};

/* Where in a unit the walk is. */
struct nesting {
	int depth;
	int language;
	bool in_function;
	u64 name_hash; /* of the namespaces around it */
};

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

bool die__is_cplusplus(Dwarf_Die *die)
{
	Dwarf_Die unit;

	switch (dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL))) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return true;
	default:
		return false;
	}
}

static u64 hash_name(u64 hash, Dwarf_Die *die)
{
	for (const char *name = dwarf_diename(die); name && *name; name++)
		hash = hash_word(hash, *name);
	return hash_word(hash, ':');
}

static bool operation__address(Dwarf_Attribute *location, const Dwarf_Op *operation, u64 *vaddr)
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
	u64 vaddr;
	Dwarf_Op *steps;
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
	add_span(unit, &unit->variables, die, vaddr, vaddr + 1);
}

static void add_class(struct unit *unit, Dwarf_Die *die, u64 scope_hash)
{
	u64 hash;

	if (dwarf_hasattr(die, DW_AT_declaration))
		return;
	hash = hash_name(scope_hash, die);
	((struct known_class *)table__get(&unit->classes, &hash))->die = *die;
}

static void index_children(struct unit *unit, Dwarf_Die *parent, struct nesting nesting)
{
	Dwarf_Die die;

	if (nesting.depth++ > MAX_DIE_DEPTH)
		return;
	die__each_child(die, parent) {
		struct nesting inner = nesting;

		switch (dwarf_tag(&die)) {
		case DW_TAG_variable:
			add_variable(unit, &die);
			continue;
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				continue;
			add_function(unit, &die);
			inner.in_function = true;
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			/* Lambdas, local classes and Rust's types have their code inside them. */
			if (nesting.in_function || nesting.language == DW_LANG_Rust)
				break;
			add_class(unit, &die, nesting.name_hash);
			continue;
		case DW_TAG_namespace:
			inner.name_hash = hash_name(nesting.name_hash, &die);
			break;
		case DW_TAG_module:
		case DW_TAG_lexical_block:
			break;
		default:
			continue;
		}
		index_children(unit, &die, inner);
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
	Dwarf_Die split, *root;

	if (unit->is_indexed)
		return;
	unit->is_indexed = true;
	unit->classes = TABLE_OF(struct known_class, 1);
	root = find_split_unit(unit, &split) ? &split : &unit->die;
	index_children(unit, root, (struct nesting){ .language = dwarf_srclang(root) });
	spans__sort(&unit->functions);
	spans__sort(&unit->variables);
}

Dwarf_Die *unit__function(struct unit *unit, u64 vaddr)
{
	const struct span *span;

	unit__index(unit);
	span = spans__find(&unit->functions, vaddr);
	return span ? &unit->dies.at[span->owner] : NULL;
}

/* Descends to a DIE through the children that hold it. False unless it is only in namespaces. */
static bool hash_qualified_name(Dwarf_Die *die, u64 *hash)
{
	Dwarf_Die scope, child;

	*hash = 0;
	if (!dwarf_diecu(die, &scope, NULL, NULL))
		return false;
	for (int depth = 0; depth < MAX_DIE_DEPTH; depth++) {
		Dwarf_Die holder = { 0 };

		die__each_child(child, &scope) {
			if (child.addr > die->addr)
				break;
			holder = child;
		}
		if (!holder.addr)
			return false;
		*hash = hash_name(*hash, &holder);
		if (holder.addr == die->addr)
			return true;
		if (dwarf_tag(&holder) != DW_TAG_namespace || !dwarf_diename(&holder))
			return false;
		scope = holder;
	}
	return false;
}

bool debug_reader__find_definition(struct debug_reader *reader, Dwarf_Die *declaration,
				   Dwarf_Die *definition)
{
	u64 hash;

	/* Only C++ promises that one name means one type throughout a program. */
	if (!die__is_cplusplus(declaration) || !hash_qualified_name(declaration, &hash))
		return false;
	for (size_t i = 0; i < reader->nr_units; i++) {
		struct unit *unit = debug_reader__unit(reader, i);
		const struct known_class *known;

		unit__index(unit);
		known = table__find(&unit->classes, &hash);
		if (known) {
			*definition = known->die;
			return true;
		}
	}
	return false;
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
	const Dwarf_Die *function = unit__function(unit, vaddr);
	Dwarf_Die scope;

	if (!function)
		return;
	scope = *function;
	do
		vec__push(scopes, scope);
	while (scopes->count < MAX_DIE_DEPTH &&
	       find_inner_scope(&vec__last(scopes), vaddr, &scope, 0));
}
