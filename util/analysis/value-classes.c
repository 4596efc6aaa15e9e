// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/value-classes.h"

#include <search.h>

struct class
{
	const struct field_use *use;
	struct field_value value;
};

static int compare_classes(const void *a, const void *b)
{
	const struct class *first = a, *second = b;

	return first->use->field->compare(first->use, &first->value, &second->value);
}

static const struct class *class_of(struct value_classes *classes, const struct field_use *use,
				    const struct field_value *value)
{
	struct class *added = must_memdup(&(struct class){ use, *value }, sizeof(*added));
	struct class **found = tsearch(added, &classes->by_comparison, compare_classes);

	if (!found)
		out_of_memory();
	if (*found != added)
		free(added);
	return *found;
}

u64 value_classes__find(struct value_classes *classes, const struct field_use *use,
			const struct field_value *value)
{
	unsigned int nr_key_parts = field__nr_parts(use->field) - use->field->nr_labels;
	u64 *entry;

	if (!use->field->compare)
		return hash_words(value->part, nr_key_parts);
	classes->by_parts.key_words = nr_key_parts;
	classes->by_parts.entry_words = nr_key_parts + 1;
	entry = table__get(&classes->by_parts, value->part);
	if (!entry[nr_key_parts])
		entry[nr_key_parts] = (u64)class_of(classes, use, value);
	return entry[nr_key_parts];
}

void value_classes__free(struct value_classes *classes)
{
	table__free(&classes->by_parts);
	tdestroy(classes->by_comparison, free);
}
