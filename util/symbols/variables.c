// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/variables.h"

#include "util/symbols/type-reader.h"

#define POINTER_SIZE 8

struct variables {
	struct binary *binary;
	struct debug_reader *reader;
	struct type_reader types;
	Dwarf_CFI *eh_frame;
};

/* What is being read of a function, and of one variable in it. */
struct scope_walk {
	struct variables *variables;
	struct function *function;
	Dwarf_Op frame_base; /* its atom is 0 if it is not a simple one */
	Dwarf_Die *scope;
	struct variable variable;
};

struct variables *variables__open(struct dso *dso)
{
	struct binary *binary = binary__of(dso);
	struct debug_info *info = binary__debug_info(binary);
	struct variables *variables;

	if (!info)
		return NULL;
	variables = must_calloc(1, sizeof(*variables));
	variables->binary = binary;
	variables->reader = debug_reader__new(info);
	type_reader__init(&variables->types, variables->reader);
	pthread_mutex_lock(&binary->lock);
	variables->eh_frame = dwarf_getcfi_elf(binary->image->elf);
	pthread_mutex_unlock(&binary->lock);
	return variables;
}

void variables__close(struct variables *variables)
{
	if (!variables)
		return;
	type_reader__free(&variables->types);
	debug_reader__free(variables->reader);
	dwarf_cfi_end(variables->eh_frame);
	free(variables);
}

enum arch variables__arch(const struct variables *variables)
{
	const GElf_Ehdr *header = &variables->binary->image->header;

	if (header->e_ident[EI_CLASS] != ELFCLASS64)
		return ARCH_OTHER;
	if (header->e_machine == EM_X86_64)
		return ARCH_X86_64;
	return header->e_machine == EM_AARCH64 ? ARCH_ARM64 : ARCH_OTHER;
}

bool variables__is_absolute_address(const struct variables *variables, u64 number)
{
	const struct elf_file *image = variables->binary->image;
	u64 address;

	return image->header.e_type == ET_EXEC && elf_file__to_dso_address(image, number, &address);
}

static bool find_in_unit(struct variables *variables, struct unit *unit, struct variable *variable)
{
	const struct span *span;

	if (!unit)
		return false;
	unit__index(unit);
	span = spans__find(&unit->variables, variable->vaddr);
	if (!span)
		return false;
	variable->name = die__string(&unit->dies.at[span->owner], DW_AT_name);
	variable->type = type_reader__type_of(&variables->types, &unit->dies.at[span->owner]);
	return true;
}

static const struct symtab_entry *symbol_at(const struct variables *variables, u64 vaddr)
{
	u64 address;

	if (!binary__to_dso_address(variables->binary, vaddr, &address))
		return NULL;
	return symtab__find(binary__symtab(variables->binary), address);
}

/* A search of all units is slow, and bound to fail for a virtual table or a guard. */
static bool may_have_entry(const struct symtab_entry *entry)
{
	return entry && entry->symbol.is_variable && !entry->size_is_guessed &&
	       !starts_with(entry->symbol.raw_name, "_ZT") &&
	       !starts_with(entry->symbol.raw_name, "_ZGV");
}

bool variables__at(struct variables *variables, u64 vaddr, u64 near, struct variable *variable)
{
	struct debug_reader *reader = variables->reader;
	const struct symtab_entry *entry = symbol_at(variables, vaddr);
	bool found;

	if (!may_have_entry(entry) ||
	    !binary__to_vaddr(variables->binary, entry->symbol.start, &variable->vaddr))
		return false;
	found = find_in_unit(variables, debug_reader__unit_at(reader, near), variable);
	for (size_t i = 0; !found && i < reader->nr_units; i++)
		found = find_in_unit(variables, debug_reader__unit(reader, i), variable);
	return found && variable->type;
}

const struct data_type *variables__target_at(struct variables *variables,
					     const struct data_type *type, u64 offset)
{
	const struct data_type *target;

	while (type && type->kind != TYPE_POINTER)
		type = data_type__enter(type, &offset);
	target = type && !offset ? type_reader__target(&variables->types, type) : NULL;
	return target && target->size ? target : NULL;
}

