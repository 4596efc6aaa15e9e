// SPDX-License-Identifier: GPL-2.0
/*
 * For each recording named, prints one line: "whole", "partial" or "refused", the reason, the
 * header text and the bytes of all spans, the last two in hex, separated by tabs.
 */
#include <stdio.h>

#include "util/ui/header.h"

static void append_hex(struct text *out, const void *bytes, size_t size)
{
	char *next = text__room(out, 2 * size);

	for (const u8 *byte = bytes; size--; byte++, out->length += 2) {
		*next++ = "0123456789abcdef"[*byte >> 4];
		*next++ = "0123456789abcdef"[*byte & 15];
	}
}

static int dump(struct reader *reader, struct text *out, struct error *err)
{
	struct text header = { 0 };
	struct span span;
	int status;

	header__print(&header, reader, true);
	append_hex(out, header.data, header.length);
	text__free(&header);
	text__char(out, '\t');
	while ((status = reader__next_span(reader, &span, err)) > 0) {
		append_hex(out, span.data, span.size);
		if (!span.mapped)
			free((void *)span.data);
	}
	return status;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct error err;
		struct reader *reader = reader__open(argv[i], false, &err);
		struct text out = { 0 };

		if (!reader || dump(reader, &out, &err))
			printf("refused\t%s\t\t\n", err.message);
		else
			printf("%s\t%s\t%s\n", reader__shortfall(reader) ? "partial" : "whole",
			       reader__shortfall(reader) ?: "", text__cstring(&out));
		text__free(&out);
		reader__close(reader);
	}
	return 0;
}
