// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel reports no munmap, so an address belongs to the latest mapping that covers it, among
 * those made by a given step: a question about a prefix of the list of mappings.
 *
 * The list is cut into leaves, and a Fenwick tree over the leaves keeps flattened views, in which
 * later mappings have cut away what they hide. Any prefix is at most log n views and a part of a
 * leaf. So a lookup stays logarithmic when one address is remapped a million times, adding is
 * amortized logarithmic, and a fork copies nothing.
 */
#include "util/machine/address-space.h"

#include "util/base/sort.h"

#define LEAF_SIZE 16

struct segment {
	u64 start;
	u64 end;
	const struct mapping *mapping;
};

/* Disjoint, in order of address. */
struct view {
	struct segment *segments;
	size_t count;
};

struct addition {
	u64 step;
	const struct mapping *mapping;
};

struct address_space {
	const struct address_space *parent;
	size_t nr_inherited; /* of the parent's own mappings */
	u32 depth;
	VEC(struct addition) mappings;
	/* Counting from 1, view n shows the last (n & -n) of the first n leaves. */
	VEC(struct view) views;
	/* Its files alone, which are few and seldom replaced. NULL in that space itself. */
	struct address_space *files;
};

static struct address_space *inherit(const struct address_space *parent)
{
	struct address_space *space = must_calloc(1, sizeof(*space));

	if (parent && parent->mappings.count) {
		space->parent = parent;
		space->nr_inherited = parent->mappings.count;
	} else if (parent) {
		space->parent = parent->parent;
		space->nr_inherited = parent->nr_inherited;
	}
	space->depth = space->parent ? space->parent->depth + 1 : 0;
	return space;
}

struct address_space *address_space__new(const struct address_space *parent)
{
	struct address_space *space = inherit(parent);

	space->files = inherit(parent ? parent->files : NULL);
	return space;
}

u32 address_space__depth(const struct address_space *space)
{
	return space->depth;
}

void address_space__free(struct address_space *space)
{
	if (space->files)
		address_space__free(space->files);
	vec__each(view, &space->views)
		free(view->segments);
	vec__free(&space->views);
	vec__free(&space->mappings);
	free(space);
}

/* Lays `newer` over `older`. Each newer segment may split an older one, so `out` needs that room.
 */
static struct view overlay(struct view older, struct view newer, struct segment *out)
{
	size_t count = 0, below = 0;
	u64 gap_start = 0;

	for (size_t above = 0; above <= newer.count; above++) {
		u64 gap_end = above < newer.count ? newer.segments[above].start : UINT64_MAX;

		for (; below < older.count; below++) {
			struct segment shown = older.segments[below];

			shown.start = max_u64(shown.start, gap_start);
			shown.end = min_u64(shown.end, gap_end);
			if (shown.start < shown.end)
				out[count++] = shown;
			if (older.segments[below].end > gap_end)
				break;
		}
		if (above < newer.count) {
			out[count++] = newer.segments[above];
			gap_start = newer.segments[above].end;
		}
	}
	return (struct view){ out, count };
}

static struct view view_of_last_leaf(const struct address_space *space)
{
	struct segment buffers[2][2 * LEAF_SIZE];
	struct view view = { 0 };

	for (size_t i = space->mappings.count - LEAF_SIZE; i < space->mappings.count; i++) {
		const struct mapping *mapping = space->mappings.at[i].mapping;
		struct segment whole = { mapping->start, mapping->end, mapping };

		view = overlay(view, (struct view){ &whole, 1 }, buffers[i % 2]);
	}
	view.segments = must_memdup(view.segments, view.count * sizeof(*view.segments));
	return view;
}

static void add_view(struct address_space *space)
{
	size_t number = space->views.count + 1;
	struct view view = view_of_last_leaf(space);

	for (size_t back = 1; back < (number & -number); back *= 2) {
		struct view older = space->views.at[number - back - 1], newer = view;

		view = overlay(
			older, newer,
			must_realloc(NULL, older.count + 2 * newer.count, sizeof(struct segment)));
		free(newer.segments);
	}
	view.segments = must_realloc(view.segments, view.count, sizeof(struct segment));
	vec__push(&space->views, view);
}

void address_space__add(struct address_space *space, const struct mapping *mapping)
{
	vec__push(&space->mappings, (struct addition){ mapping->since, mapping });
	if (space->mappings.count % LEAF_SIZE == 0)
		add_view(space);
	if (space->files && mapping->dso && mapping->dso->kind == DSO_FILE)
		address_space__add(space->files, mapping);
}

/* Narrows the region to the segment if that holds the address, and else to the address's side of
 * it. */
static bool narrow(struct region *region, struct segment segment, u64 address)
{
	if (address < segment.start) {
		region->last = min_u64(region->last, segment.start - 1);
		return false;
	}
	if (address >= segment.end) {
		region->first = max_u64(region->first, segment.end);
		return false;
	}
	region->first = max_u64(region->first, segment.start);
	region->last = min_u64(region->last, segment.end - 1);
	region->mapping = segment.mapping;
	return true;
}

static bool search_view(const struct view *view, u64 address, struct region *region)
{
	size_t low = count_up_to(view->segments, view->count, sizeof(*view->segments), address);

	if (low < view->count)
		narrow(region, view->segments[low], address);
	return low && narrow(region, view->segments[low - 1], address);
}

static struct region search_prefix(const struct address_space *space, size_t count, u64 address)
{
	struct region region = { .last = UINT64_MAX, .until = STEP_NEVER };

	for (; space; count = space->nr_inherited, space = space->parent) {
		for (; count % LEAF_SIZE; count--) {
			const struct mapping *mapping = space->mappings.at[count - 1].mapping;

			if (narrow(&region,
				   (struct segment){ mapping->start, mapping->end, mapping },
				   address))
				return region;
		}
		for (size_t number = count / LEAF_SIZE; number; number &= number - 1)
			if (search_view(&space->views.at[number - 1], address, &region))
				return region;
	}
	return region;
}

struct region address_space__find(const struct address_space *space, u64 address, step_t step)
{
	/* Most addresses are never remapped, and then the last answer holds for good. */
	struct region region = search_prefix(space, space->mappings.count, address);
	size_t count;

	if (!region.mapping)
		return region;
	if (region.mapping->since <= step) {
		region.since = region.mapping->since;
		return region;
	}
	count = vec__count_up_to(&space->mappings, step);
	region = search_prefix(space, count, address);
	region.since = count ? space->mappings.at[count - 1].step : 0;
	region.until = count < space->mappings.count ? space->mappings.at[count].step : STEP_NEVER;
	return region;
}

bool address_space__has_file_near(const struct address_space *space, u64 address, u64 distance)
{
	struct region region = search_prefix(space->files, space->files->mappings.count, address);

	return region.mapping || (region.first && address - region.first < distance);
}
