/* SPDX-License-Identifier: GPL-2.0 */
/* Reads ELF symbol tables. The files must outlast the symtab. */
#pragma once

#include "util/symbols/elf-file.h"
#include "util/symbols/symtab.h"

/* A .symtab or a .dynsym. */
struct elf_symbols {
	const struct elf_file *file;
	Elf_Data *symbols;
	Elf_Data *section_indexes; /* in a file with over 65279 sections */
	const char *names;
	size_t names_size;
	size_t count;
};

struct elf_symbol {
	GElf_Sym raw;
	const char *name;
	u32 section; /* 0 if it is undefined or absolute */
};

bool elf_symbols__open(struct elf_symbols *table, const struct elf_file *file, const char *name);
bool elf_symbols__get(const struct elf_symbols *table, size_t index, struct elf_symbol *symbol);

/* Gives a symbol's dso address, or false to leave the symbol out. */
typedef bool place_symbol_fn(const void *context, const struct section *section, u64 value,
			     u64 *address);

/* The usual one. Its context is the elf_file whose segments were loaded. */
place_symbol_fn place_in_image;

/* Adds the functions, variables and labels of the table with that name, and settles them. */
void symtab__add_elf(struct symtab *symtab, const struct elf_file *file, const char *name,
		     place_symbol_fn *place, const void *context);

/* Adds "function@plt" for each PLT entry, to a table that is settled. */
void symtab__add_plt(struct symtab *symtab, const struct elf_file *file);
