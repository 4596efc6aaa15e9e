// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/debug-info.h"
#include "util/symbols/demangle.h"

struct code_place {
	struct debug_reader *reader; /* locked */
	struct unit *unit;
	u64 vaddr;
};

static bool lock_place(struct dso *dso, u64 address, struct code_place *place)
{
	struct debug_info *info = binary__debug_info(binary__of(dso));

	if (!info || !binary__to_vaddr(binary__of(dso), address, &place->vaddr))
		return false;
	place->reader = debug_info__lock_at(info, place->vaddr, &place->unit);
	return place->reader;
}

/* Frees `string`. */
static const char *keep(const struct code_place *place, char *string)
{
	const char *kept = names__intern(&place->reader->names, string, strlen(string));

	free(string);
	return kept;
}

static const char *with_directory(const struct code_place *place, const char *file)
{
	const char *directory;

	if (!file || file[0] == '/')
		return file;
	directory = die__string(&place->unit->die, DW_AT_comp_dir);
	/* Distributions make the directory relative, and libdw may have put it there already. */
	if (!directory || starts_with(file, directory))
		return file;
	return keep(place, must_asprintf("%s/%s", directory, file));
}

static bool find_line(const struct code_place *place, struct source_line *line)
{
	Dwarf_Line *row = dwarf_getsrc_die(&place->unit->die, place->vaddr);
	int number;

	if (!row || unit__is_ambiguous(place->unit, place->vaddr) || dwarf_lineno(row, &number))
		return false;
	line->file = with_directory(place, dwarf_linesrc(row, NULL, NULL));
	line->line = number;
	return line->file;
}

bool dso__find_source_line(struct dso *dso, u64 address, struct source_line *line)
{
	struct code_place place;
	bool found;

	if (!lock_place(dso, address, &place))
		return false;
	found = find_line(&place, line);
	debug_reader__unlock(place.reader);
	return found;
}

static struct source_line call_site(const struct code_place *place, Dwarf_Die *call)
{
	const char *file = NULL;
	u64 index, line = 0;
	Dwarf_Files *files;

	if (die__number(call, DW_AT_call_file, &index) &&
	    !dwarf_getsrcfiles(&place->unit->die, &files, NULL))
		file = with_directory(place, dwarf_filesrc(files, index, NULL, NULL));
	die__number(call, DW_AT_call_line, &line);
	return (struct source_line){ file ?: "??", line };
}

static const char *function_name(const struct code_place *place, Dwarf_Die *die, bool demangles)
{
	const char *linked =
		die__string(die, DW_AT_linkage_name) ?: die__string(die, DW_AT_MIPS_linkage_name);
	char *plain = linked && demangles ? demangle(linked) : NULL;

	if (plain)
		return keep(place, plain);
	return linked ?: die__string(die, DW_AT_name) ?: "??";
}

static bool holds_inlined_call(Dwarf_Die scope, int depth)
{
	Dwarf_Die child;

	if (depth == MAX_DIE_DEPTH || dwarf_child(&scope, &child))
		return false;
	do {
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine ||
		    holds_inlined_call(child, depth + 1))
			return true;
	} while (!dwarf_siblingof(&child, &child));
	return false;
}

bool dso__has_inlines(struct dso *dso, const struct symbol *function)
{
	struct code_place place;
	const Dwarf_Die *die;
	bool found;

	if (!lock_place(dso, function->start, &place))
		return false;
	die = unit__function(place.unit, place.vaddr);
	found = die && holds_inlined_call(*die, 0);
	debug_reader__unlock(place.reader);
	return found;
}

size_t dso__find_inlines(struct dso *dso, u64 address, struct inline_frame *frames, size_t most)
{
	bool demangles = binary__of(dso)->symtab.demangles;
	struct source_line line;
	struct code_place place;
	dies_t scopes = { 0 };
	size_t count = 0;

	if (!lock_place(dso, address, &place))
		return 0;
	if (find_line(&place, &line))
		unit__scopes(place.unit, place.vaddr, &scopes);
	for (size_t i = scopes.count; i-- && count < most;) {
		Dwarf_Die *scope = &scopes.at[i];

		if (dwarf_tag(scope) == DW_TAG_lexical_block || (i == 0 && count == 0))
			continue;
		frames[count++] =
			(struct inline_frame){ function_name(&place, scope, demangles), line };
		line = call_site(&place, scope);
	}
	debug_reader__unlock(place.reader);
	vec__free(&scopes);
	return count;
}
