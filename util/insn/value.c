// SPDX-License-Identifier: GPL-2.0
#include "util/insn/value.h"

#define VECTOR_SIZE 16

static u64 magnitude(s64 number)
{
	return number < 0 ? -(u64)number : (u64)number;
}

static u64 gcd(u64 a, u64 b)
{
	while (b) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* Any divisor of a stride is true too. */
static u32 as_stride(u64 stride)
{
	return stride <= UINT32_MAX ? stride : gcd(stride, BIT(31));
}

static u64 modulo(s64 number, u64 divisor)
{
	s64 rest = number % (s64)divisor;

	return rest < 0 ? rest + divisor : (u64)rest;
}

/* Each compilation unit has its own copy of a type. */
static bool is_same_type(const struct data_type *a, const struct data_type *b)
{
	return a == b || (a && b && a->size == b->size && !strcmp(a->name, b->name));
}

/* Also through a typedef. */
static bool has_same_layout(const struct data_type *a, const struct data_type *b)
{
	if (a->size != b->size || a->kind != b->kind)
		return false;
	return a->kind == TYPE_SCALAR || is_same_type(a, b) ||
	       (a->nr_members && a->members == b->members);
}

bool value__equal(struct value a, struct value b)
{
	return a.origin == b.origin && a.type == b.type && a.offset == b.offset &&
	       a.stride == b.stride && a.is_untyped == b.is_untyped;
}

static bool is_null(struct value value)
{
	return value__equal(value, value__number(0));
}

/* Gives `result` the label of `from`, which has one, with another factor. */
static struct value with_factor(struct value result, struct value from, s64 factor)
{
	if (!factor || magnitude(factor) > INT32_MAX)
		return result;
	result.stride = as_stride(from.stride / magnitude(from.factor) * magnitude(factor) ?: 1);
	result.label = from.label;
	result.factor = factor;
	return result;
}

struct value value__add(struct value a, struct value b)
{
	struct value based = a.origin != ORIGIN_ZERO ? a : b;
	struct value sum = { .type = based.type,
			     .origin = based.origin,
			     .offset = (u64)a.offset + b.offset,
			     .stride = gcd(a.stride, b.stride) };

	if (is_null(b))
		return a;
	if (a.origin != ORIGIN_ZERO && b.origin != ORIGIN_ZERO)
		return VALUE_UNKNOWN;
	if (a.label && (a.label == b.label || (!b.stride && b.origin == ORIGIN_ZERO)))
		return with_factor(sum, a, (s64)a.factor + b.factor);
	if (b.label && !a.stride && a.origin == ORIGIN_ZERO)
		return with_factor(sum, b, b.factor);
	return sum;
}

struct value value__multiply(struct value a, struct value b)
{
	struct value constant = a.stride ? b : a, other = a.stride ? a : b, product = { 0 };

	if (a.origin != ORIGIN_ZERO || b.origin != ORIGIN_ZERO || constant.stride ||
	    magnitude(constant.offset) > UINT32_MAX)
		return VALUE_UNKNOWN;
	product.offset = (u64)other.offset * constant.offset;
	product.stride = as_stride(other.stride * magnitude(constant.offset));
	return other.label ? with_factor(product, other, other.factor * constant.offset) : product;
}

/* Whether `inner` points to a part of what `outer` points to. */
static bool is_part_of(struct value inner, struct value outer)
{
	const struct data_type *type = outer.type;
	u64 offset = (u64)outer.offset - inner.offset;

	if (inner.origin != ORIGIN_OBJECT || outer.origin != ORIGIN_OBJECT)
		return false;
	if (outer.stride && outer.stride % type->size == 0)
		offset = modulo(offset, type->size);
	if (offset >= type->size && !type->is_open_ended)
		return false;
	for (; type; type = data_type__enter(type, &offset)) {
		if (!offset && has_same_layout(type, inner.type))
			return true;
		/* The members of a base class are listed as the derived one's. */
		for (size_t i = 0; inner.type->nr_members && i < type->nr_members; i++)
			if (type->members[i].name == inner.type->members[0].name &&
			    type->members[i].type == inner.type->members[0].type &&
			    type->members[i].offset == offset + inner.type->members[0].offset)
				return true;
	}
	return false;
}

static bool fits_any_pointer(struct value value)
{
	return is_null(value) || value.is_untyped;
}

struct value value__meet(struct value old, struct value new)
{
	old = value__unlabelled(old);
	new = value__unlabelled(new);
	if (fits_any_pointer(new) && (old.origin != ORIGIN_ZERO || old.is_untyped))
		return old;
	if (fits_any_pointer(old) && (new.origin != ORIGIN_ZERO || new.is_untyped))
		return new;
	old.is_untyped = false;
	if (old.origin != new.origin || !is_same_type(old.type, new.type)) {
		if (is_part_of(old, new))
			return old;
		return is_part_of(new, old) && new.type->size < old.type->size ? new
									       : VALUE_UNKNOWN;
	}
	old.stride = as_stride(
		gcd(gcd(old.stride, new.stride), magnitude((u64)old.offset - new.offset)));
	if (old.origin == ORIGIN_ZERO && old.stride)
		old.offset = modulo(old.offset, old.stride);
	return old;
}

struct value value__refine(struct value tracked, struct value declared)
{
	struct object_part part;

	if ((tracked.origin == ORIGIN_FRAME || tracked.origin == ORIGIN_IMAGE) && !tracked.stride)
		return tracked;
	/* A pointer to characters is used for anything. */
	if (tracked.origin == ORIGIN_OBJECT && declared.type->size == 1 && !tracked.stride &&
	    value__locate(tracked, 0, &part))
		return tracked;
	if (!is_part_of(declared, tracked) || !value__locate(tracked, 0, &part))
		return declared;
	if (tracked.type->size > declared.type->size && !part.index_is_unknown)
		return tracked;
	/* The declared pointer may be one that moves through an array. */
	if (tracked.stride && tracked.stride % declared.type->size == 0)
		declared.stride = as_stride(declared.type->size);
	return declared;
}

static bool fits_scalar(const struct data_type *type, u64 size)
{
	/* Neighbours may be moved together, but characters are what any memory is cast to. */
	return !size || size == type->size || (type->size > 1 && size % type->size == 0) ||
	       (size >= VECTOR_SIZE && type->size > 1);
}

/* Whether some array around the offset has elements that the stride steps over evenly. */
static bool strides_in_array(const struct data_type *type, u64 offset, u64 stride)
{
	for (; type; type = data_type__enter(type, &offset))
		if (type->kind == TYPE_ARRAY && stride % type->element->size == 0)
			return true;
	return false;
}

bool value__locate(struct value address, u64 size, struct object_part *part)
{
	const struct data_type *type = address.type;
	bool is_scalar = type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER;

	*part = (struct object_part){ .offset = address.offset };
	if (is_scalar && type->size) {
		/* Nothing else lies around it, so an index needs no proof but the size. */
		part->offset = modulo(address.offset, type->size);
		if (address.stride % type->size)
			return !part->offset && size == type->size;
		if (size && size < type->size)
			return part->offset == (u64)address.offset;
		return !part->offset && fits_scalar(type, size);
	}
	if (address.stride && strides_in_array(type, part->offset, address.stride) &&
	    (type->is_open_ended || address.stride < type->size)) {
		part->index_is_unknown = true;
	} else if (address.stride) {
		if (!type->size || address.stride % type->size)
			return false;
		part->offset = modulo(address.offset, type->size);
	}
	if ((s64)part->offset < 0 || !data_type__covers(type, part->offset))
		return false;
	if (part->index_is_unknown)
		part->offset = data_type__fold(type, part->offset, FOLD_ALL);
	return true;
}
