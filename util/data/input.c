// SPDX-License-Identifier: GPL-2.0
#include "util/data/input.h"

#include <errno.h>
#include <fcntl.h>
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

void input__close(struct input *input)
{
	if (input->map)
		munmap((void *)input->map, reserved_size(input));
	if (input->fd >= 0)
		close(input->fd);
	*input = (struct input){ .fd = -1 };
}

ssize_t input__read(struct input *input, void *buffer, size_t size, struct error *err)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, (u8 *)buffer + done, size - done));

		if (got < 0)
			return fail_with_errno(err);
		if (!got)
			break;
		done += got;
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
	if (input->status.st_size && mmap(room + slack, input->status.st_size, PROT_READ,
					  MAP_PRIVATE | MAP_FIXED, input->fd, 0) == MAP_FAILED)
		return error__system(err, "cannot map it");
	return 0;
}

static int copy_rest(int from, int to)
{
	u8 *buffer = must_malloc(PIPE_SIZE);
	ssize_t got;

	do
		got = TEMP_FAILURE_RETRY(read(from, buffer, PIPE_SIZE));
	while (got > 0 && !file__write_all(to, buffer, got));
	free(buffer);
	return got ? -1 : 0;
}

int input__spool(struct input *input, const void *start, size_t size, struct error *err)
{
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	char *path = must_asprintf("%s/memperf-XXXXXX", folder);
	struct input copy = { .fd = mkostemp(path, O_CLOEXEC) };
	bool failed = copy.fd < 0 || unlink(path) || file__write_all(copy.fd, start, size) ||
		      copy_rest(input->fd, copy.fd) || fstat(copy.fd, &copy.status);

	if (failed) {
		error__system(err, "cannot copy it to a temporary file in %s", folder);
		error__advise(err, "Set TMPDIR to a folder with room, or name the file with -i.");
	}
	free(path);
	input__close(input);
	*input = copy;
	return failed ? -1 : 0;
}
