// SPDX-License-Identifier: GPL-2.0
/* In every field, 0 stands for what the record does not carry. */
#include "util/arm-spe/fields.h"

#include "util/arm-spe/operation.h"

#define NOT_CARRIED "N/A"
#define ORDERING_FLAGS (SPE_OP_ATOMIC | SPE_OP_EXCLUSIVE | SPE_OP_ACQUIRE_RELEASE)

enum op_class {
	CLASS_NOT_CARRIED,
	CLASS_GP,
	CLASS_SIMD,
	CLASS_SVE,
	CLASS_SME,
	CLASS_MEMCPY,
	CLASS_MEMSET,
	CLASS_MTE,
	CLASS_GCS,
	CLASS_NV_SYSREG,
	CLASS_UNSPECIFIED,
	CLASS_BRANCH,
	CLASS_FP,
	CLASS_OTHER,
	CLASS_UNKNOWN,
};

enum predicate {
	PREDICATE_NONE,
	PREDICATE_PARTIAL,
	PREDICATE_EMPTY,
	PREDICATE_FULL,
	PREDICATE_DISABLED,
};

/* A field's state is its decoded operations, by code, and last that of a record with none. */
static void *open_operations(UNUSED struct recording *recording, UNUSED unsigned int nr_workers)
{
	struct spe_op *ops = must_calloc(NR_SPE_OP_CODES + 1, sizeof(*ops));

	for (size_t code = 0; code < NR_SPE_OP_CODES; code++)
		ops[code] = spe_op__decode(spe_op__packet(code));
	return ops;
}

static struct spe_op op_of(const struct field_use *use, const struct batch *batch, size_t i)
{
	const struct spe_op *ops = use->state;
	u64 packet = batch->column[COL_SPE_OP][i];

	return ops[packet ? spe_op__code(packet) : NR_SPE_OP_CODES];
}

static enum op_class class_of(struct spe_op op)
{
	static const u8 classes[NR_SPE_CLASSES] = {
		[SPE_CLASS_UNKNOWN] = CLASS_UNKNOWN,
		[SPE_CLASS_GP] = CLASS_GP,
		[SPE_CLASS_EXTENDED] = CLASS_GP,
		[SPE_CLASS_SIMD_FP] = CLASS_SIMD,
		[SPE_CLASS_SVE_SME_REGISTER] = CLASS_SVE,
		[SPE_CLASS_UNSPECIFIED] = CLASS_UNSPECIFIED,
		[SPE_CLASS_NV_SYSREG] = CLASS_NV_SYSREG,
		[SPE_CLASS_MTE] = CLASS_MTE,
		[SPE_CLASS_MEMCPY] = CLASS_MEMCPY,
		[SPE_CLASS_MEMSET] = CLASS_MEMSET,
		[SPE_CLASS_GCS] = CLASS_GCS,
		[SPE_CLASS_OTHER] = CLASS_OTHER,
		[SPE_CLASS_SVE] = CLASS_SVE,
		[SPE_CLASS_SME] = CLASS_SME,
		[SPE_CLASS_BRANCH] = CLASS_BRANCH,
	};

	if (op.flags & SPE_OP_ADVANCED_SIMD)
		return CLASS_SIMD;
	if (op.flags & SPE_OP_FLOATING_POINT && !op.simd)
		return CLASS_FP;
	return classes[op.class];
}

static void extract_class(const struct field_use *use, UNUSED unsigned int worker,
			  const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] = class_of(op_of(use, batch, i));
}

static void print_class(UNUSED const struct field_use *use, const struct field_value *value,
			struct text *out)
{
	static const char *const names[] = {
		[CLASS_NOT_CARRIED] = NOT_CARRIED,
		[CLASS_GP] = "gp",
		[CLASS_SIMD] = "simd",
		[CLASS_SVE] = "sve",
		[CLASS_SME] = "sme",
		[CLASS_MEMCPY] = "memcpy",
		[CLASS_MEMSET] = "memset",
		[CLASS_MTE] = "mte",
		[CLASS_GCS] = "gcs",
		[CLASS_NV_SYSREG] = "nv-sysreg",
		[CLASS_UNSPECIFIED] = "unspecified",
		[CLASS_BRANCH] = "branch",
		[CLASS_FP] = "fp",
		[CLASS_OTHER] = "other",
		[CLASS_UNKNOWN] = "unknown",
	};

	text__string(out, names[value->part[0]]);
}

/* The ordering flags, with SPE_OP_LOAD for any load or store. */
static void extract_atomic(const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		u16 flags = op_of(use, batch, i).flags;

		values->part[0][i] = (flags & ORDERING_FLAGS) |
				     (flags & (SPE_OP_LOAD | SPE_OP_STORE) ? SPE_OP_LOAD : 0);
	}
}

static void print_atomic(UNUSED const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	static const char *const names[] = { "atomic", "exclusive", "acquire-release" };
	u64 flags = (value->part[0] & ORDERING_FLAGS) / SPE_OP_ATOMIC;

	if (!flags)
		text__string(out, value->part[0] ? "no" : NOT_CARRIED);
	for (; flags; flags &= flags - 1) {
		text__string(out, names[__builtin_ctzl(flags)]);
		text__string(out, flags & (flags - 1) ? "," : "");
	}
}

static void extract_latency(enum spe_latency which, const struct batch *batch,
			    struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] =
			spe_latencies__get(batch->column[COL_SPE_LATENCIES][i], which) + 1;
}

