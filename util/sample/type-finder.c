// SPDX-License-Identifier: GPL-2.0
/*
 * The data address names a global for certain, so it is tried first. Anything else is named by the
 * instruction, whose whole function is worked out at its first sample. That happens under one lock,
 * and each worker keeps its own copy of the answers that it has had.
 */
#include "util/sample/type-finder.h"

#include <pthread.h>

#include "util/base/table.h"
#include "util/insn/tracker.h"

struct place {
	struct dso *dso;
	u64 address;
};

struct answer {
	struct place key;
	struct data_access access; /* with no type if there is none */
};

struct opened {
	struct dso *dso;
	struct variables *variables;
};

struct worker_cache {
	struct table globals;	   /* struct answer, by the symbol's dso address */
	struct table instructions; /* struct answer, by dso address */
};

struct type_finder {
	pthread_mutex_t lock;
	struct table binaries;	   /* struct opened */
	struct table instructions; /* struct answer, by the linker's address */
	struct table tracked;	   /* struct place, of each function's entry */
	unsigned int nr_workers;
	struct worker_cache *workers;
};

#define ANSWERS TABLE_OF(struct answer, 2)

struct type_finder *type_finder__new(unsigned int nr_workers)
{
	struct type_finder *finder = must_calloc(1, sizeof(*finder));

	finder->binaries = TABLE_OF(struct opened, 1);
	finder->instructions = ANSWERS;
	finder->tracked = TABLE_OF(struct place, 2);
	finder->nr_workers = nr_workers;
	finder->workers = must_calloc(nr_workers, sizeof(*finder->workers));
	for (unsigned int i = 0; i < nr_workers; i++)
		finder->workers[i] = (struct worker_cache){ ANSWERS, ANSWERS };
	return finder;
}

void type_finder__free(struct type_finder *finder)
{
	if (!finder)
		return;
	for (size_t i = 0; i < finder->binaries.count; i++)
		variables__close(((struct opened *)table__at(&finder->binaries, i))->variables);
	for (unsigned int i = 0; i < finder->nr_workers; i++) {
		table__free(&finder->workers[i].globals);
		table__free(&finder->workers[i].instructions);
	}
	table__free(&finder->binaries);
	table__free(&finder->instructions);
	table__free(&finder->tracked);
	free(finder->workers);
	free(finder);
}

static struct variables *variables_of(struct type_finder *finder, struct dso *dso)
{
	struct opened *opened = table__find(&finder->binaries, &dso);

	if (!opened) {
		opened = table__get(&finder->binaries, &dso);
		opened->variables = variables__open(dso);
	}
	return opened->variables;
}

static void track(struct type_finder *finder, struct variables *variables, struct place instruction)
{
	typed_accesses_t accesses = { 0 };
	struct place entry = instruction;
	struct function function;

	if (!variables__find_entry(variables, instruction.address, &entry.address) ||
	    table__find(&finder->tracked, &entry))
		return;
	(void)table__get(&finder->tracked, &entry);
	variables__describe_function(variables, instruction.address, &function);
	track_function(variables, &function, &accesses);
	vec__each(found, &accesses) {
		struct place key = { instruction.dso, found->vaddr };

		((struct answer *)table__get(&finder->instructions, &key))->access = found->access;
	}
	vec__free(&accesses);
	function__free(&function);
}

static struct data_access ask_instruction(struct type_finder *finder, struct place place)
{
	struct variables *variables = variables_of(finder, place.dso);
	const struct answer *answer;

	if (!variables)
		return (struct data_access){ 0 };
	place.address = dso__virtual_address(place.dso, place.address);
	track(finder, variables, place);
	answer = table__find(&finder->instructions, &place);
	return answer ? answer->access : (struct data_access){ 0 };
}

static struct data_access ask_global(struct type_finder *finder, struct place place, u64 near)
{
	struct variables *variables = variables_of(finder, place.dso);
	struct variable variable;

	if (!variables || !variables__at(variables, dso__virtual_address(place.dso, place.address),
					 dso__virtual_address(place.dso, near), &variable))
		return (struct data_access){ 0 };
	return (struct data_access){ .type = variable.type, .variable = variable.name };
}

static ALWAYS_INLINE const struct answer *recall(const struct table *cache, struct place place)
{
	const u64 key[] = { (u64)place.dso, place.address };

	return table__probe(cache, key, ARRAY_SIZE(key), hash_words(key, ARRAY_SIZE(key)));
}

static bool find_global(struct type_finder *finder, struct table *cache, struct place data,
			struct place code, struct data_access *access)
{
	const struct symbol *symbol = dso__find_symbol(data.dso, data.address);
	const struct answer *known;
	struct place start;

	if (!symbol || !symbol->is_variable)
		return false;
	start = (struct place){ data.dso, symbol->start };
	known = recall(cache, start);
	if (likely(known)) {
		*access = known->access;
	} else {
		pthread_mutex_lock(&finder->lock);
		*access = ask_global(finder, start, code.dso == data.dso ? code.address : 0);
		pthread_mutex_unlock(&finder->lock);
		((struct answer *)table__get(cache, &start))->access = *access;
	}
	access->offset = data.address - symbol->start;
	return access->type && (access->offset < access->type->size || access->type->is_open_ended);
}

static bool find_by_instruction(struct type_finder *finder, struct table *cache, struct place code,
				struct data_access *access)
{
	const struct answer *known = recall(cache, code);

	if (likely(known)) {
		*access = known->access;
	} else {
		pthread_mutex_lock(&finder->lock);
		*access = ask_instruction(finder, code);
		pthread_mutex_unlock(&finder->lock);
		((struct answer *)table__get(cache, &code))->access = *access;
	}
	return access->type;
}

/* With no dso if no file is behind the address. */
static struct place place_in(const struct mapping *mapping, u64 address)
{
	if (!mapping || (mapping->dso->kind != DSO_FILE && mapping->dso->kind != DSO_KERNEL))
		return (struct place){ 0 };
	return (struct place){ mapping->dso, mapping__dso_address(mapping, address) };
}

bool type_finder__find(struct type_finder *finder, unsigned int worker, const struct mapping *code,
		       u64 ip, const struct mapping *data, u64 addr, struct data_access *access)
{
	struct place instruction = place_in(code, ip), datum = place_in(data, addr);
	struct worker_cache *cache = &finder->workers[worker];
	struct data_access carved;

	if (!datum.dso || !find_global(finder, &cache->globals, datum, instruction, access))
		return instruction.dso &&
		       find_by_instruction(finder, &cache->instructions, instruction, access);
	/* An array of numbers may be a pool from which the program carves structs. */
	if (access->type->kind == TYPE_ARRAY && access->type->element->kind == TYPE_SCALAR &&
	    instruction.dso &&
	    find_by_instruction(finder, &cache->instructions, instruction, &carved) &&
	    data_type__is_record(carved.type))
		*access = carved;
	return true;
}

void data_access__place_in(struct data_access *access, u64 offset, u64 allocation_size)
{
	const struct data_type *type = access->type;

	if (!access->index_is_unknown || !type->size)
		return;
	if (!type->is_open_ended) {
		if (allocation_size % type->size)
			return;
		offset %= type->size;
	}
	if (data_type__fold(type, offset, FOLD_ALL) == access->offset) {
		access->offset = offset;
		access->index_is_unknown = false;
	}
}
