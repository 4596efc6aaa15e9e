/* SPDX-License-Identifier: GPL-2.0 */
/* The text of --header and --header-only. */
#pragma once

#include "util/base/text.h"
#include "util/data/reader.h"

/* `full` is -I: it adds the CPU, NUMA, cache and memory topology. */
void header__print(struct text *out, struct reader *reader, bool full);
/* The lines of one known feature; none if it is absent. */
void header__print_feature(struct text *out, struct reader *reader, enum feature feature,
			   bool full);
