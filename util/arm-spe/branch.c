// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/branch.h"

#include "util/arm-spe/operation.h"

bool spe_branch__is_told_by(const struct event *event)
{
	return event->synthesized &&
	       (!strcmp(event->name, "branch") || !strcmp(event->name, "instructions"));
}

bool spe_branch__of(const struct batch *batch, size_t i, struct branch *branch)
{
	struct spe_op op = spe_op__decode(batch->column[COL_SPE_OP][i]);
	u64 events = batch->column[COL_SPE_EVENTS][i];
	bool is_conditional = op.flags & SPE_OP_CONDITIONAL;

	if (op.class != SPE_CLASS_BRANCH)
		return false;
	*branch = (struct branch){
		.from = batch->column[COL_IP][i],
		.to = batch->column[COL_SPE_TARGET][i],
		.mispredicted = !!(events & SPE_EVENT_MISPREDICTED),
		.predicted = !(events & SPE_EVENT_MISPREDICTED),
		.not_taken = !!(events & SPE_EVENT_NOT_TAKEN),
		.in_transaction = !!(events & SPE_EVENT_TRANSACTIONAL),
		.cycles = batch->column[COL_WEIGHT][i],
	};
	/* Like perf, this takes any indirect branch that is no call for a return. */
	if (op.flags & SPE_OP_CALL)
		branch->type = is_conditional ? PERF_BR_COND_CALL : PERF_BR_CALL;
	else if (op.flags & (SPE_OP_RETURN | SPE_OP_INDIRECT))
		branch->type = is_conditional ? PERF_BR_COND_RET : PERF_BR_RET;
	else if (is_conditional)
		branch->type = PERF_BR_COND;
	else if (op.flags & SPE_OP_NO_CALL_OR_RETURN)
		branch->type = PERF_BR_UNCOND;
	return true;
}

struct branch_stack spe_branch__stack(const struct batch *batch, size_t i, struct branch room[2])
{
	u64 previous_target = batch->column[COL_SPE_PREVIOUS_TARGET][i];
	size_t count = spe_branch__of(batch, i, &room[0]);

	room[count] = (struct branch){ .to = previous_target };
	return (struct branch_stack){ room, count + (previous_target != 0) };
}
