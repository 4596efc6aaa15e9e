// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/sharing-objects.h"

#include "util/machine/memory-identity.h"

static struct object namer__find_object(const struct namer *namer, const struct access *access)
{
	return resolver__object(namer->resolver, access->context->task, access->step,
				access->untimed ? 0 : access->time, access->address);
}

bool namer__find_allocations(const struct namer *namer, const struct access *accesses,
			     struct touch *touches, size_t count)
{
	bool found = false;

	if (heap__is_empty(timeline__heap(resolver__timeline(namer->resolver))))
		return false;
	for (size_t i = 0; i < count; i++) {
		touches[i].allocation = namer__find_object(namer, &accesses[i]).allocation;
		found |= touches[i].allocation != NULL;
	}
	return found;
}

static bool namer__find_type(const struct namer *namer, const struct access *access,
			     struct data_access *found)
{
	return type_finder__find(namer->types, namer->worker, access->context->code, access->ip,
				 access->context->data, access->address, found) &&
	       !found->is_pseudo;
}

bool namer__knows_type(const struct namer *namer, const struct access *access)
{
	struct data_access found;

	return namer__find_type(namer, access, &found);
}

static bool namer__place_type(const struct namer *namer, const struct access *access,
			      const struct object *object, struct data_access *typed)
{
	if (!namer__find_type(namer, access, typed))
		return false;
	if (object->name.kind == OBJECT_HEAP)
		data_access__place_in(typed, access->address - object->start, object->size);
	return true;
}

static bool line_record__is_in(const struct line_record *record, const struct object *object)
{
	return record->object.allocation == object->allocation &&
	       record->object.name.kind == object->name.kind &&
	       (object->name.kind != OBJECT_GLOBAL || record->object.start == object->start);
}

void namer__note_record(const struct namer *namer, line_records_t *records,
			const struct access *access, u32 line_size)
{
	struct line_record new = { .object = namer__find_object(namer, access) };

	if (!namer__place_type(namer, access, &new.object, &new.typed) ||
	    new.typed.index_is_unknown || !data_type__is_record(new.typed.type))
		return;
	new.start = access__offset(access, line_size) - new.typed.offset;
	vec__each(record, records)
		if (record->start == new.start &&
		    record->typed.type == new.typed.type &&line_record__is_in(record, &new.object))
			return;
	vec__push(records, new);
}

/* `typed` may have no type to begin with. */
static void widen_to_record(struct data_access *typed, const line_records_t *records,
			    const struct object *object, u32 line_offset)
{
	vec__each(record, records) {
		const struct data_type *type = record->typed.type;

		if ((!typed->type || type->size > typed->type->size) &&
		    line_record__is_in(record, object) && record->start <= line_offset &&
		    data_type__covers(type, line_offset - record->start)) {
			*typed = record->typed;
			typed->offset = line_offset - record->start;
		}
	}
}

static u32 contended_line__add_object(struct contended_line *line, const struct sharing_object *new)
{
	vec__each(object, &line->objects) {
		if (object->start == new->start && object->name.kind == new->name.kind &&
		    object->name.identity == new->name.identity) {
			object->type = object->type ?: new->type;
			return object - line->objects.at;
		}
	}
	vec__push(&line->objects, *new);
	return line->objects.count - 1;
}

const char *contended_line__keep(struct contended_line *line, char *string)
{
	const char *kept = arena__string(&line->strings, string, strlen(string));

	free(string);
	return kept;
}

static char *name_by_place(const struct object_name *name, u64 offset, u64 address)
{
	if (name->kind == OBJECT_GLOBAL)
		return must_asprintf(offset ? "%s+%#lx" : "%s",
				     symbol__name(name->dso, name->symbol), offset);
	if (name->kind == OBJECT_HEAP || name->kind == OBJECT_FILE)
		return must_asprintf("offset 0x%lx", offset);
	return must_asprintf("%#lx", address);
}

/* A pointer may lead to the middle of an allocation, most often to one element of an array. */
static char *name_in_allocation(const struct data_member *part, const struct data_access *typed,
				u64 offset, u64 size)
{
	const char *path = part->path;
	u64 base = offset - typed->offset, stride = typed->type->size;
	bool placed = !typed->index_is_unknown && typed->offset <= offset && stride;

	if (placed && size > stride && size % stride == 0 && base % stride == 0 &&
	    !typed->type->is_open_ended)
		return must_asprintf("[%lu]%s%s", base / stride, *path && *path != '[' ? "." : "",
				     path);
	if (!placed || base || !*path)
		return must_asprintf("%s at offset 0x%lx", *path ? path : "data",
				     base + part->offset);
	return must_strdup(path);
}

/* Returns NULL where the type gives no name. */
static char *name_by_type(const struct data_access *typed, struct sharing_object *object,
			  struct sharing_member *member, const char *place)
{
	bool allocated = object->name.kind == OBJECT_HEAP;
	struct data_member part;
	char *name;

	object->type = typed->type->name;
	/* In a stack, a file or an untracked heap, only its type shows where an object is. */
	if (!allocated && object->name.kind != OBJECT_GLOBAL && !typed->index_is_unknown &&
	    (typed->variable || typed->type->nr_members)) {
		member->object_offset = typed->offset;
		object->size = typed->type->size;
	}
	if (!data_access__member(typed, &part))
		return NULL;
	member->size = part.size;
	if (!typed->variable && data_type__is_wrapper(typed->type) && !strpbrk(part.path, ".["))
		*part.path = '\0';
	if (allocated)
		name = name_in_allocation(&part, typed, member->object_offset, object->size);
	else if (!*part.path || !strcmp(part.path, "[]"))
		name = NULL;
	else if (typed->index_is_unknown)
		name = must_asprintf("%s at %s", part.path, place);
	else
		name = must_strdup(part.path);
	free(part.path);
	return name;
}

void namer__name_member(const struct namer *namer, const line_records_t *records,
			struct contended_line *line, struct sharing_member *member,
			const struct access *access)
{
	struct object found = namer__find_object(namer, access);
	bool bounded = found.name.kind == OBJECT_GLOBAL || found.name.kind == OBJECT_HEAP;
	struct sharing_object object = {
		.name = found.name,
		.size = bounded ? found.size : 0,
		.shared = mapping__is_shared(access->context->data),
	};
	u64 offset = access->address - found.start;
	char *place = name_by_place(&found.name, offset, access->address), *name = NULL;
	struct data_access typed;

	member->object_offset = offset;
	if (!namer__place_type(namer, access, &found, &typed))
		typed = (struct data_access){ 0 };
	widen_to_record(&typed, records, &found, member->offset);
	if (typed.type)
		name = name_by_type(&typed, &object, member, place);
	if (object.type)
		object.type = arena__string(&line->strings, object.type, strlen(object.type));
	object.start = member->offset - member->object_offset;
	member->name = contended_line__keep(line, name ?: must_strdup(place));
	free(place);
	member->object = contended_line__add_object(line, &object);
}
