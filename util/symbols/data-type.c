// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/data-type.h"

#include "util/base/text.h"
#include "util/base/words.h"

static bool member_spans(const struct type_member *member, u64 offset)
{
	return offset >= member->offset &&
	       (offset - member->offset < member->size || member->type->is_open_ended);
}

/* Returns how many members span an offset, and gives the last. */
static size_t members_at(const struct data_type *type, u64 offset, const struct type_member **found)
{
	size_t count = 0;

	for (size_t i = 0; i < type->nr_members; i++) {
		if (member_spans(&type->members[i], offset)) {
			*found = &type->members[i];
			count++;
		}
	}
	return count;
}

const struct data_type *data_type__enter(const struct data_type *type, u64 *offset)
{
	const struct type_member *member;

	if (type->kind == TYPE_ARRAY) {
		*offset %= type->element->size;
		return type->element;
	}
	if (members_at(type, *offset, &member) != 1)
		return NULL;
	*offset -= member->offset;
	return member->type;
}

bool data_type__covers(const struct data_type *type, u64 offset)
{
	const struct type_member *member;
	const struct data_type *inner;

	if (offset >= type->size && !type->is_open_ended)
		return false;
	while ((inner = data_type__enter(type, &offset)))
		type = inner;
	return !data_type__is_record(type) || members_at(type, offset, &member);
}

static bool is_folded(const struct data_type *type, u64 longest)
{
	if (type->kind != TYPE_ARRAY || longest == FOLD_NONE)
		return false;
	return type->is_open_ended || type->size / type->element->size > longest;
}

u64 data_type__fold(const struct data_type *type, u64 offset, u64 longest)
{
	for (u64 within = offset; type; type = data_type__enter(type, &within))
		if (is_folded(type, longest))
			offset -= within - within % type->element->size;
	return offset;
}

bool data_type__is_wrapper(const struct data_type *type)
{
	return type->nr_members == 1 &&
	       (starts_with(type->members->name, "_M_") || starts_with(type->members->name, "__"));
}

static void append_step(struct text *path, const struct data_type *type, u64 offset, u64 longest)
{
	const struct type_member *member;

	if (type->kind == TYPE_ARRAY) {
		text__char(path, '[');
		if (!is_folded(type, longest))
			text__unsigned(path, offset / type->element->size, 0);
		text__char(path, ']');
	} else if (members_at(type, offset, &member) &&
		   !(path->length && data_type__is_wrapper(type))) {
		text__printf(path, "%s%s", path->length ? "." : "", member->name);
	}
}

/* Names the members that overlap at an offset, and gives the bytes that all of them span. */
static void append_choice(struct text *path, const struct data_type *type, u64 offset, u64 *start,
			  u64 *end)
{
	const char *separator = path->length ? ".{" : "{";

	*start = 0;
	*end = UINT64_MAX;
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct type_member *member = &type->members[i];
		u64 member_end = member->offset + member->size;

		if (member_spans(member, offset)) {
			text__printf(path, "%s%s", separator, member->name);
			separator = "|";
		}
		*start = max_u64(*start, member->offset <= offset ? member->offset : 0);
		*start = max_u64(*start, member_end <= offset ? member_end : 0);
		*end = min_u64(*end, member->offset > offset ? member->offset : UINT64_MAX);
		*end = min_u64(*end, member_end > offset ? member_end : UINT64_MAX);
	}
	*end = *end == UINT64_MAX ? offset + 1 : *end;
	text__char(path, '}');
}

bool data_type__member(const struct data_type *type, const char *variable, u64 offset, u64 longest,
		       struct data_member *member)
{
	u64 within = offset, start = 0, end = type->size;
	struct text path = { 0 };

	if (!data_type__covers(type, offset))
		return false;
	text__string(&path, variable ?: "");
	/* Which member of a union is meant cannot be told, so its own name is the best there is. */
	while (type->kind == TYPE_ARRAY ||
	       (data_type__is_record(type) && !(type->kind == TYPE_UNION && path.length))) {
		const struct type_member *field = NULL;

		if (members_at(type, within, &field) > 1) {
			append_choice(&path, type, within, &start, &end);
			break;
		}
		append_step(&path, type, within, longest);
		type = data_type__enter(type, &within);
		end = field ? field->size : type->size;
	}
	*member = (struct data_member){ (char *)text__cstring(&path), offset - within + start,
					max_u64(end, within + 1) - start };
	return true;
}

void data_type__members(const struct data_type *type, const char *variable, u64 from, u64 to,
			data_members_t *members)
{
	struct data_member member;
	u64 listed_end = 0;

	if (!type->is_open_ended)
		to = min_u64(to, type->size);
	for (u64 offset = from; offset < to; offset++) {
		if (data_type__member(type, variable, offset, FOLD_NONE, &member)) {
			offset = member.offset + member.size - 1;
			/* What is left of a member that shares its first bytes with another. */
			member.offset = max_u64(member.offset, listed_end);
			listed_end = offset + 1;
			member.size = listed_end - member.offset;
			vec__push(members, member);
		}
	}
}

void data_members__free(data_members_t *members)
{
	vec__each(member, members)
		free(member->path);
	vec__free(members);
}
