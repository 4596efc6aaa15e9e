// SPDX-License-Identifier: GPL-2.0
#include "util/data/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/memory.h"
#include "util/data/pages.h"

/* The most that an unprivileged process gets by default. */
#define PIPE_SIZE MIB

static int fail_with_errno(struct error *err)
{
	int code = errno;

	error__set(err, "%s", strerror(code));
	err->code = code;
	return -1;
}

int input__open(struct input *input, int fd, bool force, struct error *err)
{
	uid_t owner;

	*input = (struct input){ .fd = fd };
	if (fd < 0 && errno == EINVAL)
		return error__set(err, "it is not a regular file");
	if (fd < 0 || fstat(fd, &input->status))
		return fail_with_errno(err);
	owner = input->status.st_uid;
	if (!force && owner && owner != geteuid()) {
		error__set(err, "it is owned by user %u, not by you or root", owner);
		return error__advise(err, "Use -f to read it anyway.");
	}
	if (S_ISFIFO(input->status.st_mode))
		fcntl(fd, F_SETPIPE_SZ, (int)PIPE_SIZE);
	return 0;
}

static size_t reserved_size(const struct input *input)
{
	return align_up(input->status.st_size + 1, PAGES_GRAIN);
}

void input__keep_only_map(struct input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	input->fd = -1;
}

void input__close(struct input *input)
{
	input__keep_only_map(input);
	if (input->map)
		munmap((void *)input->map, reserved_size(input));
	input->map = NULL;
}

bool input__wait(const struct input *input, int stop_fd, int timeout_ms)
{
	struct pollfd fds[] = { { input->fd, POLLIN, 0 }, { stop_fd, POLLIN, 0 } };

	return TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), timeout_ms)) && !fds[1].revents;
}

ssize_t input__read_some(struct input *input, void *buffer, size_t size, struct error *err)
{
	ssize_t got;

	/* Our parent may have left the descriptor non-blocking. */
	do
		got = read(input->fd, buffer, size);
	while (got < 0 && (errno == EINTR || (errno == EAGAIN && input__wait(input, -1, -1))));
	return got < 0 ? fail_with_errno(err) : got;
}

ssize_t input__read(struct input *input, void *buffer, size_t size, struct error *err)
{
	ssize_t got = 1;
	size_t done;

	for (done = 0; done < size && got; done += got) {
		got = input__read_some(input, (u8 *)buffer + done, size - done, err);
		if (got < 0)
			return -1;
	}
	return done;
}

/* The kernel can use huge mappings only where the address and the file offset are congruent. */
int input__map(struct input *input, struct error *err)
{
	size_t size = reserved_size(input), slack;
	u8 *room = mmap(NULL, size + PAGES_GRAIN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room == MAP_FAILED)
		return error__system(err, "cannot map it");
	slack = align_up((uintptr_t)room, PAGES_GRAIN) - (uintptr_t)room;
	if (slack)
		munmap(room, slack);
	munmap(room + slack + size, PAGES_GRAIN - slack);
	input->map = room + slack;
	pages__watch();
	if (input->status.st_size && mmap(room + slack, input->status.st_size, PROT_READ,
					  MAP_PRIVATE | MAP_FIXED, input->fd, 0) == MAP_FAILED)
		return error__system(err, "cannot map it");
	return 0;
}

static int fail_to_store(struct error *err)
{
	error__system(err, "cannot copy it to a temporary file in %s", temporary_folder());
	return error__advise(err, "Set TMPDIR to a folder with room.");
}

int input__create_temporary(struct input *input, struct error *err)
{
	char *path = must_asprintf("%s/memperf-XXXXXX", temporary_folder());
	int status;

	*input = (struct input){ .fd = mkostemp(path, O_CLOEXEC) };
	status = input->fd < 0 || unlink(path) ? fail_to_store(err) : 0;
	free(path);
	return status;
}

int input__append(struct input *input, const void *bytes, size_t size, struct error *err)
{
	if (file__write_all(input->fd, bytes, size) || fstat(input->fd, &input->status))
		return fail_to_store(err);
	return 0;
}

int input__spool(struct input *input, const void *start, size_t size, struct error *err)
{
	u8 *buffer = must_malloc(PIPE_SIZE);
	struct input pipe = *input;
	ssize_t got = -1;

	if (!input__create_temporary(input, err) && !input__append(input, start, size, err)) {
		do
			got = input__read_some(&pipe, buffer, PIPE_SIZE, err);
		while (got > 0 && !input__append(input, buffer, got, err));
	}
	input__close(&pipe);
	free(buffer);
	return got ? -1 : 0;
}
