/* SPDX-License-Identifier: GPL-2.0 */
/* Every mapping that a process has had, and which of them held an address at a given step. */
#pragma once

#include "util/machine/mapping.h"

struct address_space;

/* An answer, with the addresses and steps for which it is known to hold, so that it can be cached.
 */
struct region {
	const struct mapping *mapping; /* or NULL */
	u64 first;
	u64 last;
	step_t since;
	step_t until;
};

/* The space begins with what `parent`, which may be NULL, has mapped now. */
struct address_space *address_space__new(const struct address_space *parent);
void address_space__free(struct address_space *space);

/* How many ancestors with mappings of their own a search may have to go through. */
u32 address_space__depth(const struct address_space *space);

/* Mappings come in order of `since`, outlive the space, and hide what they overlap. */
void address_space__add(struct address_space *space, const struct mapping *mapping);

/* The region's steps hold until the next address_space__add(). */
struct region address_space__find(const struct address_space *space, u64 address, step_t step);

/* Whether a file was ever mapped at the address or less than `distance` below it. Cheap. */
bool address_space__has_file_near(const struct address_space *space, u64 address, u64 distance);
