// SPDX-License-Identifier: GPL-2.0
#include "util/ui/script-fields.h"

#include "util/arm-spe/branch.h"
#include "util/pipeline/field-table.h"
#include "util/sample/resolver.h"

#define PLACE (BIT(COL_IP) | BIT(COL_CODE_MAP))
/* Branches come from a record or from SPE, and their addresses are resolved one by one. */
#define BRANCHES \
	(BIT(COL_RECORD) | BIT(COL_TASK) | BIT(COL_STEP) | BIT(COL_CPUMODE) | SPE_BRANCH_NEEDS)

static const struct known_field {
	const char *name;
	fields_t bit;
	columns_t needs;
	u64 sample_type;     /* the event must sample one of these */
	bool trace_provides; /* if it does not */
} known_fields[] = {
	{ "comm", F_COMM, BIT(COL_TASK) | BIT(COL_STEP), 0, false },
	{ "pid", F_PID, BIT(COL_PID), PERF_SAMPLE_TID, false },
	{ "tid", F_TID, BIT(COL_TID), PERF_SAMPLE_TID, false },
	{ "cpu", F_CPU, BIT(COL_CPU), PERF_SAMPLE_CPU, true },
	{ "misc", F_MISC, BIT(COL_RECORD), 0, false },
	{ "tod", F_TOD, BIT(COL_TIME), 0, false },
	{ "time", F_TIME, BIT(COL_TIME), PERF_SAMPLE_TIME, false },
	{ "period", F_PERIOD, BIT(COL_PERIOD), 0, false },
	{ "event", F_EVENT, 0, 0, false },
	{ "flags", F_FLAGS, SPE_BRANCH_NEEDS, 0, false },
	{ "trace", F_TRACE, BIT(COL_RECORD), 0, false },
	{ "addr", F_ADDR, BIT(COL_ADDR), PERF_SAMPLE_ADDR, true },
	{ "data_src", F_DATA_SRC, BIT(COL_DATA_SRC), PERF_SAMPLE_DATA_SRC, true },
	{ "weight", F_WEIGHT, BIT(COL_WEIGHT), PERF_SAMPLE_WEIGHT_TYPE, true },
	{ "ins_lat", F_INS_LAT, BIT(COL_WEIGHT2), PERF_SAMPLE_WEIGHT_STRUCT, false },
	{ "retire_lat", F_RETIRE_LAT, BIT(COL_WEIGHT3), PERF_SAMPLE_WEIGHT_STRUCT, false },
	{ "cgroup", F_CGROUP, BIT(COL_CGROUP), PERF_SAMPLE_CGROUP, false },
	{ "ip", F_IP, BIT(COL_IP), PERF_SAMPLE_IP, false },
	{ "sym", F_SYM, PLACE | BIT(COL_CODE_SYMBOL), PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, false },
	{ "symoff", F_SYMOFF, PLACE | BIT(COL_CODE_SYMBOL), 0, false },
	{ "dso", F_DSO, PLACE, PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, false },
	{ "dsoff", F_DSOFF, PLACE | BIT(COL_CODE_SYMBOL), 0, false },
	{ "srcline", F_SRCLINE, PLACE, 0, false },
	{ "iregs", F_IREGS, BIT(COL_RECORD), PERF_SAMPLE_REGS_INTR, true },
	{ "uregs", F_UREGS, BIT(COL_RECORD), PERF_SAMPLE_REGS_USER, false },
	{ "brstack", F_BRSTACK, BRANCHES, 0, false },
	{ "brstacksym", F_BRSTACKSYM, BRANCHES, 0, false },
	{ "brstackoff", F_BRSTACKOFF, BRANCHES, 0, false },
	{ "bpf-output", F_BPF_OUTPUT, BIT(COL_RECORD), 0, false },
	{ "phys_addr", F_PHYS_ADDR, BIT(COL_PHYS_ADDR), PERF_SAMPLE_PHYS_ADDR, true },
	{ "data_page_size", F_DATA_PAGE_SIZE, BIT(COL_DATA_PAGE_SIZE), PERF_SAMPLE_DATA_PAGE_SIZE,
	  false },
	{ "code_page_size", F_CODE_PAGE_SIZE, BIT(COL_CODE_PAGE_SIZE), PERF_SAMPLE_CODE_PAGE_SIZE,
	  false },
};

static const struct known_field *const known_end = known_fields + ARRAY_SIZE(known_fields);

static const char *const lacking_fields[] = {
	"brcntr",  "brstackdisasm", "brstackinsn", "brstackinsnlen", "callindent", "disasm", "insn",
	"insnlen", "ipc",	    "machine_pid", "metric",	     "srccode",	   "synth",  "vcpu",
};

