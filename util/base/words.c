// SPDX-License-Identifier: GPL-2.0
#include "util/base/words.h"

#include <ctype.h>
#include <errno.h>

#define WHITE_SPACE " \t\r\n"
#define LONGEST_SUGGESTED 63

void strings__split(strings_t *strings, const char *list, const char *separators)
{
	while (*(list += strspn(list, WHITE_SPACE))) {
		size_t length = strcspn(list, separators);
		const char *next = list + length + (list[length] != '\0');

		while (length && strchr(WHITE_SPACE, list[length - 1]))
			length--;
		if (length)
			vec__push(strings, must_strndup(list, length));
		list = next;
	}
}

bool strings__contain(const strings_t *strings, const char *wanted)
{
	vec__each(string, strings)
		if (!strcmp(*string, wanted))
			return true;
	return false;
}

void strings__free(strings_t *strings)
{
	vec__each(string, strings)
		free(*string);
	vec__free(strings);
}

bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(string + length - suffix_length, suffix);
}

bool parse_u64(const char *string, u64 *value)
{
	char *end;

	string += strspn(string, WHITE_SPACE);
	if (!isdigit((unsigned char)*string))
		return false;
	errno = 0;
	*value = strtoul(string, &end, strncasecmp(string, "0x", 2) ? 10 : 16);
	return !errno && !end[strspn(end, WHITE_SPACE)];
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	u8 edits[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = { 0 };

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			u64 least = i + j;

			if (i && j)
				least = min_u64(min_u64(edits[i - 1][j], edits[i][j - 1]) + 1,
						edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = min_u64(least, edits[i - 2][j - 2] + 1);
			edits[i][j] = least;
		}
	}
	return edits[a_length][b_length];
}

void suggestion__consider(struct suggestion *suggestion, const char *candidate)
{
	size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
	size_t distance;

	if (typed_length > LONGEST_SUGGESTED || length > LONGEST_SUGGESTED)
		return;
	distance = edit_distance(suggestion->typed, typed_length, candidate, length);
	if (distance > 1 + typed_length / 4 ||
	    (suggestion->best && distance >= suggestion->distance))
		return;
	suggestion->best = candidate;
	suggestion->distance = distance;
}

int suggestion__advise(const struct suggestion *suggestion, const char *prefix, struct error *err)
{
	if (suggestion->best)
		error__advise(err, "Did you mean '%s%s'?", prefix, suggestion->best);
	return -1;
}
