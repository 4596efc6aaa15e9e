// SPDX-License-Identifier: GPL-2.0
/*
 * PLT entries have no symbols. Each jumps through a GOT slot, and the relocation of that slot names
 * the target. On x86-64 the slot is read from the jump, which holds for every linker's layout.
 * Elsewhere entries are taken to lie in the order of their relocations.
 */
#include <stdio.h>

#include "util/symbols/elf-symbols.h"

struct relocation {
	u64 slot;
	u64 resolver; /* of an indirect function, which has no symbol here */
	u32 symbol;
};

typedef VEC(struct relocation) relocations_t;

struct plt_reader {
	const struct elf_file *file;
	struct symtab *symtab;
	struct symtab found; /* kept apart, so that `symtab` can be searched meanwhile */
	struct elf_symbols dynsym;
};

static const struct plt_layout {
	u16 machine;
	u8 header_size;
	u8 entry_size;
} layouts[] = {
	{ EM_386, 16, 16 },   { EM_AARCH64, 32, 16 }, { EM_ARM, 20, 12 },
	{ EM_RISCV, 32, 16 }, { EM_S390, 32, 32 },    { EM_LOONGARCH, 32, 16 },
};

static void read_relocations(const struct elf_file *file, const char *name, relocations_t *all)
{
	struct section section;
	GElf_Rela rela;
	Elf_Data *data;
	GElf_Rel rel;

	if (!elf_file__section(file, name, &section))
		return;
	data = elf_getdata(section.handle, NULL);
	for (int i = 0; gelf_getrela(data, i, &rela); i++)
		if (file->header.e_machine != EM_X86_64 ||
		    GELF_R_TYPE(rela.r_info) != R_X86_64_RELATIVE)
			vec__push(all, (struct relocation){ rela.r_offset, rela.r_addend,
							    GELF_R_SYM(rela.r_info) });
	for (int i = 0; gelf_getrel(data, i, &rel); i++)
		vec__push(all, (struct relocation){ rel.r_offset, 0, GELF_R_SYM(rel.r_info) });
}

static int compare_slots(const void *a, const void *b)
{
	return compare_u64(((const struct relocation *)a)->slot,
			   ((const struct relocation *)b)->slot);
}

static const char *target_of(const struct plt_reader *reader, const struct relocation *relocation)
{
	const struct symtab_entry *resolver;
	struct elf_symbol symbol;
	u64 address;

	if (relocation->symbol)
		return elf_symbols__get(&reader->dynsym, relocation->symbol, &symbol) ? symbol.name
										      : NULL;
	if (!elf_file__to_dso_address(reader->file, relocation->resolver, &address))
		return NULL;
	resolver = symtab__find(reader->symtab, address);
	return resolver && resolver->symbol.start == address ? resolver->symbol.raw_name : NULL;
}

static void add_entry(struct plt_reader *reader, u64 address, u64 size,
		      const struct relocation *relocation)
{
	const char *target = relocation ? target_of(reader, relocation) : NULL;
	char *name = target && *target ? must_asprintf("%s@plt", target)
				       : must_asprintf("offset_%#lx@plt", address);

	symtab__add(&reader->found, address, size,
		    arena__string(&reader->symtab->names, name, strlen(name)), STT_FUNC,
		    STB_GLOBAL);
	free(name);
}

static void add_header(struct plt_reader *reader, const struct section *plt, u64 size)
{
	if (size)
		symtab__add(&reader->found, plt->header.sh_offset, size, ".plt", STT_FUNC,
			    STB_GLOBAL);
}

/* The slot of an entry that begins "[endbr64] [bnd] jmp *slot(%rip)", or 0. */
static u64 x86_slot(const u8 *entry, size_t size, u64 vaddr)
{
	static const u8 endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa }, jump[] = { 0xff, 0x25 }, bnd = 0xf2;
	size_t at = memcmp(entry, endbr64, sizeof(endbr64)) ? 0 : sizeof(endbr64), end;

	at += entry[at] == bnd;
	end = at + sizeof(jump) + sizeof(s32);
	if (end > size || memcmp(entry + at, jump, sizeof(jump)) != 0)
		return 0;
	return vaddr + end + (s32)le32toh(load_u32(entry + at + sizeof(jump)));
}

static void read_x86_section(struct plt_reader *reader, const char *name,
			     const relocations_t *relocations)
{
	u64 entry_size, header_size = 0;
	struct section plt;
	const u8 *code;

	if (!elf_file__section(reader->file, name, &plt))
		return;
	code = elf_file__contents(reader->file, &plt);
	entry_size = (plt.header.sh_entsize ?: plt.header.sh_addralign) == 8 ? 8 : 16;
	for (u64 at = 0; code && at + entry_size <= plt.header.sh_size; at += entry_size) {
		struct relocation key = { .slot = x86_slot(code + at, entry_size,
							   plt.header.sh_addr + at) };

		if (!key.slot && at == header_size)
			header_size += entry_size;
		else
			add_entry(reader, plt.header.sh_offset + at, entry_size,
				  bsearch(&key, relocations->at, relocations->count, sizeof(key),
					  compare_slots));
	}
	add_header(reader, &plt, header_size);
}

static void read_x86(struct plt_reader *reader, relocations_t *relocations)
{
	read_relocations(reader->file, ".rela.dyn", relocations);
	if (!relocations->count)
		return;
	vec__sort(relocations, compare_slots);
	read_x86_section(reader, ".plt", relocations);
	read_x86_section(reader, ".plt.got", relocations);
	read_x86_section(reader, ".plt.sec", relocations);
}

static void read_in_order(struct plt_reader *reader, const struct plt_layout *layout,
			  struct section *plt, const relocations_t *relocations)
{
	u64 at = layout->header_size, size = layout->entry_size;
	struct section second;

	if (elf_file__section(reader->file, ".plt.sec", &second)) {
		add_header(reader, plt, plt->header.sh_size);
		*plt = second;
		at = 0;
	} else if (relocations->count * size == plt->header.sh_size) {
		at = 0;
	} else if (layout->machine == EM_AARCH64 &&
		   at + relocations->count * (size + 8) == plt->header.sh_size) {
		size += 8; /* for BTI or pointer authentication */
	}
	add_header(reader, plt, at);
	for (size_t i = 0; i < relocations->count && at + size <= plt->header.sh_size;
	     i++, at += size)
		add_entry(reader, plt->header.sh_offset + at, size, &relocations->at[i]);
}

void symtab__add_plt(struct symtab *symtab, const struct elf_file *file)
{
	struct plt_reader reader = { .file = file, .symtab = symtab };
	relocations_t relocations = { 0 };
	struct symtab_entry *before;
	struct section plt;

	if (!elf_file__section(file, ".plt", &plt))
		return;
	symtab__seal(symtab);
	/* _init has no size, and would reach over the PLT. */
	before = symtab__find(symtab, plt.header.sh_offset);
	if (before && before->symbol.start < plt.header.sh_offset)
		before->symbol.size = plt.header.sh_offset - before->symbol.start;
	elf_symbols__open(&reader.dynsym, file, ".dynsym");
	read_relocations(file, ".rela.plt", &relocations);
	read_relocations(file, ".rel.plt", &relocations);
	if (file->header.e_machine == EM_X86_64)
		read_x86(&reader, &relocations);
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (layouts[i].machine == file->header.e_machine)
			read_in_order(&reader, &layouts[i], &plt, &relocations);
	vec__each(entry, &reader.found.entries)
		vec__push(&symtab->entries, *entry);
	symtab__free(&reader.found);
	vec__free(&relocations);
}
