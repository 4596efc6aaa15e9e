// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/binary.h"
#include "util/symbols/elf-symbols.h"

const struct elf_file *binary__file_with(const struct binary *binary, const char *section)
{
	if (binary->debug && elf_file__has_section(binary->debug, section))
		return binary->debug;
	if (binary->image && elf_file__has_section(binary->image, section))
		return binary->image;
	return NULL;
}

static void read_program(struct binary *binary)
{
	const struct elf_file *full = binary__file_with(binary, ".symtab");

	if (!binary->image)
		return;
	if (full)
		symtab__add_elf(&binary->symtab, full, ".symtab", place_in_image, binary->image);
	symtab__add_elf(&binary->symtab, binary->image, ".dynsym", place_in_image, binary->image);
	symtab__add_plt(&binary->symtab, binary->image);
}

void binary__read_symbols(struct binary *binary)
{
	binary__need_files(binary);
	pthread_mutex_lock(&binary->lock);
	read_program(binary);
	symtab__seal(&binary->symtab);
	pthread_mutex_unlock(&binary->lock);
}

void binary__free(struct binary *binary)
{
	symtab__free(&binary->symtab);
	elf_file__close(binary->image);
	elf_file__close(binary->debug);
	free(binary->text);
}

const struct symbol *dso__find_symbol(struct dso *dso, u64 address)
{
	const struct symtab_entry *entry = symtab__find(binary__symtab(binary__of(dso)), address);

	return entry ? &entry->symbol : NULL;
}

const char *symbol__name(struct dso *dso, const struct symbol *symbol)
{
	return symtab__name(&binary__of(dso)->symtab, symbol);
}

bool dso__is_bss(struct dso *dso, u64 address)
{
	struct binary *binary = binary__of(dso);
	const struct segment *segment;

	if (dso->kind != DSO_FILE)
		return false;
	binary__need_files(binary);
	segment = binary->image ? elf_file__segment(binary->image, address) : NULL;
	return segment && address - segment->offset >= segment->file_size;
}
