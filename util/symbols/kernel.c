// SPDX-License-Identifier: GPL-2.0
/*
 * Symbols of the kernel and its modules. A kernel is loaded at a different address at each boot,
 * so every source is moved until the symbol that the recording names is where the recording says.
 *
 * Names from another kernel look plausible and are wrong. So /proc/kallsyms is used only if the
 * recorded build id is the running kernel's or, if none was recorded, the host name and release
 * are.
 */
#include <sys/utsname.h>

#include "util/base/file.h"
#include "util/symbols/binary.h"
#include "util/symbols/build-id-cache.h"
#include "util/symbols/elf-symbols.h"
#include "util/symbols/running.h"

static struct build_id recorded_kernel_id(const struct dso_table *table)
{
	return table->kernel ? binary__recorded_id(table->kernel) : (struct build_id){ 0 };
}

bool dso_table__is_of_running_kernel(const struct dso_table *table)
{
	struct build_id recorded = recorded_kernel_id(table), running;
	const struct env *env = table->env;
	struct utsname host;

	if (recorded.size) {
		running = running_kernel__build_id();
		return build_id__equal(&recorded, &running);
	}
	return !uname(&host) && env->hostname && !strcmp(env->hostname, host.nodename) &&
	       env->os_release && !strcmp(env->os_release, host.release);
}

static char *read_saved(const struct dso_table *table)
{
	struct build_id id = recorded_kernel_id(table);
	char *path, *text;

	if (table->options->kallsyms)
		return file__read_all(table->options->kallsyms, NULL);
	if (!id.size || !table->cache_dir)
		return NULL;
	path = build_id_cache__path(table->cache_dir, &id, "kallsyms");
	text = file__read_all(path, NULL);
	free(path);
	return text;
}

static char *read_running(const struct dso_table *table)
{
	if (table->options->kallsyms || !dso_table__is_of_running_kernel(table))
		return NULL;
	return file__read_all("/proc/kallsyms", NULL);
}

static const struct kallsyms *need_kallsyms(struct dso_table *table, enum kallsyms_source source)
{
	struct lazy_kallsyms *lazy = &table->kallsyms[source];

	if (once__begin(&lazy->once)) {
		kallsyms__parse(&lazy->list,
				source == KALLSYMS_SAVED ? read_saved(table) : read_running(table));
		once__end(&lazy->once);
	}
	return &lazy->list;
}

static u64 shift_from(const struct binary *kernel, u64 anchor_in_source)
{
	return kernel->anchor_address && anchor_in_source
		       ? kernel->anchor_address - anchor_in_source
		       : 0;
}

u64 kernel__shift(const struct binary *kernel)
{
	const struct elf_file *file = binary__file_with(kernel, ".symtab");
	struct elf_symbols table;
	struct elf_symbol symbol;

	if (!file || !elf_symbols__open(&table, file, ".symtab"))
		return 0;
	for (size_t i = 0; i < table.count; i++)
		if (elf_symbols__get(&table, i, &symbol) &&
		    !strcmp(symbol.name, kernel->anchor_name))
			return shift_from(kernel, symbol.raw.st_value);
	return 0;
}

static bool place_in_kernel(const void *kernel, UNUSED const struct section *section, u64 value,
			    u64 *address)
{
	*address = value + ((const struct binary *)kernel)->shift;
	return true;
}