#define WHO_AND_WHEN (F_COMM | F_TID | F_CPU | F_TIME | F_EVENT)
#define WHERE (F_IP | F_SYM | F_SYMOFF | F_DSO)
#define USUAL (WHO_AND_WHEN | F_PERIOD | WHERE)
#define MEMORY                                                                     \
	(F_ADDR | F_DATA_SRC | F_WEIGHT | F_INS_LAT | F_RETIRE_LAT | F_PHYS_ADDR | \
	 F_DATA_PAGE_SIZE | F_CODE_PAGE_SIZE)

static const struct {
	const char *prefix; /* in -F */
	fields_t defaults;
	fields_t invalid;
} kinds[NR_EVENT_KINDS] = {
	[KIND_HARDWARE] = { "hw", USUAL, F_TRACE | F_BPF_OUTPUT },
	[KIND_SOFTWARE] = { "sw", USUAL | F_BPF_OUTPUT, F_TRACE },
	[KIND_TRACEPOINT] = { "trace", WHO_AND_WHEN | F_TRACE, 0 },
	[KIND_CACHE] = { NULL, USUAL, F_TRACE | F_BPF_OUTPUT },
	[KIND_RAW] = { "raw", USUAL | MEMORY, F_TRACE | F_BPF_OUTPUT },
	[KIND_BREAKPOINT] = { "break", USUAL, F_TRACE | F_BPF_OUTPUT },
	[KIND_OTHER] = { NULL, USUAL, F_TRACE | F_BPF_OUTPUT },
};

const char *script_field__name(fields_t field)
{
	return known_fields[__builtin_ctzl(field)].name;
}

columns_t script_fields__needs(const struct script_fields *fields, fields_t set)
{
	columns_t needs = 0;

	for (const struct known_field *known = known_fields; known < known_end; known++)
		needs |= set & known->bit ? known->needs : 0;
	for (size_t i = 0; i < fields->nr_extras; i++)
		if (set & BIT(FIRST_EXTRA_BIT + i))
			needs |= resolver__with_inputs(fields->extras[i]->needs);
	return needs;
}

/* The bit that stands for a field of the table, or 0 if there are too many. */
static fields_t extra_bit(struct script_fields *fields, const struct field *field)
{
	size_t i = 0;

	while (i < fields->nr_extras && fields->extras[i] != field)
		i++;
	if (i == MAX_EXTRAS)
		return 0;
	fields->extras[i] = field;
	fields->nr_extras = max_u64(fields->nr_extras, i + 1);
	return BIT(FIRST_EXTRA_BIT + i);
}

static int reject_field(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(lacking_fields); i++)
		if (!strcmp(name, lacking_fields[i]))
			return error__set(err, "memperf does not have perf's field '%s'", name);
	for (const struct known_field *known = known_fields; known < known_end; known++)
		suggestion__consider(&suggestion, known->name);
	field_table__suggest(&suggestion);
	error__set(err, "unknown field '%s'", name);
	return suggestion__advise(&suggestion, "", err);
}

/* Returns 0 on failure. */
static fields_t find_field(struct script_fields *fields, const char *name, struct error *err)
{
	const struct field *field = field_table__find(name);
	fields_t bit = 0;

	for (const struct known_field *known = known_fields; known < known_end; known++)
		if (!strcmp(known->name, name))
			return known->bit;
	if (!field)
		reject_field(name, err);
	else if (field->flags & FIELD_OF_BRANCH)
		error__set(err, "'%s' is a key for branches, not a field of a sample", name);
	else if (!(bit = extra_bit(fields, field)))
		error__set(err, "more than %d fields beyond perf's", MAX_EXTRAS);
	return bit;
}

static int add_word(struct script_fields *fields, struct field_choice *choice, const char *word,
		    bool is_first, struct error *err)
{
	bool has_sign = *word == '+' || *word == '-';
	fields_t bit = find_field(fields, word + has_sign, err);

	if (!bit)
		return -1;
	if (!is_first && has_sign == choice->replaces_defaults)
		return error__set(err, "either every field has a + or a -, or none has");
	choice->replaces_defaults = !has_sign;
	choice->added = *word == '-' ? choice->added & ~bit : choice->added | bit;
	choice->removed = *word == '-' ? choice->removed | bit : choice->removed & ~bit;
	return 0;
}

static int parse_list(struct script_fields *fields, struct field_choice *choice, const char *list,
		      struct error *err)
{
	strings_t words = { 0 };
	int status = 0;

	*choice = (struct field_choice){ .replaces_defaults = true };
	strings__split(&words, list, ",");
	for (size_t i = 0; !status && i < words.count; i++)
		status = add_word(fields, choice, words.at[i], i == 0, err);
	strings__free(&words);
	return status;
}

/* A later -F builds on the earlier ones, unless it is a whole list. */
static void merge_choice(struct field_choice *into, const struct field_choice *later)
{
	if (later->replaces_defaults) {
		*into = *later;
	} else {
		into->added = (into->added | later->added) & ~later->removed;
		into->removed = (into->removed | later->removed) & ~later->added;
	}
}

