/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the functions inlined at an address symbols, so that rows and graphs can hold them. */
#pragma once

#include "util/base/table.h"
#include "util/symbols/dso.h"

struct inlined_call {
	const struct symbol *symbol;
	struct source_line line;
};

/* Innermost first, and last the function that holds them. Empty if nothing is inlined. */
struct inlined_calls {
	const struct inlined_call *at;
	size_t count;
};

/* For one thread. Its answers last until it is freed. */
struct inlined_cache {
	struct table holders;
	struct table addresses;
	struct table symbols;
	struct arena arena;
};

struct inlined_cache inlined_cache__new(void);
void inlined_cache__free(struct inlined_cache *cache);
/* `holder` is the symbol at the dso address. */
struct inlined_calls inlined_cache__find(struct inlined_cache *cache, struct dso *dso,
					 const struct symbol *holder, u64 address);
