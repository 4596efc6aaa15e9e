// SPDX-License-Identifier: GPL-2.0
#include "util/sample/object.h"

#include "util/machine/memory-identity.h"

static struct object whole_mapping(enum object_kind kind, const struct mapping *mapping)
{
	return (struct object){ .name.kind = kind,
				.start = mapping->start,
				.size = mapping->end - mapping->start };
}

static struct object find_in_mapping(const struct task *task, const struct mapping *mapping,
				     step_t step, u64 address)
{
	const struct thread_stack *stack = mapping->stack;
	struct object object = whole_mapping(OBJECT_STACK, mapping);

	if (stack && address < stack->end) {
		object.name.thread = step <= stack->thread->exited ? stack->thread : NULL;
		object.size = stack->end - mapping->start;
	} else if (mapping->dso->kind == DSO_FILE || mapping->dso->kind == DSO_VDSO) {
		object = (struct object){ .name = { .kind = OBJECT_FILE, .dso = mapping->dso },
					  .start = mapping->bias };
	} else if (starts_with(mapping->dso->path, "[stack")) {
		object.name.thread = task->thread->leader;
	} else {
		object.name = (struct object_name){ .kind = OBJECT_ANONYMOUS, .dso = mapping->dso };
	}
	return object;
}

static inline struct object find_object(const struct timeline *timeline, const struct task *task,
					struct location data, step_t step, u64 time, u64 address)
{
	const struct heap *heap = timeline__heap(timeline);
	const struct allocation *allocation = NULL;

	if (!address)
		return (struct object){ .name.kind = OBJECT_NO_ADDRESS };
	if (data.symbol)
		return (struct object){
			.name = { OBJECT_GLOBAL, data.mapping->dso, .symbol = data.symbol },
			.start = data.symbol->start + data.mapping->bias,
			.size = data.symbol->size,
		};
	if (data.mapping ? data.mapping->in_kernel : is_kernel_address(address))
		return (struct object){ .name.kind = OBJECT_KERNEL };
	if (!heap__is_empty(heap))
		allocation = heap__find(heap, task->memory_id, address, time);
	if (allocation)
		return (struct object){
			.name = { OBJECT_HEAP, .site = allocation->site },
			.start = allocation->extent.start,
			.size = allocation->extent.end - allocation->extent.start,
			.allocation = allocation,
		};
	if (!data.mapping)
		return (struct object){ .name.kind = OBJECT_UNMAPPED };
	return find_in_mapping(task, data.mapping, step, address);
}

struct object batch__object(const struct batch *batch, size_t i, const struct timeline *timeline)
{
	struct location data = { batch__mapping(batch, COL_DATA_MAP, i),
				 batch__symbol(batch, COL_DATA_SYMBOL, i) };

	return find_object(timeline, batch__task(batch, i), data, batch->column[COL_STEP][i],
			   batch->column[COL_TIME][i], batch->column[COL_ADDR][i]);
}

struct object resolver__object(struct resolver *resolver, const struct task *task, step_t step,
			       u64 time, u64 address)
{
	return find_object(resolver__timeline(resolver), task,
			   resolver__data(resolver, task, step, address), step, time, address);
}

const char *object_kind__text(enum object_kind kind)
{
	static const char *const texts[NR_OBJECT_KINDS] = {
		"global", "heap", "stack", "file", "anonymous", "kernel", "unmapped", "no address",
	};

	return texts[kind];
}

const char *object_kind__why_unnamed(enum object_kind kind, const struct env *env)
{
	switch (kind) {
	case OBJECT_ANONYMOUS:
		return env__property(env, "heap")
			       ? "anonymous memory outside any tracked allocation"
			       : "heap or anonymous memory (record with --heap)";
	case OBJECT_KERNEL:
		return "kernel memory that no symbol covers";
	case OBJECT_UNMAPPED:
		return "outside every recorded mapping";
	default:
		return "no data address";
	}
}

void heap_site__print_place(const struct heap_site *site, struct text *out)
{
	if (site->line)
		text__printf(out, "%s:%u", basename(site->file), site->line);
	else
		text__printf(out, "%s+%#lx", basename(site->binary), site->address);
}

static void print_site(const struct heap_site *site, struct text *out)
{
	text__string(out, "heap: ");
	if (*site->function)
		text__printf(out, "%s (", site->function);
	heap_site__print_place(site, out);
	if (*site->function)
		text__char(out, ')');
}

void object_name__print(const struct object_name *name, struct text *out)
{
	switch (name->kind) {
	case OBJECT_GLOBAL:
		text__string(out, symbol__name(name->dso, name->symbol));
		break;
	case OBJECT_HEAP:
		print_site(name->site, out);
		break;
	case OBJECT_STACK:
		if (name->thread)
			text__printf(out, "stack: %s/%d", name->thread->last_comm,
				     name->thread->tid);
		else
			text__string(out, "stack: reused");
		break;
	case OBJECT_FILE:
		text__printf(out, "file: %s", name->dso->name);
		break;
	case OBJECT_ANONYMOUS:
		text__printf(out, name->dso->name[0] == '[' ? "%s" : "[%s]", name->dso->name);
		break;
	default:
		text__printf(out, "[%s]", object_kind__text(name->kind));
		break;
	}
}