static int choose_for_kind(struct script_fields *fields, const char *argument, size_t length,
			   const struct field_choice *choice, struct error *err)
{
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++) {
		const char *prefix = kinds[kind].prefix;
		fields_t invalid = choice->added & kinds[kind].invalid;

		if (!prefix || strlen(prefix) != length || !starts_with(argument, prefix))
			continue;
		if (invalid)
			return error__set(err, "'%s' is not a field of %s events",
					  script_field__name(invalid), prefix);
		merge_choice(&fields->choice[kind], choice);
		return 0;
	}
	return error__set(err, "the type of event is hw, sw, trace, raw or break, not '%.*s'",
			  (int)length, argument);
}

int option__script_fields(void *target, const char *argument, struct error *err)
{
	struct script_fields *fields = target;
	const char *colon = strchr(argument, ':');
	struct field_choice choice;

	if (parse_list(fields, &choice, colon ? colon + 1 : argument, err))
		return -1;
	if (colon)
		return choose_for_kind(fields, argument, colon - argument, &choice, err);
	if (!choice.added && !choice.removed)
		return error__set(err, "the list is empty");
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++)
		merge_choice(&fields->choice[kind], &choice);
	return 0;
}

static enum event_kind kind_of(const struct env *env, const struct event *event)
{
	u32 type = event->attr.type;
	const char *pmu = env__pmu_name(env, type);

	if (type < PERF_TYPE_MAX)
		return type;
	/* The core PMUs of a hybrid machine have types of their own. */
	return pmu && starts_with(pmu, "cpu_") ? KIND_RAW : KIND_OTHER;
}

fields_t script_fields__of(const struct script_fields *fields, const struct env *env,
			   const struct event *event)
{
	return fields->shown[kind_of(env, event)];
}

static fields_t defaults_of(struct script_fields *fields, enum event_kind kind,
			    const struct recording *recording, bool with_call_chains)
{
	const struct field *precision = field_table__find("precision");
	fields_t defaults = kinds[kind].defaults;

	if (kind == KIND_SOFTWARE && env__is_timer_sampled(recording->env))
		return USUAL | F_ADDR | F_DATA_SRC | (precision ? extra_bit(fields, precision) : 0);
	if (kind != KIND_TRACEPOINT || !with_call_chains ||
	    field_choice__is_given(&fields->choice[kind]))
		return defaults;
	vec__each(event, &recording->events->all)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT &&
		    (*event)->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			defaults |= WHERE;
	return defaults;
}

/* Drops the default fields that an event lacks, and refuses those that were asked for. */
static int check_event(struct script_fields *fields, const struct recording *recording,
		       const struct event *event, struct error *err)
{
	enum event_kind kind = kind_of(recording->env, event);
	bool is_timer = env__is_timer_sampled(recording->env);

	for (const struct known_field *known = known_fields; known < known_end; known++) {
		if (!(fields->shown[kind] & known->bit) || !known->sample_type ||
		    event->attr.sample_type & known->sample_type)
			continue;
		if (!(fields->choice[kind].added & known->bit))
			fields->shown[kind] &= ~known->bit;
		else if (!(known->trace_provides && recording->has_spe) &&
			 !(known->bit == F_WEIGHT && is_timer))
			return error__set(err, "%s: the samples of '%s' do not have the field '%s'",
					  recording->path, event->name, known->name);
	}
	if (fields->choice[kind].added & F_SYMOFF && !(fields->shown[kind] & F_SYM))
		return error__usage(err, "the field 'symoff' needs the field 'sym'");
	if (fields->shown[kind] & F_TOD && !recording->env->clock.known)
		return error__set(err, "%s: the field 'tod' needs a recording made with -k CLOCK",
				  recording->path);
	if (fields->shown[kind] & F_SRCLINE && !(fields->shown[kind] & F_IP))
		return error__usage(err, "the field 'srcline' needs the field 'ip'");
	return 0;
}

int script_fields__settle(struct script_fields *fields, const struct recording *recording,
			  bool with_call_chains, struct error *err)
{
	bool is_checked[NR_EVENT_KINDS] = { 0 };

	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++) {
		const struct field_choice *choice = &fields->choice[kind];
		fields_t shown = choice->added;

		if (!choice->replaces_defaults)
			shown |= defaults_of(fields, kind, recording, with_call_chains);
		fields->shown[kind] = shown & ~choice->removed & ~kinds[kind].invalid;
	}
	/* As in perf, the first event of a kind decides for the others. */
	vec__each(event, &recording->events->all) {
		enum event_kind kind = kind_of(recording->env, *event);

		if (event__is_dummy(*event) || is_checked[kind])
			continue;
		is_checked[kind] = true;
		if (check_event(fields, recording, *event, err))
			return -1;
	}
	return 0;
}
