/* SPDX-License-Identifier: GPL-2.0 */
/* The identity of a binary. */
#pragma once

#include "util/base/types.h"

#define BUILD_ID_MAX_SIZE 20

struct build_id {
	u8 bytes[BUILD_ID_MAX_SIZE]; /* zero past `size` */
	u8 size;		     /* 0 if there is none */
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX_SIZE + 1];
};

/* Keeps the first BUILD_ID_MAX_SIZE bytes. */
struct build_id build_id__from(const void *bytes, size_t size);
struct build_id_text build_id__text(const struct build_id *id);

/* Old recordings do not give the size, and pad a short id with zeros. */
static inline bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}
