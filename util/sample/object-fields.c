// SPDX-License-Identifier: GPL-2.0
#include "util/sample/object.h"

/* A dso has an aligned address, so the kind fits under it. */
#define KIND_MASK 7UL

_Static_assert(NR_OBJECT_KINDS <= KIND_MASK + 1, "a kind fits in the low bits of a pointer");

static void extract_object(const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct object object = batch__object(batch, i, use->recording->timeline);

		values->part[0][i] = (uintptr_t)object.name.dso | object.name.kind;
		values->part[1][i] = (uintptr_t)object.name.identity;
		values->part[2][i] = batch->column[COL_ADDR][i] - object.start;
	}
}

struct object_name object_name__of_value(const struct field_value *object)
{
	return (struct object_name){
		.kind = object->part[0] & KIND_MASK,
		.dso = (struct dso *)(object->part[0] & ~KIND_MASK),
		.identity = (const void *)object->part[1],
	};
}

static void print_object(UNUSED const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	struct object_name name = object_name__of_value(value);

	object_name__print(&name, out);
}

/* Two globals or files of one name stay apart; allocations from one line do not. */
static int compare_objects(const struct field_use *use, const struct field_value *a,
			   const struct field_value *b)
{
	struct object_name first = object_name__of_value(a), second = object_name__of_value(b);
	struct text texts[2] = { 0 };
	int order;

	print_object(use, a, &texts[0]);
	print_object(use, b, &texts[1]);
	order = strcmp(text__cstring(&texts[0]), text__cstring(&texts[1]))
			?: compare_u64(first.kind, second.kind);
	text__free(&texts[0]);
	text__free(&texts[1]);
	if (!order && first.dso)
		order = strcmp(first.dso->path, second.dso->path);
	if (!order && first.kind == OBJECT_GLOBAL)
		order = compare_u64(first.symbol->start, second.symbol->start);
	if (!order && first.kind == OBJECT_HEAP)
		order = strcmp(first.site->file, second.site->file);
	return order;
}

#define NO_OFFSET UINT64_MAX

static void extract_offset(const struct field_use *use, unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	extract_object(use, worker, batch, values);
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] = (values->part[0][i] & KIND_MASK) <= OBJECT_ANONYMOUS
					     ? values->part[2][i]
					     : NO_OFFSET;
}

static void print_offset(UNUSED const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	if (value->part[0] == NO_OFFSET) {
		text__string(out, "N/A");
		return;
	}
	text__string(out, "0x");
	text__hex(out, value->part[0], 0);
}

static void extract_kind(const struct field_use *use, unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	extract_object(use, worker, batch, values);
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] &= KIND_MASK;
}

static void print_kind(UNUSED const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	text__string(out, object_kind__text(value->part[0]));
}

static const struct field fields[] = {
	{
		.name = "object",
		.header = "Object",
		.needs = OBJECT_NEEDS,
		.flags = FIELD_BY_DATA_ADDRESS,
		.bits = { 64, 64 },
		.extract = extract_object,
		.print = print_object,
		.compare = compare_objects,
	},
	{
		.name = "object_offset",
		.header = "Object Offset",
		.needs = OBJECT_NEEDS,
		.flags = FIELD_BY_DATA_ADDRESS,
		.bits = { 64 },
		.extract = extract_offset,
		.print = print_offset,
	},
	{
		.name = "object_kind",
		.header = "Object Kind",
		.needs = OBJECT_NEEDS,
		.flags = FIELD_BY_DATA_ADDRESS,
		.bits = { 3 },
		.extract = extract_kind,
		.print = print_kind,
	},
};

const struct field_set object_fields = { fields, ARRAY_SIZE(fields) };
