// SPDX-License-Identifier: GPL-2.0
#include "util/base/ranges.h"

#include "util/base/words.h"

static bool parse_range(char *item, struct range *range)
{
	char *last = strchr(item, '-');

	if (last)
		*last++ = '\0';
	return parse_u64(item, &range->first) && parse_u64(last ?: item, &range->last) &&
	       range->first <= range->last;
}

int ranges__parse(ranges_t *ranges, const char *list, struct error *err)
{
	strings_t items = { 0 };
	int status = 0;

	strings__split(&items, list, ",\n");
	vec__each(item, &items) {
		struct range range;

		if (!parse_range(*item, &range)) {
			status = error__set(err, "'%s' is not a list of numbers such as 0-3,8",
					    list);
			break;
		}
		vec__push(ranges, range);
	}
	strings__free(&items);
	return status;
}
