// SPDX-License-Identifier: GPL-2.0
/*
 * A type is read with everything that it contains, so that it can be used without a lock. What its
 * pointers lead to is read only when one is followed, or each type would pull in the whole program.
 */
#include "util/symbols/type-reader.h"

#include "util/base/text.h"

#define MAX_DIMENSIONS 16
#define MAX_NAME_STEPS 16
#define MAX_MEMBERS 65536
#define MAX_TYPE_SIZE BIT(48)

struct read_type {
	struct data_type type;
	Dwarf_Die die; /* of a pointer */
};

struct known_type {
	const void *die;
	const struct data_type *type; /* NULL while it is being read, which ends any cycle */
};

typedef VEC(struct type_member) type_members_t;

static const struct data_type *read_type(struct type_reader *types, Dwarf_Die *die, int depth);

void type_reader__init(struct type_reader *types, struct debug_reader *reader)
{
	*types = (struct type_reader){ .reader = reader, .by_die = TABLE_OF(struct known_type, 1) };
}

void type_reader__free(struct type_reader *types)
{
	table__free(&types->by_die);
	arena__free(&types->arena);
}

/* Follows DW_AT_type, and the stub that stands for a type in a type unit. */
static bool find_type(Dwarf_Die *die, Dwarf_Die *type)
{
	if (!die__reference(die, DW_AT_type, type))
		return false;
	die__reference(type, DW_AT_signature, type);
	return true;
}

static const struct data_type *read_type_of(struct type_reader *types, Dwarf_Die *die, int depth)
{
	Dwarf_Die type;

	return find_type(die, &type) ? read_type(types, &type, depth + 1) : NULL;
}

static struct data_type *new_type(struct type_reader *types, struct data_type contents)
{
	struct read_type *made = arena__alloc(&types->arena, sizeof(*made));

	made->type = contents;
	return &made->type;
}

/* Empties `text`. */
static const char *keep(struct type_reader *types, struct text *text)
{
	const char *kept = arena__string(&types->arena, text__cstring(text), text->length);

	text__free(text);
	return kept;
}

static const char *keyword_of(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
		return "struct ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	default:
		return "";
	}
}

static void append_name(struct text *text, Dwarf_Die *die, int steps)
{
	const char *name = die__string(die, DW_AT_name);
	int tag = dwarf_tag(die);
	Dwarf_Die inner;

	if (name || *keyword_of(tag) || tag == DW_TAG_class_type) {
		text__printf(text, "%s%s", keyword_of(tag), name ?: "(unnamed)");
		return;
	}
	if (tag == DW_TAG_subroutine_type) {
		text__string(text, "(function)");
		return;
	}
	if (steps < MAX_NAME_STEPS && find_type(die, &inner))
		append_name(text, &inner, steps + 1);
	else
		text__string(text, "void");
	if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type)
		text__char(text, '*');
	else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
		text__char(text, '&');
	else if (tag == DW_TAG_array_type)
		text__string(text, "[]");
}

static struct data_type *new_named(struct type_reader *types, Dwarf_Die *die, enum type_kind kind,
				   u64 size)
{
	struct text name = { 0 };

	append_name(&name, die, 0);
	return new_type(types, (struct data_type){
				       .name = keep(types, &name), .kind = kind, .size = size });
}

static const struct data_type *read_pointer(struct type_reader *types, Dwarf_Die *die)
{
	struct data_type *type;
	Dwarf_Die unit;
	u8 size = 0;

	dwarf_diecu(die, &unit, &size, NULL);
	type = new_named(types, die, TYPE_POINTER, size);
	((struct read_type *)type)->die = *die;
	return type;
}

static const struct data_type *read_typedef(struct type_reader *types, Dwarf_Die *die, int depth)
{
	const struct data_type *meant = read_type_of(types, die, depth);
	const char *name = die__string(die, DW_AT_name);
	struct read_type *alias;

	/* In C++ a class has a name of its own, and is known by many such as value_type. */
	if (!meant || !name ||
	    (die__is_cplusplus(die) && !strstr(meant->name, "(unnamed)") &&
	     (meant->kind != TYPE_SCALAR || ends_with(name, "_type"))))
		return meant;
	alias = (struct read_type *)new_type(types, *meant);
	alias->die = ((const struct read_type *)meant)->die;
	alias->type.name = name;
	return &alias->type;
}

/* 0 if it has no constant bound. */
static u64 count_of(Dwarf_Die *dimension)
{
	u64 count, lower = 0, upper;

	if (die__number(dimension, DW_AT_count, &count))
		return count;
	die__number(dimension, DW_AT_lower_bound, &lower);
	return die__number(dimension, DW_AT_upper_bound, &upper) ? upper - lower + 1 : 0;
}

static const struct data_type *array_of(struct type_reader *types, const struct data_type *element,
					u64 count)
{
	const char *bounds = element->kind == TYPE_ARRAY ? strchr(element->name, '[') : NULL;
	struct text name = { 0 };

	if (!element->size || count > MAX_TYPE_SIZE / element->size)
		return NULL;
	text__append(&name, element->name,
		     bounds ? (size_t)(bounds - element->name) : strlen(element->name));
	text__printf(&name, "[%.0lu]%s", count, bounds ?: "");
	return new_type(types, (struct data_type){ .name = keep(types, &name),
						   .kind = TYPE_ARRAY,
						   .size = count * element->size,
						   .is_open_ended = !count,
						   .element = element });
}

