/* SPDX-License-Identifier: GPL-2.0 */
/* One file or pipe of a recording. */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include "util/base/error.h"

struct input {
	int fd;
	struct stat status;
	const u8 *map; /* the whole file, once input__map() has run */
};

/* Takes over `fd`, which may be -1 after a failed open. `force` waives the ownership check. */
int input__open(struct input *input, int fd, bool force, struct error *err);
void input__close(struct input *input);

static inline bool input__is_file(const struct input *input)
{
	return S_ISREG(input->status.st_mode);
}

/* False if `stop_fd` turns readable or the time passes first. A timeout of -1 is none. */
bool input__wait(const struct input *input, int stop_fd, int timeout_ms);
/* Returns how many bytes came, 0 at the end, or -1. */
ssize_t input__read_some(struct input *input, void *buffer, size_t size, struct error *err);
/* Reads until `size` bytes have come or the input ends. Returns how many came, or -1. */
ssize_t input__read(struct input *input, void *buffer, size_t size, struct error *err);
int input__map(struct input *input, struct error *err);
void input__keep_only_map(struct input *input);

/* An empty file with no name, to be filled and then mapped. */
int input__create_temporary(struct input *input, struct error *err);
int input__append(struct input *input, const void *bytes, size_t size, struct error *err);
/* Turns a pipe into a temporary file that holds `start`, then the rest of the pipe. */
int input__spool(struct input *input, const void *start, size_t size, struct error *err);
