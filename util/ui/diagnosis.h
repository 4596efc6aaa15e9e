/* SPDX-License-Identifier: GPL-2.0 */
/* The sharing analysis in words. Names from the recording are escaped for a terminal. */
#pragma once

#include "util/analysis/sharing.h"
#include "util/base/text.h"

/* Every described line in full, or why there is none. */
void diagnosis__print(struct text *out, const struct sharing *sharing);

/* Parts of that for other views, each without a newline. The line must be a described one. */
void diagnosis__print_object(struct text *out, const struct sharing *sharing,
			     const struct sharing_object *object);
void diagnosis__print_evidence(struct text *out, const struct sharing *sharing,
			       const struct contended_line *line);
void diagnosis__print_remedy(struct text *out, const struct sharing *sharing,
			     const struct contended_line *line);
/* For a result with no lines. It begins with "not enough evidence". */
void diagnosis__print_no_verdict(struct text *out, const struct sharing *sharing);
