// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/timer-classes.h"

#include "util/sample/data-src.h"

static void count_classes(void *context, unsigned int worker, const struct batch *batch)
{
	struct timer_classes *classes = context;
	u64 samples[NR_PRECISIONS] = { 0 };

	for (size_t i = 0; i < batch->count; i++)
		if (batch->column[COL_PRECISION][i] < NR_PRECISIONS)
			samples[batch->column[COL_PRECISION][i]]++;
	for (enum precision class = PRECISION_EXACT; class < NR_PRECISIONS; class ++)
		classes->samples[class] += samples[class];
	classes->next.consume(classes->next.context, worker, batch);
}

struct consumer timer_classes__before(struct timer_classes *classes,
				      const struct recording *recording, struct consumer next)
{
	if (!env__is_timer_sampled(recording->env))
		return next;
	classes->next = next;
	return (struct consumer){ .needs = next.needs | BIT(COL_PRECISION),
				  .consume = count_classes,
				  .context = classes };
}

void timer_classes__describe(const struct timer_classes *classes, struct text *out)
{
	u64 total = 0;

	for (enum precision class = PRECISION_EXACT; class < NR_PRECISIONS; class ++)
		total += classes->samples[class];
	if (!total)
		return;
	text__string(out, "# Timer-sampled: shares are of time; "
			  "levels and latencies were not measured\n# Precision    :");
	for (enum precision class = PRECISION_EXACT; class < NR_PRECISIONS; class ++)
		text__printf(out, "%s %.1f%% %s", class == PRECISION_EXACT ? "" : ",",
			     100.0 * classes->samples[class] / total, precision__name(class));
	text__char(out, '\n');
}
