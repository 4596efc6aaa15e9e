// SPDX-License-Identifier: GPL-2.0
/*
 * A large program has hundreds of megabytes of DWARF, and a profile touches a few units of it. Only
 * the units' address ranges are read ahead, from the units themselves, since clang writes no
 * .debug_aranges.
 *
 * A libdw handle fills caches as it reads, so it needs a lock. Units are therefore dealt among
 * several handles on the same mapped sections: workers parse different units at once, and no unit
 * is parsed twice.
 */
#include "util/symbols/debug-info.h"

#include <elfutils/libdwelf.h>

#include "util/base/sort.h"

#define NR_LINE_READERS 16

struct unit_place {
	Dwarf_Off offset;
	u64 discarded_end;
};

struct debug_info {
	struct binary *binary;
	const struct elf_file *file;
	struct elf_file *supplement; /* what dwz moved out of the file */
	VEC(struct unit_place) units;
	spans_t code; /* owned by numbers of units */
	struct debug_reader readers[NR_LINE_READERS];
};

void spans__sort(spans_t *spans)
{
	struct keyed *order = must_calloc(spans->count + 1, sizeof(*order));
	struct span *sorted = must_calloc(spans->count + 1, sizeof(*sorted));
	u64 reach = 0;

	/* Backward, so that of equal spans the first is found: the copy that the linker kept. */
	for (size_t i = 0; i < spans->count; i++)
		order[spans->count - 1 - i] = (struct keyed){ spans->at[i].start, i };
	sort_keyed(order, spans->count);
	for (size_t i = 0; i < spans->count; i++) {
		sorted[i] = spans->at[order[i].value];
		sorted[i].reach = reach = max_u64(reach, sorted[i].end);
	}
	free(order);
	free(spans->at);
	spans->at = sorted;
	spans->capacity = spans->count;
}

const struct span *spans__find(const spans_t *spans, u64 address)
{
	size_t low = 0, high = spans->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (spans->at[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low && address < spans->at[low - 1].reach; low--)
		if (address < spans->at[low - 1].end)
			return &spans->at[low - 1];
	return NULL;
}

static void begin_reader(struct debug_info *info, struct debug_reader *reader)
{
	pthread_mutex_lock(&info->binary->lock);
	reader->info = info;
	reader->dwarf = dwarf_begin_elf(info->file->elf, DWARF_C_READ, NULL);
	if (reader->dwarf && info->supplement) {
		reader->supplement = dwarf_begin_elf(info->supplement->elf, DWARF_C_READ, NULL);
		dwarf_setalt(reader->dwarf, reader->supplement);
	}
	pthread_mutex_unlock(&info->binary->lock);
}

static void end_reader(struct debug_reader *reader)
{
	for (size_t i = 0; i < reader->nr_units; i++) {
		struct unit *unit = reader->units[i];

		if (!unit)
			continue;
		vec__free(&unit->dies);
		vec__free(&unit->functions);
		vec__free(&unit->variables);
		table__free(&unit->classes);
		free(unit);
	}
	free(reader->units);
	names__free(&reader->names);
	dwarf_end(reader->dwarf);
	dwarf_end(reader->supplement);
	*reader = (struct debug_reader){ 0 };
}

/* Left to itself, libdw would open whatever path the file names, and not check what it found. */
static bool find_supplement(struct debug_info *info, struct debug_reader *reader)
{
	const void *bytes;
	struct build_id id;
	const char *name;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(reader->dwarf, &name, &bytes);

	if (size <= 0)
		return true;
	id = build_id__from(bytes, size);
	info->supplement = binary__find_supplement(info->binary, info->file, name, &id);
	end_reader(reader);
	begin_reader(info, reader);
	return reader->supplement;
}

static void add_unit(struct debug_info *info, Dwarf_Die *die)
{
	struct unit_place place = { .offset = dwarf_dieoffset(die) };
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (!start)
			place.discarded_end = max_u64(place.discarded_end, end);
		else if (start < end)
			vec__push(&info->code, (struct span){ .start = start,
							      .end = end,
							      .owner = info->units.count });
	}
	vec__push(&info->units, place);
}

