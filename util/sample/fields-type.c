// SPDX-License-Identifier: GPL-2.0
/* The type of a sample's data, the member, and the cache line within the type. */
#include "util/sample/field.h"
#include "util/sample/type-finder.h"

enum {
	PART_TYPE,
	PART_OFFSET,
	PART_INDEX_IS_UNKNOWN,
	PART_VARIABLE
};

/* A longer array is one row for each member, and not one for each element too. */
#define LONGEST_LISTED_ARRAY 64

static void *open_finder(UNUSED struct recording *recording, unsigned int nr_workers)
{
	return type_finder__new(nr_workers);
}

static void close_finder(void *finder)
{
	type_finder__free(finder);
}

static struct data_access access_of(const struct field_use *use, unsigned int worker,
				    const struct batch *batch, size_t i)
{
	struct data_access access;

	if (!type_finder__find(use->state, worker, batch__mapping(batch, COL_CODE_MAP, i),
			       batch->column[COL_IP][i], batch__mapping(batch, COL_DATA_MAP, i),
			       batch->column[COL_ADDR][i], &access))
		return (struct data_access){ 0 };
	return access;
}

static void extract_type(const struct field_use *use, unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++)
		values->part[PART_TYPE][i] = (u64)access_of(use, worker, batch, i).type;
}

static void extract_member(const struct field_use *use, unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct data_access access = access_of(use, worker, batch, i);
		/* A struct is the same whichever way it is reached, but "[3]" needs a name. */
		bool is_array = access.type && access.type->kind == TYPE_ARRAY;

		values->part[PART_TYPE][i] = (u64)access.type;
		values->part[PART_OFFSET][i] =
			data_type__fold(access.type, access.offset, LONGEST_LISTED_ARRAY);
		values->part[PART_INDEX_IS_UNKNOWN][i] = access.index_is_unknown;
		values->part[PART_VARIABLE][i] = is_array ? (u64)access.variable : 0;
	}
}

static void extract_line(const struct field_use *use, unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	extract_member(use, worker, batch, values);
	for (size_t i = 0; i < batch->count; i++)
		values->part[PART_OFFSET][i] /= use->recording->env->cacheline_size;
}

static const struct data_type *type_in(const struct field_value *value)
{
	return (const struct data_type *)value->part[PART_TYPE];
}

static const char *name_in(const struct field_value *value)
{
	return type_in(value) ? type_in(value)->name : "(unknown)";
}

static void print_type(UNUSED const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	text__string(out, name_in(value));
}

static void print_member(const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	u64 longest = value->part[PART_INDEX_IS_UNKNOWN] ? FOLD_ALL : LONGEST_LISTED_ARRAY;
	const struct data_type *type = type_in(value);
	struct data_member member = { 0 };

	print_type(use, value, out);
	if (!type || (!type->size && !type->is_open_ended))
		return;
	data_type__member(type, (const char *)value->part[PART_VARIABLE], value->part[PART_OFFSET],
			  longest, &member);
	text__printf(out, " +%#lx (%s)", value->part[PART_OFFSET],
		     member.path && *member.path ? member.path : "no field");
	free(member.path);
}

static void print_line(UNUSED const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	text__printf(out, "%s: cache-line %lu", name_in(value), value->part[PART_OFFSET]);
}

/* Each compilation unit has its own copy of a type. */
static int compare_types(UNUSED const struct field_use *use, const struct field_value *a,
			 const struct field_value *b)
{
	int order = strcmp(name_in(a), name_in(b));

	if (order || !type_in(a) || !type_in(b))
		return order;
	return compare_u64(type_in(a)->size, type_in(b)->size);
}

static int compare_lines(const struct field_use *use, const struct field_value *a,
			 const struct field_value *b)
{
	return compare_types(use, a, b) ?: compare_u64(a->part[PART_OFFSET], b->part[PART_OFFSET]);
}

static int compare_members(const struct field_use *use, const struct field_value *a,
			   const struct field_value *b)
{
	struct text first = { 0 }, second = { 0 };
	int order = compare_lines(use, a, b);

	if (order)
		return order;
	print_member(use, a, &first);
	print_member(use, b, &second);
	order = strcmp(text__cstring(&first), text__cstring(&second));
	text__free(&first);
	text__free(&second);
	return order;
}

#define TYPE_MEMBERS                                                                  \
	.needs = BIT(COL_IP) | BIT(COL_CODE_MAP) | BIT(COL_ADDR) | BIT(COL_DATA_MAP), \
	.flags = FIELD_FIXED_WIDTH, .open = open_finder, .close = close_finder

static const struct field fields[] = {
	{
		.name = "type",
		.header = "Data Type",
		.bits = { 64 },
		.extract = extract_type,
		.print = print_type,
		.compare = compare_types,
		TYPE_MEMBERS,
	},
	{
		.name = "typeoff",
		.header = "Data Type Offset",
		.bits = { 64, 64, 1, 64 },
		.extract = extract_member,
		.print = print_member,
		.compare = compare_members,
		TYPE_MEMBERS,
	},
	{
		.name = "typecln",
		.header = "Data Type Cacheline",
		.bits = { 64, 64 },
		.extract = extract_line,
		.print = print_line,
		.compare = compare_lines,
		TYPE_MEMBERS,
	},
};

const struct field_set type_fields = { fields, ARRAY_SIZE(fields) };
