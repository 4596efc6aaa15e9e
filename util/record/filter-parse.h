/* SPDX-License-Identifier: GPL-2.0 */
/* perf's filter expressions: TERM OPERATOR VALUE, joined by "||" and, more loosely, by ",". */
#pragma once

#include "util/record/conditions.h"

/* So that a BPF jump can always pass them all. */
#define MAX_CONDITIONS 1000

/* Appends the expression's conditions. */
int conditions__parse(conditions_t *conditions, const char *expression, struct error *err);
