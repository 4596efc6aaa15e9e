// SPDX-License-Identifier: GPL-2.0
/*
 * The fields that say where the hardware found the data. A value is the relevant bits of data_src
 * as recorded, which costs a sample one mask; those that print alike compare equal.
 */
#include "util/sample/data-src.h"
#include "util/sample/field.h"

#define BITS_AT(member, count) ((BIT(count) - 1) << PERF_MEM_##member##_SHIFT)

static const struct {
	u64 ordering; /* the member by which perf orders rows */
	u64 others;
} members[NR_DATA_SRC_PARTS] = {
	[DATA_SRC_OP] = { BITS_AT(OP, 5), 0 },
	[DATA_SRC_LEVEL] = { BITS_AT(LVL, 14),
			     BITS_AT(LVLNUM, 4) | BITS_AT(REMOTE, 1) | BITS_AT(HOPS, 3) },
	[DATA_SRC_SNOOP] = { BITS_AT(SNOOP, 5), BITS_AT(SNOOPX, 2) },
	[DATA_SRC_TLB] = { BITS_AT(TLB, 7), 0 },
	[DATA_SRC_LOCK] = { BITS_AT(LOCK, 2), 0 },
	[DATA_SRC_BLOCKED] = { BITS_AT(BLK, 3), 0 },
};

/* The level's members lie far apart, and the gap is left out so that keys pack tightly. */
#define GAP_START PERF_MEM_SNOOP_SHIFT
#define GAP_BITS (PERF_MEM_LVLNUM_SHIFT - GAP_START)

static enum data_src_part part_of(const struct field_use *use)
{
	return use->field - data_src_fields.fields;
}

static void extract_bits(const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *restrict values)
{
	enum data_src_part part = part_of(use);
	u64 low = members[part].ordering, high = members[part].others;
	int shift = __builtin_ctzl(low), high_shift = shift + (high ? GAP_BITS : 0);

	for (size_t i = 0; i < BATCH_CAPACITY; i++) {
		u64 data_src = batch->column[COL_DATA_SRC][i];

		values->part[0][i] = (data_src & low) >> shift | (data_src & high) >> high_shift;
	}
}

static u64 data_src_of(const struct field_use *use, const struct field_value *value)
{
	enum data_src_part part = part_of(use);
	u64 bits = value->part[0] << __builtin_ctzl(members[part].ordering);

	return (bits & members[part].ordering) | (bits << GAP_BITS & members[part].others);
}

static void print_bits(const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	data_src__print(data_src_of(use, value), part_of(use), out);
}

static int compare_texts(const struct field_use *use, const struct field_value *a,
			 const struct field_value *b)
{
	return compare_u64(data_src__key(data_src_of(use, a), part_of(use)),
			   data_src__key(data_src_of(use, b), part_of(use)));
}

static int order_bits(const struct field_use *use, const struct field_value *a,
		      const struct field_value *b)
{
	u64 ordering = members[part_of(use)].ordering;

	return compare_u64(data_src_of(use, a) & ordering, data_src_of(use, b) & ordering);
}

#define DATA_SRC_FIELD(key, title, least_width, nr_bits)                                     \
	{                                                                                    \
		.name = (key), .header = (title), .width = (least_width),                    \
		.flags = FIELD_FIXED_WIDTH, .needs = BIT(COL_DATA_SRC), .bits = { nr_bits }, \
		.extract = extract_bits, .print = print_bits, .compare = compare_texts,      \
		.order = order_bits,                                                         \
	}

static const struct field fields[NR_DATA_SRC_PARTS] = {
	[DATA_SRC_OP] = DATA_SRC_FIELD("mem_op", "Operation", 0, 5),
	[DATA_SRC_LEVEL] = DATA_SRC_FIELD("mem", "Memory access", 39, 27),
	[DATA_SRC_SNOOP] = DATA_SRC_FIELD("snoop", "Snoop", 12, 7),
	[DATA_SRC_TLB] = DATA_SRC_FIELD("tlb", "TLB access", 22, 7),
	[DATA_SRC_LOCK] = DATA_SRC_FIELD("locked", "Locked", 6, 2),
	[DATA_SRC_BLOCKED] = DATA_SRC_FIELD("blocked", "Blocked", 10, 3),
};

const struct field_set data_src_fields = { fields, ARRAY_SIZE(fields) };
