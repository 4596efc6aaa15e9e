/* SPDX-License-Identifier: GPL-2.0 */
/* What the bytes of a contended line belong to. */
#pragma once

#include "util/analysis/sharing-judge.h"

/* Fills in the allocation that each touch lies in. False if none lies in any. */
bool sharing__find_allocations(struct resolver *resolver, const struct access *accesses,
			       struct touch *touches, size_t count);

/* Names a member after one access to it, and adds its object to the line's if it is new. */
void sharing_member__name(struct sharing_member *member, struct contended_line *line,
			  const struct access *access, struct resolver *resolver);
