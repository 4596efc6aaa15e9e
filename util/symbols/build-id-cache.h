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