static struct debug_info *read_debug_info(struct binary *binary, const struct elf_file *file)
{
	struct debug_info *info = must_calloc(1, sizeof(*info));
	struct debug_reader *reader = &info->readers[0];
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	u8 type;

	info->binary = binary;
	info->file = file;
	begin_reader(info, reader);
	if (!reader->dwarf || !find_supplement(info, reader)) {
		debug_info__free(info);
		return NULL;
	}
	while (!dwarf_get_units(reader->dwarf, unit, &unit, NULL, &type, &die, NULL))
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_unit(info, &die);
	spans__sort(&info->code);
	return info;
}

static const struct elf_file *file_with_dwarf(struct binary *binary)
{
	const struct elf_file *file;

	binary__need_files(binary);
	/* A module's DWARF is not relocated. */
	if (!binary->image || binary->dso.kind == DSO_MODULE)
		return NULL;
	pthread_mutex_lock(&binary->lock);
	file = binary__file_with(binary, ".debug_info")
		       ?: binary__file_with(binary, ".zdebug_info");
	pthread_mutex_unlock(&binary->lock);
	return file;
}

struct debug_info *binary__debug_info(struct binary *binary)
{
	if (once__begin(&binary->debug_info_once)) {
		const struct elf_file *file = file_with_dwarf(binary);

		binary->debug_info = file ? read_debug_info(binary, file) : NULL;
		once__end(&binary->debug_info_once);
	}
	return binary->debug_info;
}

void debug_info__free(struct debug_info *info)
{
	if (!info)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(info->readers); i++)
		end_reader(&info->readers[i]);
	elf_file__close(info->supplement);
	vec__free(&info->units);
	vec__free(&info->code);
	free(info);
}

static struct debug_reader *prepare(struct debug_info *info, struct debug_reader *reader)
{
	if (!reader->info)
		begin_reader(info, reader);
	if (!reader->units) {
		reader->nr_units = info->units.count;
		reader->units = must_calloc(reader->nr_units + 1, sizeof(struct unit *));
	}
	return reader;
}

struct debug_reader *debug_info__lock_at(struct debug_info *info, u64 vaddr, struct unit **unit)
{
	const struct span *span = spans__find(&info->code, vaddr);
	struct debug_reader *reader;

	if (!span)
		return NULL;
	reader = &info->readers[span->owner % NR_LINE_READERS];
	pthread_mutex_lock(&reader->lock);
	*unit = debug_reader__unit(prepare(info, reader), span->owner);
	return reader;
}

struct debug_reader *debug_reader__new(struct debug_info *info)
{
	return prepare(info, must_calloc(1, sizeof(struct debug_reader)));
}

void debug_reader__free(struct debug_reader *reader)
{
	end_reader(reader);
	free(reader);
}

void debug_reader__unlock(struct debug_reader *reader)
{
	pthread_mutex_unlock(&reader->lock);
}

struct unit *debug_reader__unit(struct debug_reader *reader, size_t number)
{
	const struct unit_place *place = &reader->info->units.at[number];
	struct unit *unit = reader->units[number];

	if (unit)
		return unit;
	unit = reader->units[number] = must_calloc(1, sizeof(*unit));
	unit->discarded_end = place->discarded_end;
	if (!dwarf_offdie(reader->dwarf, place->offset, &unit->die))
		out_of_memory(); /* the first reader found it there */
	return unit;
}

struct unit *debug_reader__unit_at(struct debug_reader *reader, u64 vaddr)
{
	const struct span *span = spans__find(&reader->info->code, vaddr);

	return span ? debug_reader__unit(reader, span->owner) : NULL;
}
