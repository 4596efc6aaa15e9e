// SPDX-License-Identifier: GPL-2.0
#include "util/ui/c2c-labels.h"

#include "util/pipeline/field-table.h"
#include "util/sample/field-place.h"

#define CODE_KEY_WORDS 3
#define CODE_LABELS (NR_C2C_LABELS - C2C_LABEL_SYMBOL)

struct known_code {
	u64 key[CODE_KEY_WORDS];
	struct c2c_label labels[CODE_LABELS];
};

struct known_thread {
	const struct thread *thread;
	struct c2c_label label;
};

struct label_maker {
	struct table code;
	struct table threads;
	struct arena arena;
	struct text text;
	struct batch batch;
	struct field_values values;
};

struct c2c_labels {
	struct field_use uses[NR_C2C_LABELS]; /* `field` is NULL for those not wanted */
	unsigned int nr_makers;
	struct label_maker *makers;
};

struct c2c_labels *c2c_labels__new(struct session *session, unsigned int wanted)
{
	static const char *const keys[NR_C2C_LABELS] = { "pid", "symbol", "dso", "srcline" };
	struct c2c_labels *labels = must_calloc(1, sizeof(*labels));

	labels->nr_makers = pool__workers(session__pool(session));
	labels->makers = must_calloc(labels->nr_makers, sizeof(*labels->makers));
	for (unsigned int i = 0; i < labels->nr_makers; i++) {
		labels->makers[i].code = TABLE_OF(struct known_code, CODE_KEY_WORDS);
		labels->makers[i].threads = TABLE_OF(struct known_thread, 1);
	}
	for (enum c2c_label_kind kind = 0; kind < NR_C2C_LABELS; kind++)
		if (wanted & BIT(kind))
			labels->uses[kind] = field__open(
				field_table__find(keys[kind]), session__recording(session),
				&(struct field_options){ 0 }, labels->nr_makers);
	return labels;
}

void c2c_labels__free(struct c2c_labels *labels)
{
	for (unsigned int i = 0; i < labels->nr_makers; i++) {
		table__free(&labels->makers[i].code);
		table__free(&labels->makers[i].threads);
		arena__free(&labels->makers[i].arena);
		text__free(&labels->makers[i].text);
	}
	for (enum c2c_label_kind kind = 0; kind < NR_C2C_LABELS; kind++)
		if (labels->uses[kind].field)
			field_use__close(&labels->uses[kind]);
	free(labels->makers);
	free(labels);
}

static void batch__hold(struct batch *batch, const struct c2c_origin *origin)
{
	const struct access_context *context = origin->context;

	batch->count = 1;
	batch->column[COL_TASK][0] = (u64)context->task;
	batch->column[COL_CPUMODE][0] = context->cpumode;
	batch->column[COL_IP][0] = origin->ip;
	batch->column[COL_CODE_MAP][0] = (u64)context->code;
	batch->column[COL_CODE_SYMBOL][0] = (u64)access_context__function(context, origin->ip);
}

static struct c2c_label label_maker__make(struct label_maker *maker, const struct field_use *use,
					  unsigned int worker)
{
	const struct field *field = use->field;
	struct field_value value;

	if (!field)
		return (struct c2c_label){ .text = "" };
	field->extract(use, worker, &maker->batch, &maker->values);
	for (size_t part = 0; part < FIELD_MAX_PARTS; part++)
		value.part[part] = maker->values.part[part][0];
	maker->text.length = 0;
	field->print(use, &value, &maker->text);
	text__escape_from(&maker->text, 0);
	return (struct c2c_label){
		.text = arena__string(&maker->arena, text__cstring(&maker->text),
				      maker->text.length),
		.length = maker->text.length,
		.width =
			field->width_of ? (size_t)field->width_of(use, &value) : maker->text.length,
		.may_cut = field->may_cut && field->may_cut(&value),
	};
}

void c2c_labels__get(struct c2c_labels *labels, unsigned int worker,
		     const struct c2c_origin *origin, struct c2c_label result[NR_C2C_LABELS])
{
	struct label_maker *maker = &labels->makers[worker];
	const struct access_context *context = origin->context;
	const u64 key[CODE_KEY_WORDS] = { context->code ? (u64)context->code->dso : 0,
					  place__dso_address(context->code, origin->ip),
					  context->cpumode };
	struct known_code *code = table__get_inline(&maker->code, key, CODE_KEY_WORDS);
	struct known_thread *thread =
		table__get_inline(&maker->threads, &(u64){ (u64)context->task->thread }, 1);

	if (!code->labels[0].text || !thread->label.text)
		batch__hold(&maker->batch, origin);
	if (!thread->label.text)
		thread->label = label_maker__make(maker, &labels->uses[C2C_LABEL_THREAD], worker);
	for (size_t i = 0; i < CODE_LABELS && !code->labels[i].text; i++)
		code->labels[i] =
			label_maker__make(maker, &labels->uses[C2C_LABEL_SYMBOL + i], worker);
	result[C2C_LABEL_THREAD] = thread->label;
	memcpy(&result[C2C_LABEL_SYMBOL], code->labels, sizeof(code->labels));
}
