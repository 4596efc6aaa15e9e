// SPDX-License-Identifier: GPL-2.0
#include "util/record/conditions.h"

struct condition_stage {
	struct stage stage;
	conditions_t conditions;
	u32 event_index;
	const struct event_list *events;
};

void conditions__add_planned(conditions_t *conditions, const struct planned_event *event)
{
	const struct event_spec *spec = &event->spec;

	if (event->in_file.exclude_kernel && !spec->attr.exclude_kernel)
		vec__push(conditions, (struct condition){ CONDITION_CPUMODE, CONDITION_EQ,
							  PERF_RECORD_MISC_USER, false });
	if (event->in_file.exclude_user && !spec->attr.exclude_user)
		vec__push(conditions, (struct condition){ CONDITION_CPUMODE, CONDITION_NE,
							  PERF_RECORD_MISC_USER, false });
	if (spec->only_operations)
		vec__push(conditions, (struct condition){ CONDITION_MEM_OP, CONDITION_AND,
							  spec->only_operations, false });
	if (spec->min_load_weight) {
		vec__push(conditions, (struct condition){ CONDITION_WEIGHT, CONDITION_GE,
							  spec->min_load_weight, .or_next = true });
		vec__push(conditions, (struct condition){ CONDITION_MEM_OP, CONDITION_AND,
							  PERF_MEM_OP_STORE, false });
	}
}

static u64 first_u32(const struct record *sample, const struct sample_layout *layout,
		     enum sample_field field, size_t skipped)
{
	return layout->field[field] ? load_u32((const u8 *)sample + layout->field[field] + skipped)
				    : 0;
}

static u64 value_of(enum condition_field field, const struct record *sample,
		    const struct sample_layout *layout, const struct perf_event_attr *attr)
{
	union perf_mem_data_src source = { sample__field(sample, layout, SAMPLE_DATA_SRC) };
	union perf_sample_weight weight = { sample__field(sample, layout, SAMPLE_WEIGHT) };

	switch (field) {
	case CONDITION_IP:
		return sample__field(sample, layout, SAMPLE_IP);
	case CONDITION_ADDR:
		return sample__field(sample, layout, SAMPLE_ADDR);
	case CONDITION_PID:
		return first_u32(sample, layout, SAMPLE_PID_TID, 0);
	case CONDITION_TID:
		return first_u32(sample, layout, SAMPLE_PID_TID, sizeof(u32));
	case CONDITION_CPU:
		return first_u32(sample, layout, SAMPLE_CPU, 0);
	case CONDITION_CPUMODE:
		return record__cpumode(sample);
	case CONDITION_WEIGHT:
		return attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT ? weight.var1_dw : weight.full;
	case CONDITION_MEM_OP:
		return source.mem_op;
	case CONDITION_MEM_LVL:
		return source.mem_lvl_num;
	}
	return 0;
}

static bool holds(const struct condition *condition, u64 value)
{
	const bool outcomes[] = {
		[CONDITION_EQ] = value == condition->value,
		[CONDITION_NE] = value != condition->value,
		[CONDITION_LT] = value<condition->value, [CONDITION_LE] = value <= condition->value,
				       [CONDITION_GT] = value>
					 condition->value,
		[CONDITION_GE] = value >= condition->value,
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
	vec__each(condition, &self->conditions) {
		satisfied |=
			holds(condition, value_of(condition->field, sample, &layout, &event->attr));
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
	vec__free(&((struct condition_stage *)stage)->conditions);
	free(stage);
}

struct stage *conditions__new_stage(conditions_t conditions, u32 event_index)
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
