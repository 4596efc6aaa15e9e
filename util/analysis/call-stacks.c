// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/call-stacks.h"

#include "util/analysis/expansion.h"
#include "util/analysis/inlined.h"
#include "util/analysis/value-classes.h"
#include "util/data/call-chain.h"

#define CODE_COLUMNS (BIT(COL_IP) | BIT(COL_CODE_MAP) | BIT(COL_CODE_SYMBOL))

/*
 * The key is a hash of the whole stack from the frame on. Unlike `next`, that is known before the
 * callers are looked up, so a chain's cache misses can all be under way at once.
 */
struct known_frame {
	u64 hash;
	const struct frame *next;
	const void *symbol_or_dso;
	u64 address;
	const struct frame *frame;
};

struct resolved_frame {
	struct place place;
	const struct source_line *line; /* these two only where functions are inlined */
	const struct source_line *holder_line;
	size_t ordinal;		   /* of the recorded frame, from 1 */
	const struct frame *stack; /* from here on */
};

struct stack_worker {
	struct call_stacks *stacks;
	struct table known;
	struct arena frames;
	struct inlined_cache inlined;
	VEC(struct place) recorded;
	VEC(struct resolved_frame) chain; /* of the sample at hand */
	VEC(struct known_frame) wanted;	  /* one for each frame of the chain, outermost first */
	VEC(u64) counted;		  /* hashes of the rows that it has been added to */
	struct value_classes classes[ROWS_MAX_FIELDS];
	struct field_values values;
	struct expansion expansion;
};

struct call_stacks {
	struct session *session;
	struct rows *rows;
	struct consumer next;
	struct call_stack_options options;
	struct stack_worker *workers[POOL_MAX_WORKERS];
};

const struct field stack_field = {
	.name = "stack",
	.needs = BIT(COL_STACK),
	.bits = { 64 },
	.extract = field__extract_needs,
};

static void extract_depth(const struct batch *batch, u64 *amounts)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct frame *stack = (const struct frame *)batch->column[COL_STACK][i];

		amounts[i] = stack ? stack->depth : 0;
	}
}

const struct measure measure_stack_depth = {
	.needs = BIT(COL_STACK),
	.extract = extract_depth,
	.keeps_maximum = true,
};

/* One frame, or one for each function that is inlined there. */
static void add_frames(struct stack_worker *worker, struct place place, size_t ordinal)
{
	const struct call_stack_options *options = &worker->stacks->options;
	const struct mapping *mapping = place.location.mapping;
	struct inlined_calls calls = { 0 };

	if (options->with_inlined && place.location.symbol)
		calls = inlined_cache__find(&worker->inlined, mapping->dso, place.location.symbol,
					    mapping__dso_address(mapping, place.address));
	if (!calls.count)
		vec__push(&worker->chain,
			  (struct resolved_frame){ .place = place, .ordinal = ordinal });
	for (size_t i = 0; i < calls.count; i++) {
		const struct inlined_call *call =
			&calls.at[options->caller_first ? calls.count - 1 - i : i];

		place.location.symbol = call->symbol;
		vec__push(&worker->chain, (struct resolved_frame){ place, &call->line,
								   &calls.at[calls.count - 1].line,
								   ordinal, NULL });
	}
}

static void resolve_chain(struct stack_worker *worker, const struct batch *batch, size_t i)
{
	const struct call_stack_options *options = &worker->stacks->options;
	const struct event *event = batch__event(batch, i, worker->expansion.events);
	struct call_chain chain =
		timeline__call_chain(resolver__timeline(worker->expansion.resolver),
				     batch__part(batch, i, event, SAMPLE_CALLCHAIN));

	worker->recorded.count = worker->chain.count = 0;
	while (call_chain__next(&chain)) {
		struct location location =
			resolver__code(worker->expansion.resolver, batch__task(batch, i),
				       batch->column[COL_STEP][i], chain.cpumode, chain.address);

		if (location.symbol || !options->hide_unresolved)
			vec__push(&worker->recorded, (struct place){ chain.address, location });
	}

	for (size_t n = 0, count = chain.corrupt ? 0 : worker->recorded.count;
	     n < min_u64(count, options->max_depth); n++)
		add_frames(worker, worker->recorded.at[options->caller_first ? count - 1 - n : n],
			   n + 1);
}

