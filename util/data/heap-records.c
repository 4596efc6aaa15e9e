// SPDX-License-Identifier: GPL-2.0
#include "util/data/heap-records.h"

#include <endian.h>

#define LONGEST_NAME 1024

struct site_header {
	u32 id;
	u32 line;
	u64 address;
};

/* The size lets a later version append members. */
struct objects_header {
	u32 object_size;
	u32 reserved;
};

static void add_name(struct text *payload, const char *name)
{
	text__append(payload, name, strnlen(name, LONGEST_NAME));
	text__char(payload, '\0');
}

void heap_site__write(struct text *out, const struct heap_site *site)
{
	struct site_header header = { htole32(site->id), htole32(site->line),
				      htole64(site->address) };
	struct text payload = { 0 };

	text__append(&payload, &header, sizeof(header));
	add_name(&payload, site->function);
	add_name(&payload, site->file);
	add_name(&payload, site->binary);
	extension__write(out, EXTENSION_HEAP_SITES, payload.data, payload.length);
	text__free(&payload);
}

bool heap_site__parse(struct heap_site *site, const struct extension *extension)
{
	const char **names[] = { &site->function, &site->file, &site->binary };
	const char *at = (const char *)extension->payload, *end = at + extension->size;
	struct site_header header;

	if (extension->size < sizeof(header))
		return false;
	memcpy(&header, at, sizeof(header));
	site->id = le32toh(header.id);
	site->line = le32toh(header.line);
	site->address = le64toh(header.address);
	at += sizeof(header);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		*names[i] = at;
		at = memchr(at, '\0', end - at);
		if (!at)
			return false;
		at++;
	}
	return true;
}

/* Converts either way. */
static struct heap_object little_endian(struct heap_object object)
{
	return (struct heap_object){ htole64(object.start), htole64(object.size),
				     htole64(object.born),  htole64(object.died),
				     htole32(object.pid),   htole32(object.site) };
}

void heap_objects__write(struct text *out, const struct heap_object *objects, size_t count)
{
	struct {
		struct objects_header header;
		struct heap_object objects[EXTENSION_MAX_PAYLOAD / sizeof(*objects) - 1];
	} payload = { .header.object_size = htole32(sizeof(*objects)) };

	while (count) {
		size_t taken = min_u64(count, ARRAY_SIZE(payload.objects));

		for (size_t i = 0; i < taken; i++)
			payload.objects[i] = little_endian(*objects++);
		extension__write(out, EXTENSION_HEAP_OBJECTS, &payload,
				 sizeof(payload.header) + taken * sizeof(*objects));
		count -= taken;
	}
}

bool heap_object__parse(struct heap_object *object, const struct extension *extension, size_t index)
{
	size_t size, offset;

	if (extension->size < sizeof(struct objects_header))
		return false;
	size = le32toh(load_u32(extension->payload));
	offset = sizeof(struct objects_header) + index * size;
	if (size < sizeof(*object) || offset + size > extension->size)
		return false;
	memcpy(object, extension->payload + offset, sizeof(*object));
	*object = little_endian(*object);
	return true;
}
