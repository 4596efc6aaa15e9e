// SPDX-License-Identifier: GPL-2.0
/* Hands each thread blocks of the log. Raw system calls, since libc's are cancellation points. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/heap/preload/preload.h"

#define LARGEST_BLOCK MIB

__thread struct thread_state self;
atomic_bool is_tracing;
atomic_uint *process_id;

static char log_path[PATH_MAX];
static struct log_header *header;
static pthread_key_t exit_key;

static void *map(size_t size, int flags, int fd, off_t offset)
{
	long address = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset);

	return address == -1 ? NULL : (void *)address;
}

/* Fails once the recorder is done, or dead; then it also tidies up after it. */
static int open_log(void)
{
	int fd = syscall(SYS_openat, AT_FDCWD, log_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);

	if (fd < 0 || flock(fd, LOCK_SH | LOCK_NB))
		return fd;
	unlink(log_path);
	syscall(SYS_close, fd);
	return -1;
}

static void on_thread_exit(UNUSED void *state)
{
	self.is_exiting = true;
	block__close();
}

void block__open_log(void)
{
	const char *path = secure_getenv(HEAP_LOG_VARIABLE);
	int fd;

	if (!path || strlen(path) >= sizeof(log_path))
		return;
	memcpy(log_path, path, strlen(path) + 1);
	fd = open_log();
	if (fd < 0)
		return;
	header = map(sizeof(*header), MAP_SHARED, fd, 0);
	syscall(SYS_close, fd);
	process_id = map(sizeof(*process_id), MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	is_tracing = header && process_id &&
		     !madvise(process_id, sizeof(*process_id), MADV_WIPEONFORK) &&
		     !pthread_key_create(&exit_key, on_thread_exit);
}

/* Space is reserved first: a full disk would be SIGBUS later, and a size limit SIGXFSZ. */
static struct log_block *claim_block(size_t size)
{
	struct log_block *block = NULL;
	int fd = open_log();
	struct rlimit limit;
	u64 offset;

	if (fd < 0)
		return NULL;
	offset = atomic_fetch_add(&header->end, size);
	if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + size > limit.rlim_cur)
		errno = EFBIG;
	else if (!syscall(SYS_fallocate, fd, 0, offset, size))
		block = map(size, MAP_SHARED, fd, offset);
	if (!block)
		header->failure = errno;
	syscall(SYS_close, fd);
	return block;
}

void block__close(void)
{
	if (self.block)
		syscall(SYS_munmap, self.block, self.limit + LOG_LONGEST_EVENT - (u8 *)self.block);
	self.block = NULL;
	self.next = self.limit = NULL;
}

bool block__renew(u64 ticks)
{
	bool is_busy = self.block && self.pid == *process_id;
	size_t size =
		is_busy ? min_u64(4 * self.block->size, LARGEST_BLOCK) : (size_t)getpagesize();
	int saved_errno = errno;

	block__close();
	self.block = claim_block(size);
	if (self.block) {
		self.pid = getpid();
		*process_id = self.pid;
		*self.block =
			(struct log_block){ .size = size, .first_ticks = ticks, .pid = self.pid };
		self.next = self.block->events;
		self.limit = (u8 *)self.block + size - LOG_LONGEST_EVENT;
		self.last_ticks = ticks;
		self.last_address = 0;
		if (!self.is_exiting)
			pthread_setspecific(exit_key, &self);
	} else {
		header->failure = header->failure ?: errno;
		is_tracing = false;
	}
	errno = saved_errno;
	return self.block;
}

u32 block__claim_caller(void)
{
	return ++header->nr_callers;
}
