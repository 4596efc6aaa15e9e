// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/field-table.h"

#include <strings.h>

#include "util/arm-spe/fields.h"
#include "util/sample/object.h"
#include "util/sample/origin-fields.h"

/* A short word means the first name that it begins, and these are in perf's order for that. */
static const struct field_set *const sets[] = {
	&code_fields,	  &task_fields,	  &source_fields, &cost_fields,	  &data_fields,
	&data_src_fields, &line_fields,	  &type_fields,	  &branch_fields, &trace_fields,
	&spe_fields,	  &object_fields, &origin_fields, NULL,
};

const struct field *field_table__at(size_t index)
{
	for (const struct field_set *const *set = sets; *set; index -= (*set++)->count)
		if (index < (*set)->count)
			return &(*set)->fields[index];
	return NULL;
}

const struct field *field_table__find(const char *name)
{
	const struct field *field;

	for (size_t i = 0; (field = field_table__at(i)); i++)
		if (!strcasecmp(field->name, name))
			return field;
	return NULL;
}

const struct field *field_table__match(const char *word)
{
	const struct field *field = field_table__find(word);

	for (size_t i = 0; !field && field_table__at(i); i++)
		if (!strncasecmp(field_table__at(i)->name, word, strlen(word)))
			field = field_table__at(i);
	return field;
}

void field_table__suggest(struct suggestion *suggestion)
{
	const struct field *field;

	for (size_t i = 0; (field = field_table__at(i)); i++)
		suggestion__consider(suggestion, field->name);
}
