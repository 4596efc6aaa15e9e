/* SPDX-License-Identifier: GPL-2.0 */
/* perf's one-line descriptions of the kernel's records other than samples. */
#pragma once

#include "util/base/text.h"
#include "util/machine/timeline.h"

/* "MMAP2" for PERF_RECORD_MMAP2; "UNKNOWN" for a type without a name. */
const char *record__type_name(u32 type);

/*
 * Appends what follows the name of a plausible record, without the last newline. False if the type
 * has no such text.
 */
bool record__describe(const struct record *record, const struct timeline *timeline,
		      struct text *out);
