/* SPDX-License-Identifier: GPL-2.0 */
/* Conditions as a BPF program, which the kernel runs before it writes a sample. */
#pragma once

#include "util/record/conditions.h"

/* Returns the program's descriptor, or -1. Needs Linux 6.3, and terms other than TERM_CPUMODE. */
int conditions__load_bpf(const conditions_t *conditions, struct error *err);
