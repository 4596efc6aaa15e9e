/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's machine code, function by function. Addresses are file offsets. For one thread. */
#pragma once

#include "util/base/types.h"

struct code_image;

struct code_function {
	u64 start;
	u64 end;
	const u8 *bytes; /* from `start` to `end`; last as long as the image */
};

/* NULL if it is not ELF. The descriptor stays the caller's. */
struct code_image *code_image__from_fd(int fd);
struct code_image *code_image__from_memory(const void *bytes, size_t size);
/* The vdso of this process, which every 64-bit process on this kernel shares. */
struct code_image *code_image__from_vdso(void);
void code_image__free(struct code_image *image);

bool code_image__is_32bit(const struct code_image *image);

/* By the unwind table, which stripped binaries keep, or else by a symbol that has a size. */
bool code_image__function(struct code_image *image, u64 offset, struct code_function *function);
