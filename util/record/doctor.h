/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine can sample, found by planning and opening what `mem record` would. */
#pragma once

#include "util/base/text.h"

/* Appends the findings. Returns 1 if `mem record -- COMMAND` would work, 0 if not, or -1. */
int doctor__examine(struct text *out, struct error *err);
