// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/demangle.h"

#include <libiberty/demangle.h>
#undef ARRAY_SIZE /* libiberty has one too */

#include "util/base/words.h"

#define STYLE (DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI)
#define PLT_SUFFIX "@plt"

static char *demangle_plt_entry(const char *name)
{
	char *target = must_strndup(name, strlen(name) - strlen(PLT_SUFFIX));
	char *plain = cplus_demangle(target, STYLE);
	char *entry = plain ? must_asprintf("%s" PLT_SUFFIX, plain) : NULL;

	free(plain);
	free(target);
	return entry;
}

char *demangle(const char *name)
{
	if (name[0] != '_')
		return NULL;
	if (ends_with(name, PLT_SUFFIX))
		return demangle_plt_entry(name);
	return cplus_demangle(name, STYLE);
}
