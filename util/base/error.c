// SPDX-License-Identifier: GPL-2.0
#include "util/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/base/text.h"

static void append(char *buffer, size_t size, const char *separator, const char *addition)
{
	size_t used = strlen(buffer);

	snprintf(buffer + used, size - used, "%s%s", used ? separator : "", addition);
}

__attribute__((format(printf, 3, 0))) static void start(struct error *err, enum exit_status status,
							const char *format, va_list args)
{
	struct error fresh = { .status = status };

	vsnprintf(fresh.message, sizeof(fresh.message), format, args);
	*err = fresh;
}

int error__set(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	start(err, EXIT_FAILED, format, args);
	va_end(args);
	return -1;
}

int error__system(struct error *err, const char *format, ...)
{
	int code = errno;
	va_list args;

	va_start(args, format);
	start(err, EXIT_FAILED, format, args);
	va_end(args);
	append(err->message, sizeof(err->message), ": ", strerror(code));
	err->code = code;
	return -1;
}

int error__usage(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	start(err, EXIT_USAGE, format, args);
	va_end(args);
	return -1;
}

int error__wrap(struct error *err, const char *format, ...)
{
	char wrapped[sizeof(err->message)];
	va_list args;

	va_start(args, format);
	vsnprintf(wrapped, sizeof(wrapped), format, args);
	va_end(args);
	append(wrapped, sizeof(wrapped), ": ", err->message);
	memcpy(err->message, wrapped, sizeof(wrapped));
	return -1;
}

int error__advise(struct error *err, const char *format, ...)
{
	char line[sizeof(err->advice)];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	append(err->advice, sizeof(err->advice), "\n", line);
	return -1;
}

static void print_line(const char *prefix, const char *line, size_t length)
{
	struct text text = { 0 };

	text__string(&text, prefix);
	text__append(&text, line, length);
	text__escape_from(&text, 0);
	text__char(&text, '\n');
	fwrite(text.data, 1, text.length, stderr);
	text__free(&text);
}

void error__print(const struct error *err)
{
	print_line("memperf: ", err->message, strlen(err->message));
	for (const char *line = err->advice; *line;) {
		size_t length = strcspn(line, "\n");

		print_line("  ", line, length);
		line += length + (line[length] == '\n');
	}
}

void notice(const char *format, ...)
{
	char line[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	print_line("memperf: ", line, strlen(line));
}
