// SPDX-License-Identifier: GPL-2.0
/*
 * An address belongs to the latest allocation that covers it, unless that has died: the question
 * that an address space answers for mappings, with a process's births in place of steps.
 */
#include "util/machine/heap.h"

#include "util/base/names.h"
#include "util/base/sort.h"
#include "util/machine/address-space.h"

struct known_site {
	u64 id;
	struct heap_site *site;
};

struct memory {
	u64 id;
	struct address_space *space;
	VEC(u64) births;
};

struct heap {
	VEC(struct allocation) allocations;
	struct table sites;
	struct table memories;
	struct names names;
	struct arena arena;
};

struct heap *heap__new(void)
{
	struct heap *heap = must_calloc(1, sizeof(*heap));

	heap->sites = TABLE_OF(struct known_site, 1);
	heap->memories = TABLE_OF(struct memory, 1);
	return heap;
}

void heap__free(struct heap *heap)
{
	for (u32 i = 0; i < heap->memories.count; i++) {
		struct memory *memory = table__at(&heap->memories, i);

		address_space__free(memory->space);
		vec__free(&memory->births);
	}
	vec__free(&heap->allocations);
	table__free(&heap->sites);
	table__free(&heap->memories);
	names__free(&heap->names);
	arena__free(&heap->arena);
	free(heap);
}

static void add_site(struct heap *heap, struct heap_site site)
{
	struct known_site *known = table__get(&heap->sites, &(u64){ site.id });

	site.function = names__intern(&heap->names, site.function, PATH_MAX - 1);
	site.file = names__intern(&heap->names, site.file, PATH_MAX - 1);
	site.binary = names__intern(&heap->names, site.binary, PATH_MAX - 1);
	known->site = arena__alloc(&heap->arena, sizeof(site));
	*known->site = site;
}

/* Sites come before their objects. */
static void add_object(struct heap *heap, const struct heap_object *object)
{
	const struct known_site *known = table__find(&heap->sites, &(u64){ object->site });

	if (!known || object->start + object->size <= object->start)
		return;
	vec__push(&heap->allocations,
		  (struct allocation){
			  .extent = { .start = object->start, .end = object->start + object->size },
			  .site = known->site,
			  .born = object->born,
			  .died = object->died,
			  .pid = object->pid,
		  });
}

void heap__add(struct heap *heap, const struct extension *extension)
{
	struct heap_object object;
	struct heap_site site;

	if (extension->version != EXTENSION_VERSION)
		return;
	if (extension->kind == EXTENSION_HEAP_SITES && heap_site__parse(&site, extension))
		add_site(heap, site);
	if (extension->kind == EXTENSION_HEAP_OBJECTS)
		for (size_t i = 0; heap_object__parse(&object, extension, i); i++)
			add_object(heap, &object);
}

void heap__settle(struct heap *heap, memory_id_fn *memory_id, void *context)
{
	VEC(struct keyed) by_birth = { 0 };

	for (size_t i = 0; i < heap->allocations.count; i++)
		vec__push(&by_birth, (struct keyed){ heap->allocations.at[i].born, i });
	sort_keyed(by_birth.at, by_birth.count);
	vec__each(birth, &by_birth) {
		struct allocation *allocation = &heap->allocations.at[birth->value];
		u64 id = memory_id(context, allocation->pid, allocation->born);
		struct memory *memory = table__get(&heap->memories, &id);

		memory->space = memory->space ?: address_space__new(NULL);
		vec__push(&memory->births, allocation->born);
		allocation->extent.since = memory->births.count;
		address_space__add(memory->space, &allocation->extent);
	}
	vec__free(&by_birth);
}

bool heap__is_empty(const struct heap *heap)
{
	return !heap->memories.count;
}

const struct allocation *heap__find(const struct heap *heap, u32 memory_id, u64 address, u64 time)
{
	const struct memory *memory = table__find(&heap->memories, &(u64){ memory_id });
	step_t step = memory ? vec__count_up_to(&memory->births, time) : 0;
	const struct allocation *allocation = NULL;

	if (step)
		allocation =
			(const void *)address_space__find(memory->space, address, step).mapping;
	return allocation && time < allocation->died ? allocation : NULL;
}
