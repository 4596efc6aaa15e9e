// SPDX-License-Identifier: GPL-2.0
#include "util/sample/losses.h"

#include "util/base/text.h"

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void add_line(strings_t *lines, u64 count, const char *noun, const char *fate)
{
	if (count)
		vec__push(lines, must_asprintf("%lu %s%s %s", count, noun, plural(count), fate));
}

void losses__describe(const struct losses *losses, strings_t *lines)
{
	add_line(lines, losses->samples - losses->filtered_samples, "sample",
		 "lost while recording");
	add_line(lines, losses->ring_records, "record",
		 "lost to a full ring buffer; record with a larger -m or a lower rate");
	add_line(lines, losses->aux_truncated, "trace buffer",
		 "truncated; record with a larger AUX area or a longer period");
	add_line(lines, losses->aux_collisions, "trace buffer",
		 "with collisions, where operations went unsampled; record with a longer period");
	add_line(lines, losses->aux_gaps, "gap", "in the trace, where data was lost");
	add_line(lines, losses->damaged_records, "damaged record", "dropped");
}

char *losses__describe_damage(const struct losses *losses, const char *shortfall)
{
	struct text text = { 0 };

	if (shortfall)
		text__printf(&text, "%s; ", shortfall);
	if (losses->cut_bytes)
		text__string(&text, "its last record is cut short; ");
	if (losses->skipped_bytes)
		text__printf(&text, "%lu damaged byte%s skipped; ", (u64)losses->skipped_bytes,
			     plural(losses->skipped_bytes));
	if (!text.length)
		return NULL;
	text__string(&text, "every whole record was read");
	return (char *)text__cstring(&text);
}
