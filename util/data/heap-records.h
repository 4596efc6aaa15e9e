/* SPDX-License-Identifier: GPL-2.0 */
/* The payloads of EXTENSION_HEAP_SITES and EXTENSION_HEAP_OBJECTS. */
#pragma once

#include "util/base/vec.h"
#include "util/data/extension.h"

/* Where the program allocated. A name that is not known is "", and such a line 0. */
struct heap_site {
	u32 id;
	u32 line;
	u64 address; /* of the call, as objdump shows it in `binary` */
	const char *function;
	const char *file;
	const char *binary;
};

/* One allocation. The times are on the clock of the samples, and `died` is not included. */
struct heap_object {
	u64 start;
	u64 size;
	u64 born;
	u64 died; /* UINT64_MAX if it lasted as long as its process's memory */
	u32 pid;
	u32 site;
};

void heap_site__write(struct text *out, const struct heap_site *site);
void heap_objects__write(struct text *out, const struct heap_object *objects, size_t count);

/* The strings point into the payload. False if it is malformed. */
bool heap_site__parse(struct heap_site *site, const struct extension *extension);
/* The object at `index`, or false past the last. */
bool heap_object__parse(struct heap_object *object, const struct extension *extension,
			size_t index);
