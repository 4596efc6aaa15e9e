// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/own-code.h"

#define MOST_INLINE_FRAMES 16

/* Where a user cannot change the code, as in std::atomic. */
static bool is_library_source(const struct source_line *source)
{
	return source->file &&
	       (starts_with(source->file, "/usr/include/") ||
		starts_with(source->file, "/usr/lib/") || starts_with(source->file, "/rustc/"));
}

struct inline_frame dso__find_own_code(struct dso *dso, u64 address)
{
	struct inline_frame frames[MOST_INLINE_FRAMES], found = { 0 };
	size_t count = dso__find_inlines(dso, address, frames, ARRAY_SIZE(frames)), i = 0;
	const struct symbol *function;

	while (i + 1 < count && is_library_source(&frames[i].line))
		i++;
	if (count && frames[i].name)
		return frames[i];
	if (!dso__find_source_line(dso, address, &found.line))
		found.line = (struct source_line){ 0 };
	function = dso__find_symbol(dso, address);
	found.name = function ? symbol__name(dso, function) : NULL;
	return found;
}
