/* SPDX-License-Identifier: GPL-2.0 */
/* perf's names for the bits of sample_regs_user and sample_regs_intr. */
#pragma once

#include "util/data/env.h"

/* "unknown" for a bit, or an architecture, that has none. */
const char *register__name(enum arch arch, unsigned int bit);