static struct dso *place__dso(const struct place *place)
{
	return place->location.mapping ? place->location.mapping->dso : NULL;
}

static const u32 *first_slot(const struct table *table, u64 key)
{
	return &table->slots[hash_words(&key, 1) >> table->shift];
}

static void want_frames(struct stack_worker *worker)
{
	const struct table *known = &worker->known;
	struct known_frame wanted = { 0 };

	worker->wanted.count = 0;
	for (size_t left = worker->chain.count; left--;) {
		const struct place *place = &worker->chain.at[left].place;
		const struct symbol *symbol = place->location.symbol;

		wanted.symbol_or_dso = (const void *)symbol ?: place__dso(place);
		wanted.address = symbol && !worker->stacks->options.by_address ? 0 : place->address;
		wanted.hash = hash_word(hash_word(wanted.hash, (u64)wanted.symbol_or_dso),
					wanted.address);
		vec__push(&worker->wanted, wanted);
		if (known->count)
			__builtin_prefetch(first_slot(known, wanted.hash));
	}
	for (size_t i = 0; known->count && i < worker->wanted.count; i++) {
		u32 entry = *first_slot(known, worker->wanted.at[i].hash);

		if (entry)
			__builtin_prefetch(table__at(known, entry - 1));
	}
}

/* A new entry has no frame yet. Stacks whose hashes collide take the following keys. */
static struct known_frame *find_frame(struct table *table, struct known_frame wanted)
{
	for (;; wanted.hash++) {
		struct known_frame *known = table__get_inline(table, &wanted.hash, 1);

		if (!known->frame)
			*known = wanted;
		if (known->next == wanted.next && known->symbol_or_dso == wanted.symbol_or_dso &&
		    known->address == wanted.address)
			return known;
	}
}

static const struct frame *new_frame(struct stack_worker *worker,
				     const struct resolved_frame *resolved,
				     const struct known_frame *known)
{
	struct frame *frame = arena__alloc(&worker->frames, sizeof(*frame));
	const struct place *place = &resolved->place;

	*frame = (struct frame){
		.next = known->next,
		.dso = place__dso(place),
		.symbol = place->location.symbol,
		.address = known->address,
		.dso_address = place__dso_address(place->location.mapping, place->address),
		.line = resolved->line,
		.depth = 1 + (known->next ? known->next->depth : 0),
	};
	return frame;
}

/* Gives each frame of the chain its stack, and returns the whole one. */
static const struct frame *keep_stack(struct stack_worker *worker)
{
	size_t left = worker->chain.count;
	const struct frame *stack = NULL;

	want_frames(worker);
	vec__each(wanted, &worker->wanted) {
		struct resolved_frame *resolved = &worker->chain.at[--left];
		struct known_frame *known;

		wanted->next = stack;
		known = find_frame(&worker->known, *wanted);
		known->frame = known->frame ?: new_frame(worker, resolved, known);
		stack = resolved->stack = known->frame;
	}
	return stack;
}

static void add_callers(struct stack_worker *worker, const struct batch *batch, size_t i)
{
	struct batch *made = &worker->expansion.batch;
	u64 cpumode = batch->column[COL_CPUMODE][i];

	vec__each(frame, &worker->chain) {
		const struct mapping *mapping = frame->place.location.mapping;
		size_t at = expansion__add(&worker->expansion, batch, i, frame->ordinal);

		/* perf marks every mapped caller as user code, and any other like the one before.
		 */
		if (mapping)
			cpumode = PERF_RECORD_MISC_USER;
		expansion__set_place(&worker->expansion, at, CODE_PLACE, &frame->place);
		made->column[COL_CPUMODE][at] = cpumode;
		made->column[COL_STACK][at] = (u64)frame->stack;
		made->column[COL_CALLER_LINE][at] = (u64)frame->holder_line;
	}
}