static const struct data_type *returned_by(struct variables *variables, Dwarf_Die *function)
{
	const struct data_type *type = type_reader__type_of(&variables->types, function);

	/* A class of that size may be returned through memory instead. */
	return type && type->kind == TYPE_POINTER ? variables__target_at(variables, type, 0) : NULL;
}

static Dwarf_Die *find_function(struct variables *variables, u64 vaddr)
{
	struct unit *unit = debug_reader__unit_at(variables->reader, vaddr);

	return unit ? unit__function(unit, vaddr) : NULL;
}

const struct data_type *variables__returned_by(struct variables *variables, u64 entry)
{
	Dwarf_Die *function = find_function(variables, entry);

	return function ? returned_by(variables, function) : NULL;
}

bool variables__frame_rule(struct variables *variables, u64 vaddr, u32 *reg, s64 *offset)
{
	Dwarf_Frame *frame;
	Dwarf_Op *rule;
	size_t count;
	bool is_simple;

	if (dwarf_cfi_addrframe(variables->eh_frame, vaddr, &frame) &&
	    dwarf_cfi_addrframe(dwarf_getcfi(variables->reader->dwarf), vaddr, &frame))
		return false;
	is_simple =
		!dwarf_frame_cfa(frame, &rule, &count) && count == 1 && rule->atom == DW_OP_bregx;
	if (is_simple) {
		*reg = rule->number;
		*offset = rule->number2;
	}
	free(frame);
	return is_simple;
}

static bool is_register(const Dwarf_Op *step)
{
	return step->atom >= DW_OP_reg0 && step->atom <= DW_OP_reg31;
}

/* Reads a step that computes a register plus an offset. */
static bool read_sum(const struct scope_walk *walk, const Dwarf_Op *step,
		     struct object_place *place)
{
	place->offset = step->number;
	if (step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31)
		place->reg = step->atom - DW_OP_breg0;
	else if (step->atom == DW_OP_fbreg && walk->frame_base.atom == DW_OP_call_frame_cfa)
		place->reg = REGISTER_CFA;
	else if (step->atom == DW_OP_fbreg && is_register(&walk->frame_base))
		place->reg = walk->frame_base.atom - DW_OP_reg0;
	else
		return false;
	return true;
}

/* The type of the part of a variable that a piece holds, or NULL. */
static const struct data_type *type_of_piece(const struct data_type *type, u64 offset, u64 size)
{
	while (type && (offset || type->size != size))
		type = data_type__enter(type, &offset);
	return type;
}

/* `steps` tell where the `size` bytes at `offset` in the variable are. */
static bool read_piece(const struct scope_walk *walk, const Dwarf_Op *steps, size_t count,
		       u64 offset, u64 size, struct object_place *place)
{
	const struct data_type *type = walk->variable.type;

	if (count == 1 && read_sum(walk, steps, place)) {
		place->is_variable = true;
		place->type = type_of_piece(type, offset, size);
		place->variable = place->type == type ? walk->variable.name : NULL;
		return place->type;
	}
	if (count == 1 && is_register(steps)) {
		place->reg = steps->atom - DW_OP_reg0;
		place->offset = 0;
	} else if (count != 2 || steps[1].atom != DW_OP_stack_value ||
		   !read_sum(walk, steps, place)) {
		return false;
	}
	place->is_variable = false;
	place->variable = NULL;
	place->type =
		size == POINTER_SIZE ? variables__target_at(walk->variables, type, offset) : NULL;
	return place->type;
}

/* A location without a range of its own holds throughout the scope. */
static void add_place(const struct scope_walk *walk, struct object_place place)
{
	Dwarf_Addr base;

	if (place.start || place.end != (u64)-1) {
		vec__push(&walk->function->places, place);
		return;
	}
	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(walk->scope, at, &base, &place.start, &place.end)) > 0;)
		vec__push(&walk->function->places, place);
}

static void add_location(const struct scope_walk *walk, const Dwarf_Op *steps, size_t count,
			 struct object_place place)
{
	size_t first = 0;
	u64 offset = 0;

	for (size_t i = 0; i < count; i++) {
		if (steps[i].atom == DW_OP_bit_piece)
			return;
		if (steps[i].atom != DW_OP_piece)
			continue;
		if (read_piece(walk, steps + first, i - first, offset, steps[i].number, &place))
			add_place(walk, place);
		offset += steps[i].number;
		first = i + 1;
	}
	if (!first && read_piece(walk, steps, count, 0, walk->variable.type->size, &place))
		add_place(walk, place);
}

