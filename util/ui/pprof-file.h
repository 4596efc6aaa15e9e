/* SPDX-License-Identifier: GPL-2.0 */
/* A profile in pprof's format. Its ids follow the order in which things are first added. */
#pragma once

#include "util/base/text.h"
#include "util/symbols/dso.h"

#define PPROF_MAX_VALUES 4
#define PPROF_MAX_LABELS 16

struct pprof_quantity {
	const char *name;
	const char *unit;
};

struct pprof_schema {
	struct pprof_quantity quantities[PPROF_MAX_VALUES];
	size_t nr_quantities;
	const char *default_quantity;
	const char *labels[PPROF_MAX_LABELS];
	size_t nr_labels;
};

struct pprof_file *pprof_file__new(const struct pprof_schema *schema);
void pprof_file__free(struct pprof_file *file);

/* The id of a string; 0 for "". */
u32 pprof_file__string(struct pprof_file *file, const char *string);

/* The id of an instruction, by its dso address. `dso` and `symbol` may be NULL. */
u32 pprof_file__location(struct pprof_file *file, struct dso *dso, const struct symbol *symbol,
			 u64 address);
/* The id of a stack that has the location on top of another, or of the empty stack 0. */
u32 pprof_file__stack(struct pprof_file *file, u32 location, u32 below);

/* Adds to the sample with this stack and these labels, which are strings' ids; 0 is no label. */
void pprof_file__add(struct pprof_file *file, u32 stack, const u32 *labels, const u64 *values);

int pprof_file__write(struct pprof_file *file, int fd, struct error *err);
