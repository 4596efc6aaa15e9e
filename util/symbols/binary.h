/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What lies behind `struct dso` and `struct dso_table`; for this folder only. A binary is read in
 * stages, each when first needed: its files, its symbols, its DWARF.
 */
#pragma once

#include "util/base/names.h"
#include "util/symbols/elf-file.h"
#include "util/symbols/once.h"
#include "util/symbols/symbol-list.h"

enum binary_problem {
	PROBLEM_NONE,
	PROBLEM_MISSING,
	PROBLEM_UNREADABLE,
	PROBLEM_CHANGED,
	PROBLEM_OTHER_KERNEL,
	PROBLEM_HIDDEN_KERNEL,
	PROBLEM_EMPTY_KALLSYMS,
	PROBLEM_WRONG_VMLINUX,
	NR_PROBLEMS
};

struct binary {
	struct dso dso;
	struct dso_table *table;
	struct binary *older;
	u64 start; /* of its first mapping */
	u64 size;
	bool is_executable; /* in any mapping */
	/* The kernel's mapping names one symbol and its address, which tells where it was loaded.
	 */
	const char *anchor_name;
	u64 anchor_address;

	struct once files_once;
	struct elf_file *image; /* what was mapped */
	struct elf_file *debug; /* a separate file with its symbols or DWARF */
	u64 shift;		/* of the kernel, from the addresses in its image */
	enum binary_problem problem;

	struct once symbols_once;
	struct symtab symtab;
	char *text; /* the JIT map that the names point into */

	struct once debug_info_once;
	struct debug_info *debug_info;

	/* libelf fills caches as it reads, so one thread at a time uses the files. */
	pthread_mutex_t lock;
};

enum kallsyms_source {
	KALLSYMS_SAVED, /* --kallsyms, or the build-id cache */
	KALLSYMS_RUNNING,
	NR_KALLSYMS_SOURCES
};

struct lazy_kallsyms {
	struct once once;
	struct kallsyms list;
};

struct dso_table {
	const struct symbol_options *options;
	const struct env *env;
	const char *symfs; /* "" for none */
	char *cache_dir;   /* NULL for none */
	struct names names;
	struct arena arena;
	struct table binaries;	   /* struct placed */
	struct table recorded_ids; /* struct recorded_id */
	size_t nr_ids_indexed;
	struct binary *newest;
	struct binary *kernel;
	struct lazy_kallsyms kallsyms[NR_KALLSYMS_SOURCES];
};

static inline struct binary *binary__of(struct dso *dso)
{
	return (struct binary *)dso;
}

/* Sets `image`, `debug`, `shift` and `problem`. */
void binary__locate(struct binary *binary);
/* Fills `symtab`. */
void binary__read_symbols(struct binary *binary);
void binary__free(struct binary *binary);

static inline void binary__need_files(struct binary *binary)
{
	if (once__begin(&binary->files_once)) {
		binary__locate(binary);
		once__end(&binary->files_once);
	}
}

static inline const struct symtab *binary__symtab(struct binary *binary)
{
	if (once__begin(&binary->symbols_once)) {
		binary__read_symbols(binary);
		once__end(&binary->symbols_once);
	}
	return &binary->symtab;
}

/* The one of its files that has a section, the separate one first; or NULL. */
const struct elf_file *binary__file_with(const struct binary *binary, const char *section);

/* The build id that the recording gives for a binary, even after its mapping. May be empty. */
struct build_id binary__recorded_id(const struct binary *binary);

/* Between dso addresses and the linker's. The files must have been located. */
bool binary__to_vaddr(const struct binary *binary, u64 address, u64 *vaddr);
bool binary__to_dso_address(const struct binary *binary, u64 vaddr, u64 *address);

/* The file that dwz split off `user`, or NULL. */
struct elf_file *binary__find_supplement(const struct binary *binary, const struct elf_file *user,
					 const char *name, const struct build_id *id);

bool dso_table__is_of_running_kernel(const struct dso_table *table);
u64 kernel__shift(const struct binary *kernel);
void kernel__read_symbols(struct binary *kernel);
void module__read_symbols(struct binary *module);
