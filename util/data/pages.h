/* SPDX-License-Identifier: GPL-2.0 */
/* Mapped pages count as our memory until they are given back. */
#pragma once

#include "util/base/types.h"

/*
 * The kernel may map a whole huge page of the file for one touched byte, so this is the least
 * that is worth giving back.
 */
#define PAGES_GRAIN (2 * MIB)

/* Gives back the pages of a part of a mapped span. They fault in again when read. */
void pages__release(const void *data, size_t size);

/* Says that a mapped file has shrunk, and exits: any thread may be at any place in it. */
__attribute__((noreturn)) void pages__report_loss(void);
/* From now on, that is what touching a page past the end of a file does. */
void pages__watch(void);
