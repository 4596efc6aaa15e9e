// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/field-table.h"

#include <strings.h>

static const struct field_set *const sets[] = {
	NULL,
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

void field_table__suggest(struct suggestion *suggestion)
{
	const struct field *field;

	for (size_t i = 0; (field = field_table__at(i)); i++)
		suggestion__consider(suggestion, field->name);
}
