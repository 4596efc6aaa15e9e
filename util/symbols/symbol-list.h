/* SPDX-License-Identifier: GPL-2.0 */
/* Symbols as text: kallsyms and JIT maps. Lines that make no sense are skipped. */
#pragma once

#include "util/symbols/symtab.h"

struct kallsyms_entry {
	u64 address;
	const char *name;
	const char *module; /* "[ext4]", or NULL */
	char type;	    /* as nm prints it */
};

struct kallsyms {
	char *text;
	VEC(struct kallsyms_entry) entries; /* without those whose address is hidden */
};

/* Takes over `text`, which may be NULL. */
void kallsyms__parse(struct kallsyms *kallsyms, char *text);
void kallsyms__free(struct kallsyms *kallsyms);
/* The address of one of the kernel's own symbols, or 0. */
u64 kallsyms__address(const struct kallsyms *kallsyms, const char *name);
/* Adds the symbols of a module, or with NULL the kernel's, moved by `shift`; and settles them. */
void symtab__add_kallsyms(struct symtab *symtab, const struct kallsyms *kallsyms,
			  const char *module, u64 shift);

/* Adds lines of "START SIZE NAME". Cuts `text` into names, so it must outlast the table. */
void symtab__add_jit_map(struct symtab *symtab, char *text);
