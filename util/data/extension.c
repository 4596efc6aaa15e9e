// SPDX-License-Identifier: GPL-2.0
#include "util/data/extension.h"

#include <endian.h>

/* perf warns of a shorter record of the borrowed type. */
#define LEAST_SIZE 80

bool extension__parse(const struct record *record, struct extension *extension)
{
	struct extension_header header;

	if (record->type != PERF_RECORD_HEADER_EVENT_TYPE || record->size < sizeof(header))
		return false;
	memcpy(&header, (const u8 *)record, sizeof(header));
	*extension = (struct extension){
		.version = le16toh(header.version),
		.kind = le16toh(header.kind),
		.payload = (const u8 *)record + sizeof(header),
		.size = le32toh(header.payload_size),
	};
	return !memcmp(header.magic, EXTENSION_MAGIC, sizeof(header.magic)) &&
	       extension->size <= record->size - sizeof(header);
}

void extension__write(struct text *out, enum extension_kind kind, const void *payload, size_t size)
{
	size_t padded =
		max_u64(align_up(size, sizeof(u64)), LEAST_SIZE - sizeof(struct extension_header));
	struct extension_header header = {
		.record = { .type = PERF_RECORD_HEADER_EVENT_TYPE,
			    .size = sizeof(header) + padded },
		.magic = EXTENSION_MAGIC,
		.version = htole16(EXTENSION_VERSION),
		.kind = htole16(kind),
		.payload_size = htole32(size),
	};

	text__append(out, &header, sizeof(header));
	text__append(out, payload, size);
	text__repeat(out, '\0', padded - size);
}
