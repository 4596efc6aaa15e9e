// SPDX-License-Identifier: GPL-2.0
#include "util/insn/capstone.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "util/base/error.h"

static struct capstone capstone;

#define FIND(name) (capstone.name = dlsym(library, #name))

static void load(void)
{
	char name[32];
	void *library;

	snprintf(name, sizeof(name), "libcapstone.so.%d", CS_API_MAJOR);
	library = dlopen(name, RTLD_NOW);
	if (!library) {
		notice("arm64 instructions cannot be read, so their types are unknown: %s",
		       dlerror());
		return;
	}
	FIND(cs_open);
	FIND(cs_option);
	FIND(cs_malloc);
	FIND(cs_disasm_iter);
	FIND(cs_free);
	FIND(cs_close);
}

const struct capstone *capstone__load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return capstone.cs_open ? &capstone : NULL;
}
