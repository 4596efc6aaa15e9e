/* SPDX-License-Identifier: GPL-2.0 */
/* Names the objects, members, threads and code behind a verdict. */
#pragma once

#include "util/analysis/sharing-objects.h"

/* `accesses` are those that were judged. */
void contended_line__describe(struct contended_line *line, const struct access *accesses,
			      const struct judgement *judgement, u32 line_size,
			      const struct namer *namer);
void contended_line__free(struct contended_line *line);
