// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/build-id-cache.h"

#include <stdlib.h>

#include "util/base/memory.h"

char *build_id_cache__directory(const char *chosen, const char *symfs)
{
	const char *parent = symfs ?: getenv("HOME");

	if (chosen)
		return must_strdup(chosen);
	return parent && *parent ? must_asprintf("%s/.debug", parent) : NULL;
}

char *build_id_cache__path(const char *directory, const struct build_id *id, const char *member)
{
	struct build_id_text text = build_id__text(id);

	return must_asprintf("%s/.build-id/%.2s/%s%s%s", directory, text.hex, text.hex + 2,
			     *member ? "/" : "", member);
}
