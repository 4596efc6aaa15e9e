/* SPDX-License-Identifier: GPL-2.0 */
/* File helpers. Like the calls they wrap, they return -1 or NULL and leave the cause in errno. */
#pragma once

#include "util/base/types.h"

int file__write_all(int fd, const void *bytes, size_t size);

/*
 * Opens a path that someone else chose, such as one in a recording. Anything but a regular file
 * gives EINVAL without being opened, since opening a device or a FIFO can block or have effects.
 */
int file__open_regular(const char *path);

/* A regular file's contents and a NUL, to be freed. Works in /proc and /sys. `size` may be NULL. */
char *file__read_all(const char *path, size_t *size);
/* The same without the white space at its end, as suits a sysfs attribute. */
char *file__read_trimmed(const char *path);

/* $TMPDIR, or else /var/tmp, since /tmp is often memory itself. */
const char *temporary_folder(void);
