// SPDX-License-Identifier: GPL-2.0
/* What to change in the program, for each verdict. */
#include <ctype.h>

#include "util/ui/diagnosis.h"

/* A member with a smaller part of the busiest one's samples is not worth moving. */
#define LEAST_PART 50
#define MOST_GROUPS 8
#define MOST_NAMES 4

/* Members of one group can stay together. Other groups are the tid of their one thread. */
#define GROUP_NEGLIGIBLE INT64_MIN
#define GROUP_SHARED (GROUP_NEGLIGIBLE + 1)
#define GROUP_READ (GROUP_NEGLIGIBLE + 2)

/* A line has as many members as bytes at most. */
struct groups {
	const struct contended_line *line;
	s64 of_member[MAX_LINE_SIZE];
};

static s64 member__group(const struct sharing_member *member, enum verdict verdict)
{
	bool shared = member->role == MEMBER_SHARED;

	if (member->writers.count == 1 && (!shared || verdict == VERDICT_FALSE_SHARING))
		return member->writers.at->tid;
	/* Other readers may have gone unsampled, and any would lose it to a writer beside it. */
	if (member->users.count == 1 && member->writers.count)
		return member->users.at->tid;
	if (shared)
		return GROUP_SHARED;
	return member->writers.count ? member->uses.at->threads.at->tid : GROUP_READ;
}

static void groups__find(struct groups *groups, const struct contended_line *line)
{
	u64 most = 0;

	groups->line = line;
	vec__each(member, &line->members)
		most = max_u64(most, member->nr_samples);
	for (size_t i = 0; i < line->members.count; i++) {
		const struct sharing_member *member = &line->members.at[i];

		groups->of_member[i] =
			(u64)member->nr_samples * LEAST_PART < most && !member->writers.count
				? GROUP_NEGLIGIBLE
				: member__group(member, line->verdict);
	}
}

/* The first member in a group, or the number of members. */
static size_t groups__first(const struct groups *groups, s64 group)
{
	size_t i = 0;

	while (i < groups->line->members.count && groups->of_member[i] != group)
		i++;
	return i;
}

static void print_member_name(struct text *out, const struct contended_line *line,
			      const struct sharing_member *member)
{
	text__name(out, member->name, 0);
	vec__each(other, &line->members) {
		if (other->object != member->object && !strcmp(other->name, member->name)) {
			text__printf(out, " of object %u", member->object + 1);
			return;
		}
	}
}

static void groups__print_one(const struct groups *groups, s64 group, struct text *out)
{
	size_t count = 0;

	for (size_t i = 0; i < groups->line->members.count; i++) {
		if (groups->of_member[i] != group || count++ >= MOST_NAMES)
			continue;
		text__string(out, count > 1 ? ", " : "");
		print_member_name(out, groups->line, &groups->line->members.at[i]);
	}
	if (count > MOST_NAMES)
		text__printf(out, " and %zu more", count - MOST_NAMES);
}

static void groups__print_all(const struct groups *groups, struct text *out)
{
	size_t count = 0;

	for (size_t i = 0; i < groups->line->members.count; i++) {
		s64 group = groups->of_member[i];

		if (group == GROUP_NEGLIGIBLE || groups__first(groups, group) != i ||
		    count++ >= MOST_GROUPS)
			continue;
		text__string(out, count > 1 ? "; " : "");
		groups__print_one(groups, group, out);
	}
	if (count > MOST_GROUPS)
		text__printf(out, "; and %zu more", count - MOST_GROUPS);
}

/* Whether the members are in different elements of an array, as in "slots[2].hits". */
static bool is_array(const struct contended_line *line)
{
	const char *first = line->members.at->name, *last = vec__last(&line->members).name;
	size_t same = 0;

	while (first[same] && first[same] == last[same])
		same++;
	while (same && isdigit((u8)first[same - 1]))
		same--;
	return same && first[same - 1] == '[' && line->objects.count == 1;
}

static void print_separation(const struct groups *groups, u32 line_size, struct text *out)
{
	const struct contended_line *line = groups->line;
	size_t nr_allocations = 0;

	vec__each(object, &line->objects)
		nr_allocations += object->name.kind == OBJECT_HEAP;
	text__printf(out, "put these on separate %u-byte cache lines: ", line_size);
	groups__print_all(groups, out);
	if (nr_allocations > 1)
		text__printf(out, ". Allocate each with aligned_alloc(%u, ...), in whole lines.",
			     line_size);
	else if (is_array(line))
		text__printf(out, ". Pad each element to a line, with alignas(%u).", line_size);
	else
		text__printf(out, ". Use alignas(%u), or padding.", line_size);
}

static bool speaks_of_a_lock(const char *name)
{
	static const char *const words[] = { "mutex", "rwlock", "spinlock", "_lock", ".lock" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcasestr(name, words[i]))
			return true;
	return false;
}

static bool is_lock(const struct contended_line *line)
{
	vec__each(member, &line->members)
		if (speaks_of_a_lock(member->name) || speaks_of_a_lock(member->uses.at->function))
			return true;
	return false;
}

static void print_reduction(const struct groups *groups, struct text *out)
{
	const struct contended_line *line = groups->line;

	if (groups__first(groups, GROUP_SHARED) < line->members.count)
		groups__print_one(groups, GROUP_SHARED, out);
	else
		groups__print_all(groups, out);
	text__string(out, is_lock(line) ? ": take the lock less often, or split it and its data "
					  "into shards."
					: ": write less often, or keep a copy for each thread and "
					  "combine them later.");
}

void diagnosis__print_remedy(struct text *out, const struct sharing *sharing,
			     const struct contended_line *line)
{
	struct groups groups;

	groups__find(&groups, line);
	if (line->verdict != VERDICT_TRUE_SHARING)
		print_separation(&groups, sharing->line_size, out);
	if (line->verdict == VERDICT_FALSE_SHARING)
		return;
	text__string(out, line->verdict == VERDICT_MIXED ? " The threads will still share "
							 : "padding will not help, as the threads "
							   "share ");
	print_reduction(&groups, out);
}
