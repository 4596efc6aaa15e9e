// SPDX-License-Identifier: GPL-2.0
#include "util/base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/text.h"

#define READ_SIZE (4 * KIB)

int file__write_all(int fd, const void *bytes, size_t size)
{
	const char *next = bytes;

	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, size));

		if (written < 0)
			return -1;
		next += written;
		size -= written;
	}
	return 0;
}

int file__open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	/* Some regular files block too, such as /proc/kmsg. */
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

char *file__read_all(const char *path, size_t *size)
{
	int fd = file__open_regular(path);
	struct text text = { 0 };
	ssize_t got;
	int cause;

	if (fd < 0)
		return NULL;
	do {
		char *room = text__room(&text, READ_SIZE);

		got = TEMP_FAILURE_RETRY(read(fd, room, text.capacity - text.length - 1));
		text.length += got > 0 ? got : 0;
	} while (got > 0);
	cause = errno;
	close(fd);
	if (got < 0) {
		text__free(&text);
		errno = cause;
		return NULL;
	}
	if (size)
		*size = text.length;
	return (char *)text__cstring(&text);
}

char *file__read_trimmed(const char *path)
{
	size_t size;
	char *contents = file__read_all(path, &size);

	while (contents && size && isspace((unsigned char)contents[size - 1]))
		contents[--size] = '\0';
	return contents;
}

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}