static void add_variable(struct scope_walk *walk, Dwarf_Die *die)
{
	struct object_place place = { 0 };
	Dwarf_Attribute location;
	Dwarf_Addr base;
	Dwarf_Op *steps;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return;
	walk->variable.name = die__string(die, DW_AT_name);
	walk->variable.type = type_reader__type_of(&walk->variables->types, die);
	if (!walk->variable.type)
		return;
	for (ptrdiff_t at = 0; (at = dwarf_getlocations(&location, at, &base, &place.start,
							&place.end, &steps, &count)) > 0;)
		add_location(walk, steps, count, place);
}

static void add_call(const struct scope_walk *walk, Dwarf_Die *die, unsigned int return_attribute,
		     unsigned int callee_attribute)
{
	Dwarf_Attribute attribute;
	struct typed_call call;
	Dwarf_Die callee;

	if (dwarf_formaddr(dwarf_attr(die, return_attribute, &attribute), &call.return_address) ||
	    !dwarf_formref_die(dwarf_attr(die, callee_attribute, &attribute), &callee))
		return;
	call.target = returned_by(walk->variables, &callee);
	if (call.target)
		vec__push(&walk->function->calls, call);
}

static void walk_scope(struct scope_walk walk, Dwarf_Die *scope, int depth)
{
	Dwarf_Die die;

	if (dwarf_hasattr(scope, DW_AT_ranges) || dwarf_hasattr(scope, DW_AT_high_pc))
		walk.scope = scope;
	die__each_child(die, scope) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_variable(&walk, &die);
		else if (tag == DW_TAG_call_site)
			add_call(&walk, &die, DW_AT_call_return_pc, DW_AT_call_origin);
		else if (tag == DW_TAG_GNU_call_site)
			add_call(&walk, &die, DW_AT_low_pc, DW_AT_abstract_origin);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 depth < MAX_DIE_DEPTH)
			walk_scope(walk, &die, depth + 1);
	}
}

static int compare_ranges(const void *a, const void *b)
{
	return compare_u64(((const struct code_range *)a)->start,
			   ((const struct code_range *)b)->start);
}

static void read_code(const struct elf_file *image, Dwarf_Die *die, struct function *function)
{
	struct code_range range;
	Dwarf_Addr base;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;) {
		range.bytes = elf_file__bytes_at(image, range.start, range.end - range.start);
		if (range.bytes)
			vec__push(&function->code, range);
	}
	if (function->code.count)
		function->entry = function->code.at[0].start;
	vec__sort(&function->code, compare_ranges);
}

static bool is_variant(const struct variables *variables, u64 entry)
{
	const struct symtab_entry *found = symbol_at(variables, entry);

	return !found || strchr(found->symbol.raw_name, '.');
}

bool variables__find_entry(struct variables *variables, u64 vaddr, u64 *entry)
{
	Dwarf_Die *function = find_function(variables, vaddr);
	Dwarf_Addr base, end;

	return function && dwarf_ranges(function, 0, &base, entry, &end) > 0;
}

void variables__describe_function(struct variables *variables, u64 vaddr, struct function *function)
{
	struct scope_walk walk = { .variables = variables, .function = function };
	Dwarf_Attribute frame_base;
	Dwarf_Op *steps;
	size_t count;

	*function = (struct function){ 0 };
	walk.scope = find_function(variables, vaddr);
	if (!walk.scope)
		return;
	if (dwarf_attr(walk.scope, DW_AT_frame_base, &frame_base) &&
	    !dwarf_getlocation(&frame_base, &steps, &count) && count == 1)
		walk.frame_base = steps[0];
	read_code(variables->binary->image, walk.scope, function);
	/* The compiler's own variants of a function, such as f.isra.0, may return nothing. */
	if (!is_variant(variables, function->entry))
		function->result = type_reader__type_of(&variables->types, walk.scope);
	walk_scope(walk, walk.scope, 0);
}

void function__free(struct function *function)
{
	vec__free(&function->code);
	vec__free(&function->places);
	vec__free(&function->calls);
}
