// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/layout.h"

#include <stdlib.h>

#include "util/base/memory.h"

/* In chunks: enough to dwarf the cost of learning every layout again. */
#define MAX_AGE 128

static const struct spe_layout walked_layout = {
	.mask = { [0 ... NR_SPE_FIELDS - 1] = UINT64_MAX },
	.offset = { 0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104 },
};
_Static_assert(NR_SPE_FIELDS == 14, "walked_layout has an offset for each field");

struct spe_view spe_record__view(const struct spe_record *record)
{
	return (struct spe_view){ (const u8 *)record->field, &walked_layout, record->present, 0 };
}

static void forget(struct spe_layouts *layouts)
{
	memset(layouts, 0, offsetof(struct spe_layouts, size));
}

struct spe_layouts *spe_layouts__new(void)
{
	struct spe_layouts *layouts = aligned_alloc(SPE_BLOCK_SIZE, sizeof(*layouts));

	if (!layouts)
		out_of_memory();
	forget(layouts);
	return layouts;
}

/* Returns the record's size, or 0 if it is damaged, too long, or depends on its alignment. */
static size_t describe_record(struct spe_layout *layout, const u8 *data)
{
	struct spe_packet packet;

	*layout = (struct spe_layout){ 0 };
	for (size_t at = 0; at < SPE_MAX_LAYOUT_SIZE; at += packet.size) {
		if (!spe_packet__parse(&packet, data + at, SPE_MAX_LAYOUT_SIZE - at, 0) ||
		    packet.type == SPE_PACKET_BAD || packet.type == SPE_PACKET_ALIGNMENT)
			break;
		memcpy(layout->headers + at, data + at, packet.header_size);
		memset(layout->is_header + at, 0xff, packet.header_size);
		layout->offset[packet.field] = at + packet.value_start;
		layout->mask[packet.field] = spe_packet__value_mask(&packet);
		layout->present |= BIT(packet.field);
		if (spe_packet__ends_record(&packet))
			return at + packet.size;
	}
	return 0;
}

static bool layouts_conflict_at(const struct spe_layout *a, const struct spe_layout *b, size_t at)
{
	return a->is_header[at] & b->is_header[at] & (a->headers[at] ^ b->headers[at]);
}

static void allow_layout(struct spe_layouts *layouts, size_t probe, size_t index)
{
	const struct spe_layout *layout = &layouts->layout[index];
	u64 *allowed = layouts->allowed + 256 * probe;
	size_t at = layouts->probe[probe];

	if (layout->is_header[at])
		allowed[layout->headers[at]] |= BIT(index);
	else
		for (size_t byte = 0; byte < 256; byte++)
			allowed[byte] |= BIT(index);
}

/*
 * Probes the first header in which two layouts differ; up to there their packets are the same.
 * These are the forks of a tree whose leaves are the layouts, so there are fewer probes than those.
 */
static void tell_apart(struct spe_layouts *layouts, size_t newest, size_t other)
{
	const struct spe_layout *a = &layouts->layout[newest], *b = &layouts->layout[other];
	size_t at = 0, probe;

	while (!layouts_conflict_at(a, b, at))
		at++;
	for (probe = 0; probe < layouts->nr_probes; probe++)
		if (layouts->probe[probe] == at)
			return;
	layouts->probe[layouts->nr_probes++] = at;
	memset(layouts->allowed + 256 * probe, 0, 256 * sizeof(u64));
	for (size_t index = 0; index < newest; index++)
		allow_layout(layouts, probe, index);
}

static void remember(struct spe_layouts *layouts, const u8 *data)
{
	size_t index = __builtin_ctzl(~layouts->known);
	size_t size = describe_record(&layouts->layout[index], data);

	if (!size)
		return;
	for (size_t other = 0; other < index; other++)
		tell_apart(layouts, index, other);
	for (size_t probe = 0; probe < layouts->nr_probes; probe++)
		allow_layout(layouts, probe, index);
	layouts->size[index] = size;
	layouts->common_size = !index || size == layouts->common_size ? size : 0;
	layouts->any_is_long |= size > SPE_BLOCK_SIZE;
	layouts->known |= BIT(index);
}

bool spe_layouts__walk(struct spe_layouts *layouts, struct spe_walker *walker,
		       struct spe_bytes *bytes)
{
	/* With room, the record was compared and found to be none of the known ones. */
	if (spe_bytes__have_room(bytes) && ~layouts->known)
		remember(layouts, bytes->at);
	return spe_walker__next(walker, bytes);
}

void spe_layouts__review(struct spe_layouts *layouts)
{
	if (++layouts->age > MAX_AGE)
		forget(layouts);
}
