/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What lies behind `struct dso` and `struct dso_table`; for this folder only. A binary is read in
 * stages, each when first needed: its files, its symbols, its unwind table, its DWARF.
 */
#pragma once

#include "util/base/names.h"
#include "util/symbols/elf-file.h"
#include "util/symbols/once.h"
#include "util/symbols/symtab.h"

enum binary_problem {
	PROBLEM_NONE,
	PROBLEM_MISSING,
	PROBLEM_UNREADABLE,
	PROBLEM_CHANGED,
	PROBLEM_OTHER_KERNEL,
	PROBLEM_HIDDEN_KERNEL,
	NR_PROBLEMS
};

struct binary {
	struct dso dso;
	struct dso_table *table;
	u64 start; /* of its first mapping */
	u64 size;
	/* The kernel's mapping names one symbol and its address, which tells where it was loaded.
	 */
	const char *anchor_name;
	u64 anchor_address;

	struct once files_once;
	struct elf_file *image; /* what was mapped */
	struct elf_file *debug; /* a separate file with its symbols or DWARF */
	enum binary_problem problem;

	struct once symbols_once;
	struct symtab symtab;
	char *text; /* the JIT map that the names point into */

	/* libelf and libdw fill caches as they read, so one thread at a time uses the files. */
	pthread_mutex_t lock;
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
};

static inline struct binary *binary__of(struct dso *dso)
{
	return (struct binary *)dso;
}

/* Sets `image`, `debug` and `problem`. */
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
