/* SPDX-License-Identifier: GPL-2.0 */
/* Turns chains of return addresses into the call in the program that users would point to. */
#pragma once

#include "util/data/heap-records.h"
#include "util/heap/log.h"
#include "util/sample/resolver.h"

struct sites;

struct sites *sites__new(struct timeline *timeline, struct resolver *resolver);
void sites__free(struct sites *sites);

void sites__add_caller(struct sites *sites, const struct log_event *event, s32 pid, u64 time);
/* The id of the site of the chain with this number, whose record is appended to `out` the first
 * time. 0 if it has none. */
u32 sites__id_of(struct sites *sites, u32 number, struct text *out);