static void extract_issue_latency(UNUSED const struct field_use *use, UNUSED unsigned int worker,
				  const struct batch *batch, struct field_values *values)
{
	extract_latency(SPE_LATENCY_ISSUE, batch, values);
}

static void extract_translation_latency(UNUSED const struct field_use *use,
					UNUSED unsigned int worker, const struct batch *batch,
					struct field_values *values)
{
	extract_latency(SPE_LATENCY_TRANSLATION, batch, values);
}

static void extract_vector_length(const struct field_use *use, UNUSED unsigned int worker,
				  const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		u32 bits = op_of(use, batch, i).vector_bits;

		values->part[0][i] = bits + !!bits;
	}
}

/* The value is one more than the number. */
static void print_number(UNUSED const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	if (value->part[0])
		text__unsigned(out, value->part[0] - 1, 0);
	else
		text__string(out, NOT_CARRIED);
}

static void extract_events(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	memcpy(values->part[0], batch->column[COL_SPE_EVENTS], batch->count * sizeof(u64));
}

static void print_events(UNUSED const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	if (!value->part[0])
		text__string(out, NOT_CARRIED);
	for (u64 events = value->part[0]; events; events &= events - 1) {
		const char *name = spe_event__name(__builtin_ctzl(events));

		text__string(out, name ? name : "IMPDEF:");
		if (!name)
			text__unsigned(out, __builtin_ctzl(events), 0);
		text__string(out, events & (events - 1) ? "," : "");
	}
}

static enum predicate predicate_of(struct spe_op op, u64 events)
{
	if (!op.simd)
		return PREDICATE_NONE;
	if (op.simd == SPE_SIMD_SVE && !(op.flags & SPE_OP_PREDICATED))
		return PREDICATE_DISABLED;
	if (events & SPE_EVENT_PARTIAL_PREDICATE)
		return PREDICATE_PARTIAL;
	if (events & SPE_EVENT_EMPTY_PREDICATE)
		return PREDICATE_EMPTY;
	return op.simd == SPE_SIMD_SVE ? PREDICATE_FULL : PREDICATE_NONE;
}

static void extract_simd(const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct spe_op op = op_of(use, batch, i);

		values->part[0][i] = op.simd;
		values->part[1][i] = predicate_of(op, batch->column[COL_SPE_EVENTS][i]);
	}
}

/* perf leaves this one blank for other operations. */
static void print_simd(UNUSED const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	static const char *const predicates[] = {
		[PREDICATE_NONE] = "[.] ",     [PREDICATE_PARTIAL] = "[p] ",
		[PREDICATE_EMPTY] = "[e] ",    [PREDICATE_FULL] = "[f] ",
		[PREDICATE_DISABLED] = "[d] ",
	};
	static const char *const extensions[] = {
		[SPE_SIMD_SVE] = "SVE",
		[SPE_SIMD_SME] = "SME",
		[SPE_SIMD_ADVANCED] = "ASE",
	};

	if (!value->part[0])
		return;
	text__string(out, predicates[value->part[1]]);
	text__string(out, extensions[value->part[0]]);
}

/* Highest first, as perf orders its own. */
static int compare_simd(UNUSED const struct field_use *use, const struct field_value *a,
			const struct field_value *b)
{
	return compare_u64(b->part[0], a->part[0]) ?: compare_u64(b->part[1], a->part[1]);
}

#define FROM_OPERATION .open = open_operations, .close = free

static const struct field fields[] = {
	{ .name = "op_class",
	  .header = "Op class",
	  .needs = BIT(COL_SPE_OP),
	  .bits = { 4 },
	  FROM_OPERATION,
	  .extract = extract_class,
	  .print = print_class },
	{ .name = "atomic",
	  .header = "Atomic",
	  .needs = BIT(COL_SPE_OP),
	  .bits = { 5 },
	  FROM_OPERATION,
	  .extract = extract_atomic,
	  .print = print_atomic },
	{ .name = "issue_lat",
	  .header = "Issue Lat",
	  .kind = FIELD_NUMBER,
	  .needs = BIT(COL_SPE_LATENCIES),
	  .bits = { 17 },
	  .extract = extract_issue_latency,
	  .print = print_number },
	{ .name = "xlat_lat",
	  .header = "Xlat Lat",
	  .kind = FIELD_NUMBER,
	  .needs = BIT(COL_SPE_LATENCIES),
	  .bits = { 17 },
	  .extract = extract_translation_latency,
	  .print = print_number },
	{ .name = "vector_len",
	  .header = "Vector Len",
	  .kind = FIELD_NUMBER,
	  .needs = BIT(COL_SPE_OP),
	  .bits = { 23 },
	  FROM_OPERATION,
	  .extract = extract_vector_length,
	  .print = print_number },
	{ .name = "spe_events",
	  .header = "SPE events",
	  .needs = BIT(COL_SPE_EVENTS),
	  .bits = { 64 },
	  .extract = extract_events,
	  .print = print_events },
	{ .name = "simd",
	  .header = "Simd   ",
	  .width = 7,
	  .needs = BIT(COL_SPE_OP) | BIT(COL_SPE_EVENTS),
	  .bits = { 2, 3 },
	  FROM_OPERATION,
	  .extract = extract_simd,
	  .print = print_simd,
	  .compare = compare_simd },
};

const struct field_set spe_fields = { fields, ARRAY_SIZE(fields) };