static const struct data_type *read_array(struct type_reader *types, Dwarf_Die *die, int depth)
{
	const struct data_type *type = read_type_of(types, die, depth);
	u64 counts[MAX_DIMENSIONS];
	size_t nr_dimensions = 0;
	Dwarf_Die child;

	die__each_child(child, die)
		if (dwarf_tag(&child) == DW_TAG_subrange_type && nr_dimensions < MAX_DIMENSIONS)
			counts[nr_dimensions++] = count_of(&child);
	while (type && nr_dimensions)
		type = array_of(types, type, counts[--nr_dimensions]);
	return type;
}

/* False for a virtual base, whose place is known only at run time. */
static bool read_offset(Dwarf_Die *die, u64 *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *steps;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &location))
		return true;
	if (dwarf_getlocation(&location, &steps, &count) || count != 1 ||
	    steps->atom != DW_OP_plus_uconst)
		return false;
	*offset = steps->number;
	return true;
}

static void narrow_to_bits(struct type_reader *types, Dwarf_Die *die, struct type_member *member)
{
	u64 bits, first = member->offset * 8, storage = member->size;
	Dwarf_Attribute from_top;
	Dwarf_Sword skipped;

	if (!die__number(die, DW_AT_bit_size, &bits))
		return;
	/* Before DWARF 5, bits were counted from the most significant one of a storage unit. */
	if (!die__number(die, DW_AT_data_bit_offset, &first) &&
	    !dwarf_formsdata(dwarf_attr(die, DW_AT_bit_offset, &from_top), &skipped)) {
		bool is_big_endian = elf_getident(dwarf_getelf(types->reader->dwarf),
						  NULL)[EI_DATA] == ELFDATA2MSB;

		die__number(die, DW_AT_byte_size, &storage);
		first += is_big_endian ? (u64)skipped : storage * 8 - skipped - bits;
	}
	member->offset = first / 8;
	member->size = (first % 8 + bits + 7) / 8;
}

static void add_member(struct type_reader *types, Dwarf_Die *die, type_members_t *members,
		       int depth)
{
	struct type_member member = { .name = die__string(die, DW_AT_name) };

	if (dwarf_hasattr(die, DW_AT_declaration) || !read_offset(die, &member.offset))
		return;
	member.type = read_type_of(types, die, depth);
	if (!member.type)
		return;
	member.size = member.type->size;
	narrow_to_bits(types, die, &member);
	if (member.offset > MAX_TYPE_SIZE || member.size > MAX_TYPE_SIZE)
		return;
	if (member.name && (!data_type__is_record(member.type) || member.type->nr_members))
		vec__push(members, member);
	for (size_t i = 0; !member.name && i < member.type->nr_members; i++) {
		vec__push(members, member.type->members[i]);
		vec__last(members).offset += member.offset;
	}
}

static const struct data_type *read_record(struct type_reader *types, Dwarf_Die *die, int depth)
{
	type_members_t members = { 0 };
	struct type_member *kept;
	struct data_type *type;
	bool has_variants = false;
	Dwarf_Die child;
	u64 size;

	if (dwarf_hasattr(die, DW_AT_declaration))
		return debug_reader__find_definition(types->reader, die, &child)
			       ? read_type(types, &child, depth + 1)
			       : NULL;
	if (!die__number(die, DW_AT_byte_size, &size) || size > MAX_TYPE_SIZE)
		return NULL;
	die__each_child(child, die) {
		int tag = dwarf_tag(&child);

		has_variants |= tag == DW_TAG_variant_part;
		if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
		    members.count < MAX_MEMBERS)
			add_member(types, &child, &members, depth);
	}
	type = new_named(types, die, dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_RECORD,
			 size);
	if (has_variants) { /* a Rust enum */
		type->kind = TYPE_SCALAR;
		members.count = 0;
	}
	type->members = kept = arena__alloc(&types->arena, members.count * sizeof(*kept));
	vec__each(member, &members) {
		/* An empty array that is not last only marks a place. */
		if (member->size || member == &vec__last(&members))
			kept[type->nr_members++] = *member;
		type->is_open_ended = member->type->is_open_ended;
	}
	vec__free(&members);
	return type;
}

static const struct data_type *read_new_type(struct type_reader *types, Dwarf_Die *die, int depth)
{
	u64 size;

	switch (dwarf_tag(die)) {
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return read_type_of(types, die, depth);
	case DW_TAG_typedef:
		return read_typedef(types, die, depth);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return read_pointer(types, die);
	case DW_TAG_array_type:
		return read_array(types, die, depth);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return read_record(types, die, depth);
	default:
		if (dwarf_aggregate_size(die, &size) || size > MAX_TYPE_SIZE)
			return NULL;
		return new_named(types, die, TYPE_SCALAR, size);
	}
}

static const struct data_type *read_type(struct type_reader *types, Dwarf_Die *die, int depth)
{
	const struct known_type *known = table__find(&types->by_die, &die->addr);
	const struct data_type *type;
	u32 index;

	if (known || depth > MAX_DIE_DEPTH)
		return known ? known->type : NULL;
	index = table__index_of(&types->by_die, table__get(&types->by_die, &die->addr));
	type = read_new_type(types, die, depth);
	((struct known_type *)table__at(&types->by_die, index))->type = type;
	return type;
}

const struct data_type *type_reader__type_of(struct type_reader *types, Dwarf_Die *die)
{
	return read_type_of(types, die, 0);
}

const struct data_type *type_reader__target(struct type_reader *types,
					    const struct data_type *pointer)
{
	return read_type_of(types, &((struct read_type *)pointer)->die, 0);
}
