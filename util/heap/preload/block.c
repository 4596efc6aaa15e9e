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
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/heap/preload/preload.h"

#define LARGEST_BLOCK MIB

__thread struct thread_state self INITIAL_EXEC;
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

/* Other keys' destructors may free a great deal, so this asks to be run again after them. */
static void on_thread_exit(void *value)
{
	if (value == &self) {
		pthread_setspecific(exit_key, &exit_key);
		return;
	}
	UNUSED TRACED is_traced = trace__enter();

	self.is_exiting = true;
	block__close();
}

void block__close_at_exit(void)
{
	if (!self.is_exiting && !pthread_getspecific(exit_key))
		pthread_setspecific(exit_key, &self);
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

/*
 * Space is taken first: a full disk would be SIGBUS later, and a size limit SIGXFSZ. The log leaves
 * at least as much free as it takes, for the program's own files and for the recording.
 */
static int reserve(int fd, u64 offset, size_t size)
{
	static u8 zeros[LARGEST_BLOCK];
	struct rlimit limit;
	struct statfs disk;
	long written;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + size > limit.rlim_cur)
		return EFBIG;
	if (!fstatfs(fd, &disk) && disk.f_blocks &&
	    offset + 2 * size > disk.f_bavail * disk.f_bsize)
		return ENOSPC;
	written = syscall(SYS_pwrite64, fd, zeros, size, offset);
	return written < 0 ? errno : (size_t)written < size ? ENOSPC : 0;
}

/* NULL, with errno set, if there is none. */
static struct log_block *claim_block(size_t size)
{
	struct log_block *block;
	int fd = open_log();
	u64 offset;

	if (fd < 0)
		return NULL;
	offset = atomic_fetch_add(&header->end, size);
	errno = reserve(fd, offset, size);
	block = errno ? NULL : map(size, MAP_SHARED, fd, offset);
	syscall(SYS_close, fd);
	return block;
}

/* The child of a vfork() allocates in its parent's memory, where `process_id` is not wiped. */
static u32 owner_of_memory(void)
{
	return *process_id && *process_id == (u32)getppid() ? *process_id : (u32)getpid();
}

static void stop_tracing(u64 ticks, int error)
{
	u32 index;

	if (!atomic_exchange(&is_tracing, false))
		return;
	index = header->nr_stops++;
	if (index < LOG_MOST_STOPS)
		header->stops[index] = (struct log_stop){ ticks, owner_of_memory(), error };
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
		self.pid = owner_of_memory();
		*process_id = self.pid;
		*self.block =
			(struct log_block){ .size = size, .first_ticks = ticks, .pid = self.pid };
		self.next = self.block->events;
		self.limit = (u8 *)self.block + size - LOG_LONGEST_EVENT;
		self.last_ticks = ticks;
		self.last_address = 0;
		block__close_at_exit();
	} else {
		stop_tracing(ticks, errno);
	}
	errno = saved_errno;
	return self.block;
}

u32 block__claim_caller(void)
{
	return ++header->nr_callers;
}