void kernel__read_symbols(struct binary *kernel)
{
	const struct elf_file *vmlinux = binary__file_with(kernel, ".symtab");
	struct symtab *symtab = &kernel->symtab;
	const struct kallsyms *list = NULL;

	if (kernel->problem == PROBLEM_WRONG_VMLINUX && !kernel->table->options->kallsyms)
		return;
	if (vmlinux && !kernel->table->options->kallsyms)
		symtab__add_elf(symtab, vmlinux, ".symtab", place_in_kernel, kernel);
	/* A saved list comes first because the kernel is slow to print its own. */
	for (int source = 0; source < NR_KALLSYMS_SOURCES && !symtab->entries.count; source++) {
		list = need_kallsyms(kernel->table, source);
		symtab__add_kallsyms(
			symtab, list, NULL,
			shift_from(kernel, kallsyms__address(list, kernel->anchor_name)));
	}
	if (symtab->entries.count)
		kernel->problem = PROBLEM_NONE;
	else if (kernel->table->options->kallsyms)
		kernel->problem = PROBLEM_EMPTY_KALLSYMS;
	else
		kernel->problem = list && list->text ? PROBLEM_HIDDEN_KERNEL : PROBLEM_OTHER_KERNEL;
}

/* Modules move independently of the kernel, so a list serves only if it agrees on the place. */
static bool lists_module(const struct kallsyms *list, const struct binary *module)
{
	const struct binary *kernel = module->table->kernel;
	u64 lowest = UINT64_MAX;

	if (kernel && shift_from(kernel, kallsyms__address(list, kernel->anchor_name)))
		return false;
	vec__each(entry, &list->entries)
		if (entry->module && (entry->type == 't' || entry->type == 'T') &&
		    !strcmp(entry->module, module->dso.name))
			lowest = min_u64(lowest, entry->address);
	return lowest - module->start < module->size;
}

static bool has_been_replaced(const struct binary *module)
{
	struct build_id recorded = binary__recorded_id(module), running;
	char *name = must_strndup(module->dso.name + 1, strcspn(module->dso.name + 1, "]/"));

	running = running_module__build_id(name);
	free(name);
	return recorded.size && !build_id__equal(&recorded, &running);
}

struct module_layout {
	VEC(u64) offsets; /* by section, for those that are placed */
};

#define NOT_PLACED UINT64_MAX

/* The loader puts the code that stays after initialization in the order of its sections. */
static void lay_out_module(const struct elf_file *file, struct module_layout *layout)
{
	const u64 code_flags = SHF_ALLOC | SHF_EXECINSTR;
	struct section section = { 0 };
	u64 end = 0;

	vec__push(&layout->offsets, NOT_PLACED);
	/* It also resizes a PLT, which leaves the place of what follows unknown. */
	while (elf_file__next_section(file, &section) && strcmp(section.name, ".plt") != 0) {
		u64 offset = NOT_PLACED;

		if ((section.header.sh_flags & code_flags) == code_flags &&
		    !starts_with(section.name, ".init")) {
			offset = align_up(end, section.header.sh_addralign ?: 1);
			end = offset + section.header.sh_size;
		}
		vec__push(&layout->offsets, offset);
	}
}

static bool place_in_module(const void *context, const struct section *section, u64 value,
			    u64 *address)
{
	const struct module_layout *layout = context;
	size_t index = elf_ndxscn(section->handle);

	if (index >= layout->offsets.count || layout->offsets.at[index] == NOT_PLACED)
		return false;
	*address = layout->offsets.at[index] + value;
	return true;
}

void module__read_symbols(struct binary *module)
{
	const struct elf_file *file = binary__file_with(module, ".symtab");
	struct symtab *symtab = &module->symtab;
	struct module_layout layout = { 0 };

	if (file) {
		lay_out_module(file, &layout);
		symtab__add_elf(symtab, file, ".symtab", place_in_module, &layout);
		vec__free(&layout.offsets);
	}
	for (int source = 0; source < NR_KALLSYMS_SOURCES && !symtab->entries.count; source++) {
		const struct kallsyms *list = need_kallsyms(module->table, source);

		if (lists_module(list, module) &&
		    (source == KALLSYMS_SAVED || !has_been_replaced(module)))
			symtab__add_kallsyms(symtab, list, module->dso.name, -module->start);
	}
	if (symtab->entries.count)
		module->problem = PROBLEM_NONE;
	else if (!module->problem)
		module->problem = PROBLEM_MISSING;
}
