// SPDX-License-Identifier: GPL-2.0
#include "util/ui/chain-notice.h"

/* With `--call-graph dwarf` and `lbr`, the user's frames are left for the reader to work out. */
static bool leaves_out_user_frames(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN && attr->exclude_callchain_user &&
	       attr->sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK);
}

void chain_notice__give(const struct recording *recording)
{
	vec__each(event, &recording->events->all) {
		if (!leaves_out_user_frames(&(*event)->attr))
			continue;
		notice("%s: call chains have only kernel frames, as memperf reads neither saved "
		       "stacks nor LBR; record with --call-graph fp",
		       recording->path);
		return;
	}
}
