// SPDX-License-Identifier: GPL-2.0
#include "util/record/conditions.h"

struct condition_stage {
	struct stage stage;
	const conditions_t *conditions;
	u32 event_index;
	const struct event_list *events;
};

static u64 bits_of(u64 word, struct bit_range range)
{
	return word >> range.shift & (BIT(range.count) - 1);
}

static u64 value_of(enum term_id id, const struct record *sample,
		    const struct sample_layout *layout)
{
	const struct filter_term *term = &filter_terms[id];
	const u8 *at;
	u64 word;

	if (id == TERM_CPUMODE)
		return record__cpumode(sample);
	at = (const u8 *)sample + layout->field[term->source->field] + term->source->offset;
	word = term->source->size == sizeof(u32) ? load_u32(at) : load_u64(at);
	if (!term->bits.count)
		return word;
	return bits_of(word, term->bits) | bits_of(word, term->high_bits) << term->bits.count;
}

static bool holds(const struct condition *condition, u64 value)
{
	int order = compare_u64(value, condition->value);
	const bool outcomes[] = {
		[CONDITION_EQ] = !order,
		[CONDITION_NE] = order,
		[CONDITION_LE] = order != 1,
		[CONDITION_GE] = order != -1,
		[CONDITION_LT] = order == -1,
		[CONDITION_GT] = order == 1,
		[CONDITION_AND] = value & condition->value,
	};

	return outcomes[condition->op];
}

static int conditions__start(struct stage *stage, const struct event_list *events,
			     UNUSED struct text *out, UNUSED struct error *err)
{
	((struct condition_stage *)stage)->events = events;
	return 0;
}

static const struct record *conditions__rewrite(struct stage *stage, const struct record *sample)
{
	const struct condition_stage *self = (struct condition_stage *)stage;
	const struct event *event = event_list__of_record(self->events, sample);
	struct sample_layout layout;
	bool satisfied = false;

	if (!event || event->index != self->event_index)
		return sample;
	layout = event->layout;
	if (layout.varies && !sample_layout__of_record(&layout, &event->attr, sample))
		return sample;
	vec__each(condition, self->conditions) {
		satisfied |= holds(condition, value_of(condition->term, sample, &layout));
		if (condition->or_next)
			continue;
		if (!satisfied)
			return NULL;
		satisfied = false;
	}
	return sample;
}

static void conditions__free(struct stage *stage)
{
	free(stage);
}

struct stage *conditions__new_stage(const conditions_t *conditions, u32 event_index)
{
	struct condition_stage stage = {
		.stage = { .start = conditions__start,
			   .rewrite = conditions__rewrite,
			   .free = conditions__free },
		.conditions = conditions,
		.event_index = event_index,
	};

	return must_memdup(&stage, sizeof(stage));
}
