/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's generic events, for parsing them and for showing them. */
#pragma once

#include "util/data/env.h"

/* Finds a hardware, software or cache event by any of perf's spellings, without modifiers. */
bool generic_event__parse(const char *name, u32 *type, u64 *config);

/* What perf calls an event that the recording does not name. To be freed. */
char *attr__default_name(const struct perf_event_attr *attr, const struct env *env);
