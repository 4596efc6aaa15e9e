// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/unnamed-objects.h"

#include "util/pipeline/field-table.h"
#include "util/sample/object.h"

struct unnamed_objects unnamed_objects__plan(struct rows_spec *spec, unsigned int samples)
{
	return (struct unnamed_objects){
		rows_spec__add_field(spec, field_table__find("object_kind")),
		samples,
	};
}

void unnamed_objects__describe(const struct unnamed_objects *unnamed, const struct rows *rows,
			       const u32 *events, size_t nr_events, struct text *out)
{
	const struct env *env = rows__field(rows, unnamed->kind_field)->recording->env;
	struct sum_id samples = { .measure = unnamed->samples };
	struct view *kinds =
		view__new(rows, &(struct view_spec){
					.fields = BIT(unnamed->kind_field),
					.events = events,
					.nr_events = nr_events,
					.order = &(struct criterion){ .index = unnamed->samples },
					.nr_criteria = 1,
				});
	struct text reasons = { 0 };
	double total_percent = 0;

	for (size_t row = 0; row < kinds->count; row++) {
		enum object_kind kind = view__value(kinds, row, unnamed->kind_field).part[0];
		double percent =
			100.0 * view__sum(kinds, row, samples) / view__total(kinds, samples);

		if (object_kind__is_named(kind))
			continue;
		total_percent += percent;
		text__printf(&reasons, "#   %5.1f%% %s\n", percent,
			     object_kind__why_unnamed(kind, env));
	}
	text__printf(out, "# Unnamed data : %.1f%% of samples\n%s", total_percent,
		     text__cstring(&reasons));
	text__free(&reasons);
	view__free(kinds);
}
