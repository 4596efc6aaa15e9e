/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading records without walking their packets. A trace repeats a few layouts: the same headers
 * at the same offsets. The layouts of records that were walked are remembered, with the few
 * offsets (probes) at which they differ. The bytes at the probes pick a layout with no branch to
 * mispredict, one masked compare confirms it, and the fields then lie at known offsets.
 */
#pragma once

#include "util/arm-spe/walker.h"

#define SPE_MAX_LAYOUTS 64
/* Most records fit one block, and a remembered one has at most two. */
#define SPE_BLOCK_SIZE 64
#define SPE_MAX_LAYOUT_SIZE (2 * SPE_BLOCK_SIZE)

struct spe_layout {
	u8 headers[SPE_MAX_LAYOUT_SIZE];
	u8 is_header[SPE_MAX_LAYOUT_SIZE]; /* 0xff or 0 */
	u64 mask[NR_SPE_FIELDS];	   /* 0 for an absent field */
	u8 offset[NR_SPE_FIELDS];
	u32 present;
} __attribute__((aligned(SPE_BLOCK_SIZE)));

/* One thread's memory of layouts. */
struct spe_layouts {
	u64 known; /* a bit for each layout */
	u32 nr_probes;
	u32 age;
	bool any_is_long;
	u8 common_size; /* or 0 if the sizes differ */
	u8 size[SPE_MAX_LAYOUTS];
	u8 probe[SPE_MAX_LAYOUTS];
	struct spe_layout layout[SPE_MAX_LAYOUTS];
	u64 allowed[SPE_MAX_LAYOUTS * 256]; /* by probe and the byte there: the layouts it may be */
};

/* A record where it lies. */
struct spe_view {
	const u8 *data;
	const struct spe_layout *layout;
	u32 present;
	u32 end; /* for the caller's use */
};

/* The payload, or 0 if the record has no such packet. */
static inline u64 spe_view__field(const struct spe_view *view, enum spe_field field)
{
	return spe_load(view->data + view->layout->offset[field]) & view->layout->mask[field];
}

static inline bool spe_view__has(const struct spe_view *view, enum spe_field field)
{
	return view->present & BIT(field);
}

/* To be given to free(). */
struct spe_layouts *spe_layouts__new(void);

struct spe_view spe_record__view(const struct spe_record *record);

/* Call it between chunks, as it ends all views. Now and then it forgets what may be stale. */
void spe_layouts__review(struct spe_layouts *layouts);
/* Walks the next record, and remembers its layout if it is a new one. */
bool spe_layouts__walk(struct spe_layouts *layouts, struct spe_walker *walker,
		       struct spe_bytes *bytes);

/* For the functions that spe_layouts__next() is inlined into. NEON needs no such help. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define SPE_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define SPE_VECTORIZED
#endif

typedef u64 spe_vector __attribute__((vector_size(32), aligned(1)));

static ALWAYS_INLINE bool spe_layout__block_matches(const struct spe_layout *layout, const u8 *data,
						    size_t start)
{
	const spe_vector *bytes = (const void *)(data + start);
	const spe_vector *headers = (const void *)(layout->headers + start);
	const spe_vector *is_header = (const void *)(layout->is_header + start);
	spe_vector difference = { 0 };
	union {
		spe_vector whole;
		u64 __attribute__((vector_size(16))) half[2];
	} halves;

#pragma GCC unroll 2
	for (size_t i = 0; i < SPE_BLOCK_SIZE / sizeof(spe_vector); i++)
		difference |= (bytes[i] ^ headers[i]) & is_header[i];
	halves.whole = difference;
	halves.half[0] |= halves.half[1];
	return !(halves.half[0][0] | halves.half[0][1]);
}

/* Enough to compare a layout, and to load eight bytes for its last field. */
static inline bool spe_bytes__have_room(const struct spe_bytes *bytes)
{
	return bytes->end - bytes->at >= SPE_MAX_LAYOUT_SIZE + 8;
}

/* Advances past the record at the start of the bytes, if its layout is a remembered one. */
static ALWAYS_INLINE bool spe_layouts__match(const struct spe_layouts *layouts,
					     struct spe_bytes *bytes, struct spe_view *view)
{
	const u8 *data = bytes->at;
	const u64 *allowed = layouts->allowed;
	u64 candidates = layouts->known;
	const struct spe_layout *layout;
	size_t index;

	for (size_t i = 0; i < layouts->nr_probes; i++, allowed += 256)
		candidates &= allowed[data[layouts->probe[i]]];
	if (unlikely(!candidates))
		return false;
	index = __builtin_ctzl(candidates);
	layout = &layouts->layout[index];
	if (unlikely(!spe_layout__block_matches(layout, data, 0)))
		return false;
	if (layouts->any_is_long && !spe_layout__block_matches(layout, data, SPE_BLOCK_SIZE))
		return false;
	*view = (struct spe_view){ data, layout, layout->present, 0 };
	/* Arm's cores pad all records to one size, so that the next need not wait for this one. */
	if (layouts->common_size)
		bytes->at += layouts->common_size;
	else
		bytes->at += layouts->size[index];
	return true;
}

/*
 * Advances past the next whole record, as spe_walker__next() does for a walker that is between
 * records. One that has to be walked is copied to `spare`, which the view then refers to.
 */
static ALWAYS_INLINE bool spe_layouts__next(struct spe_layouts *layouts, struct spe_walker *walker,
					    struct spe_bytes *bytes, struct spe_record *spare,
					    struct spe_view *view)
{
	struct spe_bytes rest;
	bool found;

	if (likely(spe_bytes__have_room(bytes))) {
		/* The processor's own prefetching stops at each page. */
		__builtin_prefetch(bytes->at + 16 * SPE_BLOCK_SIZE);
		if (!*bytes->at)
			bytes->at = spe_skip_padding(bytes->at, bytes->end);
		if (likely(spe_bytes__have_room(bytes) && spe_layouts__match(layouts, bytes, view)))
			return true;
	}
	/* Through a copy, so that the caller's bytes can stay in registers. */
	rest = *bytes;
	found = spe_layouts__walk(layouts, walker, &rest);
	bytes->at = rest.at;
	*spare = walker->record;
	*view = spe_record__view(spare);
	return found;
}
