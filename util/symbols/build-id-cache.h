/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's build-id cache, which keeps the binaries of a recording past a rebuild or an upgrade:
 *
 *   DIR/usr/bin/ls/BUILDID/elf     the copy; "vdso" for the vdso, "kallsyms" for the kernel
 *   DIR/.build-id/BU/ILDID         a link to that folder
 */
#pragma once

#include "util/base/error.h"
#include "util/data/build-id.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"

/* `chosen`, or .debug in `symfs` or else in $HOME; to be freed. Each may be NULL. */
char *build_id_cache__directory(const char *chosen, const char *symfs);
/* The path of a binary's `member`, such as "elf", to be freed. With "", of the link itself. */
char *build_id_cache__path(const char *directory, const struct build_id *id, const char *member);

/*
 * Copies the binary at `path`, or the running vdso for VDSO_NAME, unless the cache has it. Fails if
 * the binary's build id is no longer `id`.
 */
int build_id_cache__add(const char *directory, const char *path, const struct build_id *id,
			struct error *err);
/*
 * Saves /proc/kallsyms, so that kernel samples keep their names after a reboot. The kernel takes
 * about 100 ms to list them, once for each kernel: call it only for a recording with such samples.
 */
int build_id_cache__add_kallsyms(const char *directory, const struct build_id *id,
				 struct error *err);
