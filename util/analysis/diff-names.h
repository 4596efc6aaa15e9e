/* SPDX-License-Identifier: GPL-2.0 */
/* Names that a rebuild, an edit elsewhere in the file or another run does not change. */
#pragma once

#include "util/sample/object.h"

/* Without a symbol it is the binary, in brackets. Either may be NULL. */
void lasting_name__of_function(struct dso *dso, const struct symbol *symbol, struct text *out);

/* All heap sites in one function have one name, which lacks its closing parenthesis. */
void lasting_name__of_object(const struct object_name *object, struct text *out);
