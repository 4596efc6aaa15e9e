/* SPDX-License-Identifier: GPL-2.0 */
/* How many of a timer-sampled recording's samples fall in each class of precision. */
#pragma once

#include "util/base/text.h"
#include "util/data/extension.h"
#include "util/pipeline/session.h"

/* Starts as { 0 }. */
struct timer_classes {
	atomic_ulong samples[NR_PRECISIONS];
	struct consumer next;
};

/*
 * A consumer that counts each batch and passes it on to `next`. For a recording that is not
 * timer-sampled, it is `next` itself.
 */
struct consumer timer_classes__before(struct timer_classes *classes,
				      const struct recording *recording, struct consumer next);

/* Appends "# Timer-sampled: ..." lines, or nothing if no sample was counted. */
void timer_classes__describe(const struct timer_classes *classes, struct text *out);
