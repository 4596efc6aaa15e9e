// SPDX-License-Identifier: GPL-2.0
#include "util/sample/filter.h"

#include "util/sample/time-ranges.h"

#define VERDICT_SLOT_BITS 14

/* A list of names, which remembers its verdicts by the address of what was named. */
struct name_set {
	strings_t sorted;	    /* borrows the strings */
	atomic_uintptr_t *verdicts; /* an address, with the verdict in its lowest bit */
};

struct filter {
	const struct filter_options *options;
	ranges_t times;
	struct name_set comms;
	struct name_set dsos;
	struct name_set symbols;
	ranges_t symbol_addresses;
	columns_t removing_needs;
	columns_t hiding_needs;
};

void filter_options__free(struct filter_options *options)
{
	vec__free(&options->cpus);
	vec__free(&options->pids);
	vec__free(&options->tids);
	strings__free(&options->comms);
	strings__free(&options->dsos);
	strings__free(&options->symbols);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void name_set__init(struct name_set *set, const strings_t *names)
{
	vec__each(name, names)
		vec__push(&set->sorted, *name);
	vec__sort(&set->sorted, compare_names);
	if (names->count)
		set->verdicts = must_calloc(BIT(VERDICT_SLOT_BITS), sizeof(*set->verdicts));
}

static void name_set__free(struct name_set *set)
{
	vec__free(&set->sorted);
	free(set->verdicts);
}

static bool name_set__has(const struct name_set *set, const char *name)
{
	return bsearch(&name, set->sorted.at, set->sorted.count, sizeof(name), compare_names);
}

typedef bool judge_fn(const struct name_set *set, const void *thing, struct dso *dso);

static inline bool name_set__admits(const struct name_set *set, const void *thing, struct dso *dso,
				    judge_fn *judge)
{
	atomic_uintptr_t *slot =
		&set->verdicts[hash_word(0, (uintptr_t)thing) >> (64 - VERDICT_SLOT_BITS)];
	uintptr_t verdict = atomic_load_explicit(slot, memory_order_relaxed);

	if (!thing)
		return false;
	if ((verdict & ~1UL) != (uintptr_t)thing) {
		verdict = (uintptr_t)thing | judge(set, thing, dso);
		atomic_store_explicit(slot, verdict, memory_order_relaxed);
	}
	return verdict & 1;
}

static bool judge_comm(const struct name_set *set, const void *comm, UNUSED struct dso *dso)
{
	return name_set__has(set, comm);
}

static bool judge_dso(const struct name_set *set, UNUSED const void *thing, struct dso *dso)
{
	return name_set__has(set, dso->name) || name_set__has(set, dso->path);
}

static bool judge_symbol(const struct name_set *set, const void *symbol, struct dso *dso)
{
	return name_set__has(set, symbol__name(dso, symbol));
}

/* A filter on something that was not recorded would silently match nothing, or everything. */
static int check_recorded(const struct recording *recording, u64 sample_type, const char *option,
			  const char *what, struct error *err)
{
	vec__each(event, &recording->events->all)
		if ((*event)->attr.sample_type & sample_type && !event__is_dummy(*event))
			return 0;
	return error__set(err, "%s: %s needs the %s of each sample, which was not recorded",
			  recording->path, option, what);
}

static int check_options(struct filter *filter, const struct recording *recording,
			 struct error *err)
{
	const struct filter_options *options = filter->options;

	if (options->cpus.count && check_recorded(recording, PERF_SAMPLE_CPU, "-C", "CPU", err))
		return error__advise(err, "With perf, record with --sample-cpu.");
	if (options->mem_ops &&
	    check_recorded(recording, PERF_SAMPLE_DATA_SRC, "-t", "operation", err))
		return -1;
	if (!options->time)
		return 0;
	if (check_recorded(recording, PERF_SAMPLE_TIME, "--time", "time", err))
		return -1;
	return time_ranges__parse(&filter->times, options->time, recording->env, err);
}

static columns_t column_if(bool needed, enum column column)
{
	return needed ? BIT(column) : 0;
}

struct filter *filter__new(const struct filter_options *options, const struct recording *recording,
			   struct error *err)
{
	struct filter *filter = must_calloc(1, sizeof(*filter));

	filter->options = options;
	if (check_options(filter, recording, err)) {
		filter__free(filter);
		return NULL;
	}
	name_set__init(&filter->comms, &options->comms);
	name_set__init(&filter->dsos, &options->dsos);
	name_set__init(&filter->symbols, &options->symbols);
	vec__each(name, &options->symbols) {
		u64 address;

		if (starts_with(*name, "0x") && parse_u64(*name, &address))
			vec__push(&filter->symbol_addresses, (struct range){ address, address });
	}
	filter->removing_needs = column_if(options->cpus.count, COL_CPU) |
				 column_if(options->time, COL_TIME) |
				 column_if(options->mem_ops, COL_DATA_SRC) |
				 column_if(options->hide_unresolved, COL_CODE_SYMBOL);
	filter->hiding_needs =
		column_if(options->pids.count || options->tids.count || options->comms.count,
			  COL_TASK) |
		column_if(options->dsos.count, COL_CODE_MAP) |
		column_if(options->symbols.count, COL_CODE_SYMBOL);
	return filter;
}

void filter__free(struct filter *filter)
{
	if (!filter)
		return;
	vec__free(&filter->times);
	vec__free(&filter->symbol_addresses);
	name_set__free(&filter->comms);
	name_set__free(&filter->dsos);
	name_set__free(&filter->symbols);
	free(filter);
}

columns_t filter__needs(const struct filter *filter)
{
	return filter->removing_needs | filter->hiding_needs;
}

/* As in perf, what has no time passes. */
bool filter__passes_times(const struct filter *filter, u64 first_time, u64 last_time)
{
	vec__each(range, &filter->times)
		if (first_time <= range->last && last_time >= range->first)
			return true;
	return !filter->times.count || !first_time;
}

static bool passes_ranges(const ranges_t *ranges, u64 value)
{
	return !ranges->count || ranges__contain(ranges, value);
}

static bool is_kept(const struct filter *filter, const struct batch *batch, size_t i)
{
	const struct filter_options *options = filter->options;
	u64 time = batch->column[COL_TIME][i];

	return passes_ranges(&options->cpus, batch->column[COL_CPU][i]) &&
	       (!options->time || filter__passes_times(filter, time, time)) &&
	       (!options->mem_ops || batch->column[COL_DATA_SRC][i] & options->mem_ops) &&
	       (!options->hide_unresolved || batch__symbol(batch, COL_CODE_SYMBOL, i));
}

static bool shows_task(const struct filter *filter, const struct task *task)
{
	return passes_ranges(&filter->options->pids, task->thread->pid) &&
	       passes_ranges(&filter->options->tids, task->thread->tid) &&
	       (!filter->comms.verdicts ||
		name_set__admits(&filter->comms, task->comm, NULL, judge_comm));
}

static bool shows_code(const struct filter *filter, const struct batch *batch, size_t i)
{
	const struct mapping *mapping = batch__mapping(batch, COL_CODE_MAP, i);
	u64 ip = batch->column[COL_IP][i];
	struct dso *dso = mapping ? mapping->dso : NULL;

	if (filter->dsos.verdicts && !name_set__admits(&filter->dsos, dso, dso, judge_dso))
		return false;
	return !filter->symbols.verdicts ||
	       name_set__admits(&filter->symbols, batch__symbol(batch, COL_CODE_SYMBOL, i), dso,
				judge_symbol) ||
	       ranges__contain(&filter->symbol_addresses, ip) ||
	       (mapping &&
		ranges__contain(&filter->symbol_addresses, mapping__dso_address(mapping, ip)));
}

static bool is_shown(const struct filter *filter, const struct batch *batch, size_t i)
{
	return shows_task(filter, batch__task(batch, i)) &&
	       (filter->hiding_needs == BIT(COL_TASK) || shows_code(filter, batch, i));
}

void filter__apply(const struct filter *filter, struct resolver *resolver, struct batch *batch,
		   bool keep_hidden)
{
	bool keep[BATCH_CAPACITY];

	if (filter->removing_needs) {
		resolver__fill(resolver, batch, filter->removing_needs);
		for (size_t i = 0; i < batch->count; i++)
			keep[i] = is_kept(filter, batch, i);
		batch__keep(batch, keep);
	}
	if (keep_hidden) {
		memset(batch->column[COL_HIDDEN], 0, batch->count * sizeof(u64));
		batch->filled |= BIT(COL_HIDDEN);
	}
	if (!filter->hiding_needs)
		return;
	resolver__fill(resolver, batch, filter->hiding_needs);
	for (size_t i = 0; i < batch->count; i++) {
		keep[i] = is_shown(filter, batch, i);
		batch->column[COL_HIDDEN][i] = !keep[i];
	}
	if (!keep_hidden)
		batch__keep(batch, keep);
}
