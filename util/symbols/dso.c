// SPDX-License-Identifier: GPL-2.0
#include "util/base/file.h"
#include "util/symbols/debug-info.h"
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

static void read_jit_map(struct binary *binary)
{
	char *path = must_asprintf("%s%s", binary->table->symfs, binary->dso.path);

	binary->text = file__read_all(path, NULL) ?: file__read_all(binary->dso.path, NULL);
	symtab__add_jit_map(&binary->symtab, binary->text);
	free(path);
}

static void name_after_itself(struct binary *binary)
{
	symtab__add(&binary->symtab, 0, binary->size, binary->dso.path, STT_FUNC, STB_GLOBAL);
}

void binary__read_symbols(struct binary *binary)
{
	static void (*const readers[])(struct binary * binary) = {
		[DSO_FILE] = read_program,	     [DSO_JIT] = read_jit_map,
		[DSO_VDSO] = read_program,	     [DSO_KERNEL] = kernel__read_symbols,
		[DSO_MODULE] = module__read_symbols, [DSO_KSYMBOL] = name_after_itself,
	};

	if (!readers[binary->dso.kind])
		return;
	binary__need_files(binary);
	pthread_mutex_lock(&binary->lock);
	readers[binary->dso.kind](binary);
	symtab__seal(&binary->symtab);
	pthread_mutex_unlock(&binary->lock);
}

void binary__free(struct binary *binary)
{
	debug_info__free(binary->debug_info);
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
	if (symbol->is_inlined)
		return symbol->raw_name;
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

bool binary__to_vaddr(const struct binary *binary, u64 address, u64 *vaddr)
{
	if (!binary->image)
		return false;
	if (binary->dso.kind != DSO_KERNEL)
		return elf_file__to_vaddr(binary->image, address, vaddr);
	*vaddr = address - binary->shift;
	return true;
}

bool binary__to_dso_address(const struct binary *binary, u64 vaddr, u64 *address)
{
	if (binary->dso.kind != DSO_KERNEL)
		return elf_file__to_dso_address(binary->image, vaddr, address);
	*address = vaddr + binary->shift;
	return true;
}

u64 dso__virtual_address(struct dso *dso, u64 address)
{
	u64 vaddr;

	binary__need_files(binary__of(dso));
	return binary__to_vaddr(binary__of(dso), address, &vaddr) ? vaddr : address;
}

static char file_origin(const struct binary *binary, const struct elf_file *file)
{
	const char *cache = binary->table->cache_dir;

	if (cache && starts_with(file->path, cache))
		return file == binary->image ? 'B' : 'D';
	if (file == binary->image)
		return binary->dso.kind == DSO_MODULE ? 'K' : 'd';
	return strstr(file->path, "/.build-id/") ? 'b' : 'l';
}

char dso__symtab_origin(struct dso *dso)
{
	struct binary *binary = binary__of(dso);
	const struct elf_file *file;

	if (!binary__symtab(binary)->entries.count || dso->kind == DSO_KSYMBOL)
		return '!';
	if (dso->kind == DSO_JIT)
		return 'j';
	if (dso->kind == DSO_KERNEL)
		return binary->image && !binary->table->options->kallsyms ? 'v' : 'k';
	pthread_mutex_lock(&binary->lock);
	file = binary__file_with(binary, ".symtab");
	pthread_mutex_unlock(&binary->lock);
	if (file)
		return file_origin(binary, file);
	return binary->image ? file_origin(binary, binary->image) : 'k';
}
