/* SPDX-License-Identifier: GPL-2.0 */
/* The identity of what is on this machine now. An id is empty where there is none to read. */
#pragma once

#include "util/data/build-id.h"

struct elf_file;

struct build_id build_id__of_file(const char *path);
struct build_id running_kernel__build_id(void);
/* `name` is as in /proc/modules. */
struct build_id running_module__build_id(const char *name);
struct build_id running_vdso__build_id(void);

/* A copy of this process's vdso, or NULL. */
struct elf_file *running_vdso__open(void);
