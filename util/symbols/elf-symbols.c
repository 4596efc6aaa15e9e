// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/elf-symbols.h"

bool elf_symbols__open(struct elf_symbols *table, const struct elf_file *file, const char *name)
{
	struct section symbols, names, indexes;

	*table = (struct elf_symbols){ .file = file };
	if (!elf_file__section(file, name, &symbols) ||
	    !elf_file__section_at(file, symbols.header.sh_link, &names))
		return false;
	table->symbols = elf_getdata(symbols.handle, NULL);
	table->names = (const char *)elf_file__contents(file, &names);
	table->names_size = names.header.sh_size;
	if (!table->symbols || !table->names || !table->names_size ||
	    table->names[table->names_size - 1])
		return false;
	if (elf_file__section(file, ".symtab_shndx", &indexes))
		table->section_indexes = elf_getdata(indexes.handle, NULL);
	table->count = table->symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	return true;
}

bool elf_symbols__get(const struct elf_symbols *table, size_t index, struct elf_symbol *symbol)
{
	Elf32_Word far_section = 0;

	if (index >= table->count ||
	    !gelf_getsymshndx(table->symbols, table->section_indexes, index, &symbol->raw,
			      &far_section) ||
	    symbol->raw.st_name >= table->names_size)
		return false;
	symbol->name = table->names + symbol->raw.st_name;
	if (symbol->raw.st_shndx == SHN_XINDEX)
		symbol->section = far_section;
	else
		symbol->section = symbol->raw.st_shndx < SHN_LORESERVE ? symbol->raw.st_shndx : 0;
	return true;
}

/* Arm and RISC-V mark where code and data begin with "$x", "$d" and the like. */
static bool is_mapping_symbol(const struct elf_file *file, const char *name)
{
	u16 machine = file->header.e_machine;

	if (machine != EM_ARM && machine != EM_AARCH64 && machine != EM_RISCV)
		return false;
	return name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
	       (machine == EM_RISCV || !name[2] || name[2] == '.');
}

static bool is_shown_label(const struct elf_file *file, const struct elf_symbol *symbol,
			   const struct section *section)
{
	u8 visibility = GELF_ST_VISIBILITY(symbol->raw.st_other);

	return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
	       (strstr(section->name, "text") || strstr(section->name, "data")) &&
	       !is_mapping_symbol(file, symbol->name);
}

static bool is_shown(const struct elf_file *file, const struct elf_symbol *symbol,
		     const struct section *section)
{
	if (!symbol->raw.st_name || !(section->header.sh_flags & SHF_ALLOC))
		return false;
	switch (GELF_ST_TYPE(symbol->raw.st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return true;
	case STT_NOTYPE:
		return is_shown_label(file, symbol, section);
	default:
		return false;
	}
}

static u64 value_of(const struct elf_file *file, const struct elf_symbol *symbol)
{
	bool may_be_thumb =
		file->header.e_machine == EM_ARM && GELF_ST_TYPE(symbol->raw.st_info) == STT_FUNC;

	return symbol->raw.st_value & ~(u64)may_be_thumb;
}

void symtab__add_elf(struct symtab *symtab, const struct elf_file *file, const char *name,
		     place_symbol_fn *place, const void *context)
{
	VEC(struct section) sections = { 0 };
	struct section section = { 0 };
	struct elf_symbols table;
	struct elf_symbol symbol;

	if (!elf_symbols__open(&table, file, name))
		return;
	do
		vec__push(&sections, section);
	while (elf_file__next_section(file, &section));
	vec__reserve(&symtab->entries, table.count);
	for (size_t i = 0; i < table.count; i++) {
		u64 address;

		if (elf_symbols__get(&table, i, &symbol) && symbol.section < sections.count &&
		    is_shown(file, &symbol, &sections.at[symbol.section]) &&
		    place(context, &sections.at[symbol.section], value_of(file, &symbol), &address))
			symtab__add(symtab, address, symbol.raw.st_size, symbol.name,
				    GELF_ST_TYPE(symbol.raw.st_info),
				    GELF_ST_BIND(symbol.raw.st_info));
	}
	vec__free(&sections);
	symtab__settle(symtab);
}

bool place_in_image(const void *image, const struct section *section, u64 value, u64 *address)
{
	/* A label may stand just past the end of its segment. */
	if (!elf_file__to_dso_address(image, value, address))
		*address = value - section->header.sh_addr + section->header.sh_offset;
	return true;
}
