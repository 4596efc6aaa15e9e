// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/merge-values.h"

#include "util/sample/field-place.h"

#define LOCAL_COLUMNS (-BIT(NR_SOURCE_COLUMNS) | BIT(COL_RECORD))

struct named_value {
	const char *key;
	const char *text;
	int width;
	bool may_cut;
};

struct known_value {
	const struct field *field;
	const char *key;
	struct named_value *value;
};

/* The first function seen with a name stands for all that have it. */
struct known_function {
	const char *dso_name;
	const char *name;
	const struct frame *first;
};

struct known_frame {
	const struct frame *next;
	const struct frame *place;
	const struct frame *frame;
};

struct translated_frame {
	const struct frame *from;
	const struct frame *to;
};

struct merged_values merged_values__new(void)
{
	return (struct merged_values){
		.by_key = TABLE_OF(struct known_value, 2),
		.functions = TABLE_OF(struct known_function, 2),
		.frames = TABLE_OF(struct known_frame, 2),
		.translated_frames = TABLE_OF(struct translated_frame, 1),
	};
}

void merged_values__free(struct merged_values *values)
{
	names__free(&values->names);
	table__free(&values->by_key);
	table__free(&values->functions);
	table__free(&values->frames);
	table__free(&values->translated_frames);
	arena__free(&values->arena);
	text__free(&values->text);
}

bool field__is_local(const struct field *field)
{
	bool fits_pointer = memchr(field->bits, 64, FIELD_MAX_PARTS);

	return fits_pointer && (field->needs & LOCAL_COLUMNS || field->compare);
}

static const struct named_value *named(const struct field_value *value)
{
	return (const struct named_value *)value->part[0];
}

static void print_named(UNUSED const struct field_use *use, const struct field_value *value,
			struct text *out)
{
	text__string(out, named(value)->text);
}

static int compare_named(UNUSED const struct field_use *use, const struct field_value *a,
			 const struct field_value *b)
{
	return strcmp(named(a)->key, named(b)->key);
}

static int width_of_named(UNUSED const struct field_use *use, const struct field_value *value)
{
	return named(value)->width;
}

static bool may_cut_named(const struct field_value *value)
{
	return named(value)->may_cut;
}

struct field field__by_name(const struct field *local)
{
	if (local == &stack_field)
		return stack_field;
	return (struct field){
		.name = local->name,
		.header = local->header,
		.kind = local->kind,
		.width = local->width,
		.flags = local->flags,
		.bits = { 64 },
		.print = print_named,
		.compare = compare_named,
		.width_of = width_of_named,
		.may_cut = may_cut_named,
	};
}

static const char *intern(struct merged_values *values, const char *string)
{
	return names__intern(&values->names, string, SIZE_MAX);
}

/* As within one recording, a function is told apart by its binary, but not by its "[k] ". */
static const struct named_value *name_value(struct merged_values *values,
					    const struct field_use *use,
					    const struct field_value *value)
{
	const struct field *field = use->field;
	bool is_function = field->compare == function_value__compare;
	struct text *text = &values->text;
	struct known_value key = { .field = field }, *known;
	size_t length;

	text->length = 0;
	field->print(use, value, text);
	length = text->length;
	if (is_function && function_value__is_named(value)) {
		text__char(text, '\1');
		text__string(text,
			     ((const struct dso *)value->part[FUNCTION_DSO_OR_ADDRESS])->name);
	}
	key.key =
		intern(values, text__cstring(text) +
				       (is_function && !use->options.verbose ? strlen("[k] ") : 0));
	known = table__get(&values->by_key, &key);
	if (known->value)
		return known->value;

	text->length = length;
	known->value = arena__alloc(&values->arena, sizeof(*known->value));
	*known->value = (struct named_value){
		.key = key.key,
		.text = arena__string(&values->arena, text__cstring(text), length),
		.width = field->width_of ? field->width_of(use, value)
					 : place__name_width(text->data),
		.may_cut = field->may_cut && field->may_cut(value),
	};
	return known->value;
}

static const struct frame *place_of(struct merged_values *values, const struct frame *frame)
{
	struct known_function key, *known;

	if (!frame->symbol || frame->symbol->is_inlined || frame->address)
		return frame;
	key = (struct known_function){ intern(values, frame->dso->name),
				       intern(values, frame->symbol->raw_name), NULL };
	known = table__get(&values->functions, &key);
	return known->first = known->first ?: frame;
}

static const struct frame *translate_stack(struct merged_values *values, const struct frame *stack)
{
	struct translated_frame *translated;
	struct known_frame key, *known;

	if (!stack)
		return NULL;
	translated = table__find(&values->translated_frames, &stack);
	if (translated)
		return translated->to;

	key.next = translate_stack(values, stack->next);
	key.place = place_of(values, stack);
	known = table__get(&values->frames, &key);
	if (!known->frame) {
		struct frame *frame = arena__alloc(&values->arena, sizeof(*frame));

		*frame = *key.place;
		frame->next = key.next;
		frame->depth = stack->depth;
		known->frame = frame;
	}
	translated = table__get(&values->translated_frames, &stack);
	return translated->to = known->frame;
}

struct field_value merged_values__translate(struct merged_values *values,
					    const struct field_use *use,
					    const struct field_value *value)
{
	const void *translated;

	if (use->field == &stack_field)
		translated = translate_stack(values, (const struct frame *)value->part[0]);
	else
		translated = name_value(values, use, value);
	return (struct field_value){ { (u64)translated } };
}
