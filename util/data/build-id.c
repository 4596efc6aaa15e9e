// SPDX-License-Identifier: GPL-2.0
#include "util/data/build-id.h"

#include <stdio.h>

struct build_id build_id__from(const void *bytes, size_t size)
{
	struct build_id id = { .size = min_u64(size, BUILD_ID_MAX_SIZE) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id_text build_id__text(const struct build_id *id)
{
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(&text.hex[2 * i], 3, "%02x", id->bytes[i]);
	return text;
}
