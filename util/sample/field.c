// SPDX-License-Identifier: GPL-2.0
#include "util/sample/field.h"

struct field_use field__open(const struct field *field, struct recording *recording,
			     const struct field_options *options, unsigned int nr_workers)
{
	return (struct field_use){
		.field = field,
		.recording = recording,
		.state = field->open ? field->open(recording, nr_workers) : NULL,
		.options = *options,
		.timer_sampled = env__is_timer_sampled(recording->env),
	};
}

void field_use__close(struct field_use *use)
{
	if (use->field->close)
		use->field->close(use->state);
}

unsigned int field__nr_parts(const struct field *field)
{
	return strnlen((const char *)field->bits, FIELD_MAX_PARTS);
}

const char *field__header(const struct field *field, const struct env *env)
{
	return (field->header_for ? field->header_for(env->arch) : NULL) ?: field->header;
}

struct field_value field_values__at(const struct field *field, const struct field_values *values,
				    size_t i)
{
	struct field_value value = { 0 };

	for (unsigned int part = 0; part < FIELD_MAX_PARTS && field->bits[part]; part++)
		value.part[part] = values->part[part][i] & UINT64_MAX >> (64 - field->bits[part]);
	return value;
}

void field__extract_needs(const struct field_use *use, UNUSED unsigned int worker,
			  const struct batch *batch, struct field_values *values)
{
	unsigned int part = 0;

	for (columns_t left = use->field->needs; left; left &= left - 1)
		field__copy_column(values->part[part++], batch, __builtin_ctzl(left));
}

void field__print_string(UNUSED const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	text__string(out, (const char *)value->part[0]);
}

int field__compare_strings(UNUSED const struct field_use *use, const struct field_value *a,
			   const struct field_value *b)
{
	return strcmp((const char *)a->part[0], (const char *)b->part[0]);
}

bool field__always(UNUSED const struct field_value *value)
{
	return true;
}