/* Only the fields that look at code can differ among the samples made from one. */
static void hash_code_fields(struct stack_worker *worker, const struct batch *batch, u64 *hashes)
{
	const struct rows *rows = worker->stacks->rows;

	for (unsigned int index = 0; index < rows__nr_fields(rows); index++) {
		const struct field_use *use = rows__field(rows, index);
		const struct field *field = use->field;

		if (!(field->needs & CODE_COLUMNS) ||
		    worker->stacks->options.other_fields & BIT(index))
			continue;
		field->extract(use, worker->expansion.worker, batch, &worker->values);
		for (size_t i = 0; i < batch->count; i++) {
			struct field_value value = field_values__at(field, &worker->values, i);

			hashes[i] =
				hash_word(hashes[i], value_classes__find(&worker->classes[index],
									 use, &value));
		}
	}
}

/* A sample counts once in a row, however often a recursion brings it there. */
static void drop_repeats(void *context, unsigned int index, const struct batch *batch)
{
	struct stack_worker *worker = context;
	u64 hashes[BATCH_CAPACITY] = { 0 };
	bool keep[BATCH_CAPACITY];

	hash_code_fields(worker, batch, hashes);
	for (size_t i = 0; i < batch->count; i++) {
		bool repeated = false;

		if (!batch->column[COL_IS_CALLER][i])
			worker->counted.count = 0;
		for (size_t seen = 0; seen < worker->counted.count; seen++)
			repeated |= worker->counted.at[seen] == hashes[i];
		keep[i] = !repeated;
		if (!repeated)
			vec__push(&worker->counted, hashes[i]);
	}
	batch__keep(&worker->expansion.batch, keep);
	worker->stacks->next.consume(worker->stacks->next.context, index, batch);
}

static struct stack_worker *stack_worker__new(struct call_stacks *stacks, unsigned int index)
{
	struct stack_worker *worker = must_calloc(1, sizeof(*worker));
	struct consumer sieve = { stacks->next.needs, drop_repeats, worker };

	worker->stacks = stacks;
	worker->known = TABLE_OF(struct known_frame, 1);
	worker->inlined = inlined_cache__new();
	expansion__init(&worker->expansion, stacks->session, index,
			stacks->options.adds_callers ? &sieve : &stacks->next);
	return worker;
}

static void expand(void *context, unsigned int index, const struct batch *batch)
{
	struct call_stacks *stacks = context;
	struct stack_worker *worker = stacks->workers[index];

	if (!worker)
		worker = stacks->workers[index] = stack_worker__new(stacks, index);
	for (size_t i = 0; i < batch->count; i++) {
		size_t at = expansion__add(&worker->expansion, batch, i, 0);
		const struct frame *stack = NULL;

		resolve_chain(worker, batch, i);
		if (stacks->options.keeps_stacks)
			stack = keep_stack(worker);
		worker->expansion.batch.column[COL_STACK][at] = (u64)stack;
		if (stacks->options.adds_callers)
			add_callers(worker, batch, i);
	}
	expansion__flush(&worker->expansion);
}

struct call_stacks *call_stacks__new(struct session *session, struct rows *rows,
				     const struct call_stack_options *options)
{
	struct call_stacks *stacks = must_calloc(1, sizeof(*stacks));

	stacks->session = session;
	stacks->rows = rows;
	stacks->next = rows__consumer(rows);
	stacks->options = *options;
	return stacks;
}

void call_stacks__free(struct call_stacks *stacks)
{
	for (size_t i = 0; stacks && i < POOL_MAX_WORKERS; i++) {
		struct stack_worker *worker = stacks->workers[i];

		if (!worker)
			continue;
		for (size_t field = 0; field < ROWS_MAX_FIELDS; field++)
			value_classes__free(&worker->classes[field]);
		table__free(&worker->known);
		arena__free(&worker->frames);
		inlined_cache__free(&worker->inlined);
		vec__free(&worker->recorded);
		vec__free(&worker->chain);
		vec__free(&worker->wanted);
		vec__free(&worker->counted);
		free(worker);
	}
	free(stacks);
}

struct consumer call_stacks__consumer(struct call_stacks *stacks)
{
	return (struct consumer){ expansion__needs(&stacks->next) | BIT(COL_CPUMODE), expand,
				  stacks };
}
