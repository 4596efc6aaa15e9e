// SPDX-License-Identifier: GPL-2.0
/* The page: the files in html/, and the summary's JSON document for its script to draw. */
#include <fcntl.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/ui/summary.h"

#define EMBED(name, path)                                                \
	extern const char(name)[] __attribute__((visibility("hidden"))); \
	__asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(page_html, "util/ui/html/summary.html");
EMBED(page_css, "util/ui/html/summary.css");
EMBED(page_js, "util/ui/html/summary.js");

/* Inside a script element only "<" can begin markup, and in JSON it occurs only in strings. */
static void print_data(const struct summary *summary, struct text *out)
{
	struct text json = { 0 };

	json__print(summary__json(summary, true), false, &json);
	for (size_t i = 0; i < json.length; i++) {
		if (json.data[i] == '<')
			text__string(out, "\\u003c");
		else
			text__char(out, json.data[i]);
	}
	text__free(&json);
}

/* Appends the template up to a marker, and returns what follows the marker. */
static const char *print_until(const char *template, const char *marker, struct text *out)
{
	const char *found = strstr(template, marker);

	text__append(out, template, found - template);
	return found + strlen(marker);
}

static void print_page(const struct summary *summary, struct text *out)
{
	const char *rest = print_until(page_html, "/* summary.css */", out);

	text__string(out, page_css);
	rest = print_until(rest, "/* data */", out);
	print_data(summary, out);
	rest = print_until(rest, "/* summary.js */", out);
	text__string(out, page_js);
	text__string(out, rest);
}

int summary__write_html(const struct summary *summary, const char *path, struct error *err)
{
	/* Like the recording, it holds addresses and names that others may not be meant to see. */
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct text page = { 0 };
	int status;

	if (fd < 0)
		return error__system(err, "cannot create %s", path);
	print_page(summary, &page);
	status = file__write_all(fd, page.data, page.length)
			 ? error__system(err, "cannot write %s", path)
			 : 0;
	text__free(&page);
	if (close(fd) && !status)
		return error__system(err, "cannot write %s", path);
	return status;
}
