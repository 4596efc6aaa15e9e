// SPDX-License-Identifier: GPL-2.0
#include "util/base/utf8.h"

static bool is_continuation(u8 byte)
{
	return (byte & 0xc0) == 0x80;
}

size_t utf8__character_size(const u8 *at, size_t left)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t size = __builtin_clz(~((u32)*at << 24));
	u32 code;

	if (!size)
		return 1;
	if (size < 2 || size > 4 || size > left)
		return 0;
	code = *at & 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if (!is_continuation(at[i]))
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	return code >= least[size] && code <= 0x10ffff && (code & ~0x7ffU) != 0xd800 ? size : 0;
}

size_t utf8__fit(const char *string, size_t most)
{
	size_t length = strnlen(string, most);

	for (int backed = 0; backed < 3 && length && is_continuation(string[length]); backed++)
		length--;
	return length;
}

void text__utf8(struct text *text, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length;) {
		size_t size = utf8__character_size((const u8 *)bytes + i, length - i);

		if (size)
			text__append(text, bytes + i, size);
		else
			text__string(text, REPLACEMENT_CHARACTER);
		i += size ?: 1;
	}
}
