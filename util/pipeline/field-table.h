/* SPDX-License-Identifier: GPL-2.0 */
/* Every field, by name. */
#pragma once

#include "util/base/words.h"
#include "util/sample/field.h"

/* NULL past the last. */
const struct field *field_table__at(size_t index);
/* NULL if there is none. */
const struct field *field_table__find(const char *name);
/* The same, but the start of a name will do: "sym". */
const struct field *field_table__match(const char *word);
/* Lets a suggestion consider every field's name. */
void field_table__suggest(struct suggestion *suggestion);
