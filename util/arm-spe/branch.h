/* SPDX-License-Identifier: GPL-2.0 */
/* An SPE record of a branch, in the terms of a branch stack. */
#pragma once

#include "util/data/branch.h"
#include "util/sample/batch.h"

#define SPE_BRANCH_NEEDS                                                         \
	(BIT(COL_IP) | BIT(COL_WEIGHT) | BIT(COL_SPE_OP) | BIT(COL_SPE_EVENTS) | \
	 BIT(COL_SPE_TARGET) | BIT(COL_SPE_PREVIOUS_TARGET))

/* Of the events made from SPE, only two do. */
bool spe_branch__is_told_by(const struct event *event);
/* False if the sample is no branch. */
bool spe_branch__of(const struct batch *batch, size_t i, struct branch *branch);
/* The sampled branch, and the target of the one before it. */
struct branch_stack spe_branch__stack(const struct batch *batch, size_t i, struct branch room[2]);
