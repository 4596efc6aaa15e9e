/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binaries of a recording, and the symbols in them. A binary is read when first asked about.
 * Every dso__ function may be called from several threads at once.
 *
 * A "dso address" is a place in a binary, the same in every process. For an ELF file it is the
 * file offset, continued past a segment's bytes into its .bss. It is what perf prints for an
 * unresolved code address.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/env.h"

struct dso_table;

struct symbol_options {
	const char *symfs;
	const char *kallsyms;
	const char *vmlinux;
	const char *buildid_dir; /* by default ~/.debug */
	bool no_demangle;
};

enum dso_kind {
	DSO_FILE,      /* an ELF binary or any other mapped file */
	DSO_ANONYMOUS, /* //anon, [heap], [stack] and the like */
	DSO_JIT,       /* executable anonymous memory, named by /tmp/perf-PID.map */
	DSO_VDSO,
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KSYMBOL, /* a BPF program or trampoline */
};

/* The public part of a binary. */
struct dso {
	const char *name;	  /* perf's short name: "libc.so.6", "anon", "[kernel.kallsyms]" */
	const char *path;	  /* perf's long name */
	struct build_id build_id; /* as recorded */
	enum dso_kind kind;
};

/* Lasts as long as the table. */
struct symbol {
	u64 start; /* a dso address */
	u64 size;
	const char *raw_name; /* see symbol__name() */
	bool is_variable;
	bool is_inlined; /* in no table: made for a call chain, with the extent of its holder */
};

/* What an MMAP, MMAP2 or KSYMBOL record says. */
struct mapped_file {
	const char *path;
	struct build_id build_id;
	u64 start;
	u64 size;
	u64 pgoff;
	s32 pid;
	u32 prot;
	u32 flags;
	bool in_kernel;
	bool is_ksymbol;
};

/* `env` supplies build ids and the architecture, and outlives the table, as the options do. */
struct dso_table *dso_table__new(const struct symbol_options *options, const struct env *env,
				 struct error *err);
void dso_table__free(struct dso_table *table);

/*
 * The binary behind a mapping. An address in the mapping, less `*bias`, is a dso address. Reads no
 * file. Not to be called while other threads use the table.
 */
struct dso *dso_table__place(struct dso_table *table, const struct mapped_file *file, u64 *bias);

/* Lines on the binaries that were asked about but are missing or changed, and how to supply them.
 */
void dso_table__describe_problems(struct dso_table *table, strings_t *lines);

/* The function or variable at a dso address, or NULL. */
const struct symbol *dso__find_symbol(struct dso *dso, u64 address);

/* Demangled unless the options say otherwise. */
const char *symbol__name(struct dso *dso, const struct symbol *symbol);

/* Whether a dso address lies in memory that the loader zero-fills past a segment's bytes. */
bool dso__is_bss(struct dso *dso, u64 address);

struct source_line {
	const char *file; /* with its directory; lasts as long as the table */
	u32 line;
};

bool dso__find_source_line(struct dso *dso, u64 address, struct source_line *line);

#define MAX_INLINE_DEPTH 64
#define INLINED_MARK " (inlined)"

struct inline_frame {
	const char *name; /* demangled like a symbol's; lasts as long as the table */
	struct source_line line;
};

/*
 * The functions inlined at a dso address, innermost first, and last the function that holds them,
 * each with the line that it has reached. Returns how many: 0 if nothing is inlined there.
 */
size_t dso__find_inlines(struct dso *dso, u64 address, struct inline_frame *frames, size_t most);

/* Whether anything is inlined anywhere in the function. */
bool dso__has_inlines(struct dso *dso, const struct symbol *function);

/* A function may be inlined in itself, and perf does not mark such a frame as inlined. */
static inline bool inline_frame__is_of(const struct inline_frame *frame, struct dso *dso,
				       const struct symbol *symbol)
{
	return !strcmp(frame->name, symbol__name(dso, symbol));
}

/* What objdump calls a dso address; the address itself if the binary cannot be read. */
u64 dso__virtual_address(struct dso *dso, u64 address);

/* perf's letter for where the symbols came from, which `report -v` shows; '!' for nowhere. */
char dso__symtab_origin(struct dso *dso);
