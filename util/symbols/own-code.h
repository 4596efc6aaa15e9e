/* SPDX-License-Identifier: GPL-2.0 */
/* The line to show a user for an instruction: theirs, and not that of an inlined library. */
#pragma once

#include "util/symbols/dso.h"

/* The name and the file are each NULL if unknown. */
struct inline_frame dso__find_own_code(struct dso *dso, u64 address);
