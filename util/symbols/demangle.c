// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/demangle.h"

#include <libiberty/demangle.h>
#undef ARRAY_SIZE /* libiberty has one too */

#include "util/base/words.h"

#define STYLE (DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI)
#define PLT_SUFFIX "@plt"

/* A Rust name that is not in the newer scheme ends in "17h", a hash and "E". */
#define RUST_HASH_LENGTH 20

/* What the demangler would refuse or drop: "@plt", or the ".1" of a part of a Rust variable. */
static const char *suffix_of(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (ends_with(name, PLT_SUFFIX))
		return strrchr(name, '@');
	if (!dot || strstr(name, ".llvm."))
		return NULL;
	if (name[1] == 'R')
		return strchr(name, '.');
	return dot - name > RUST_HASH_LENGTH && dot[-1] == 'E' &&
			       starts_with(dot - RUST_HASH_LENGTH, "17h")
		       ? dot
		       : NULL;
}

char *demangle(const char *name)
{
	char *stem, *plain, *whole;
	const char *suffix;

	if (name[0] != '_')
		return NULL;
	suffix = suffix_of(name);
	if (!suffix)
		return cplus_demangle(name, STYLE);
	stem = must_strndup(name, suffix - name);
	plain = cplus_demangle(stem, STYLE);
	whole = plain ? must_asprintf("%s%s", plain, suffix) : NULL;
	free(plain);
	free(stem);
	return whole;
}
