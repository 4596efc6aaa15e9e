// SPDX-License-Identifier: GPL-2.0
#include "tests/fuzz/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/words.h"

/* libFuzzer's own limit is on wall time, which means little on a busy machine. */
#define MOST_CPU_SECONDS 10

static const struct target *target;
static bool is_running;

/* --symfs is not enough, as a recording's path may climb out of it. */
static bool may_use(const char *path)
{
	if (!is_running || (path[0] != '/' && !strstr(path, "..")))
		return true;
	errno = ENOENT;
	return false;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
typeof(stat) __real_stat, __wrap_stat;
typeof(mmap) __real_mmap, __wrap_mmap;
typeof(munmap) __real_munmap, __wrap_munmap;
int __real_open(const char *path, int flags, mode_t mode);
typeof(__real_open) __wrap_open;

int __wrap_stat(const char *path, struct stat *status)
{
	return may_use(path) ? __real_stat(path, status) : -1;
}

int __wrap_open(const char *path, int flags, mode_t mode)
{
	return may_use(path) ? __real_open(path, flags, mode) : -1;
}

/* So that reading past the end of a mapped recording is seen. */
void *__wrap_mmap(void *address, size_t size, int prot, int flags, int fd, off_t offset)
{
	char *map = __real_mmap(address, size, prot, flags, fd, offset);

	if (map != MAP_FAILED && fd >= 0)
		__asan_poison_memory_region(map + size, align_up(size, getpagesize()) - size);
	return map;
}

int __wrap_munmap(void *address, size_t size)
{
	char *poisoned;

	while ((poisoned = __asan_region_is_poisoned(address, size)))
		__asan_unpoison_memory_region(poisoned,
					      getpagesize() - (uintptr_t)poisoned % getpagesize());
	return __real_munmap(address, size);
}

/* libtraceevent leaks when a format does not parse. */
const char *__lsan_default_suppressions(void)
{
	return "leak:tracing_data__parse";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void give_up(UNUSED int number)
{
	abort();
}

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv)
{
	const char *name = getenv("FUZZ_TARGET") ?: "";

	for (target = fuzz_targets; target->name; target++)
		if (!strcmp(target->name, name))
			break;
	if (!target->name) {
		fprintf(stderr, "FUZZ_TARGET='%s' names no target\n", name);
		exit(EXIT_USAGE);
	}
	signal(SIGPROF, give_up);
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = MOST_CPU_SECONDS }, NULL);
	is_running = true;
	target->run(data, size);
	is_running = false;
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
	return 0;
}

void write_scratch_file(const char *path, const u8 *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0600);

	if (fd < 0 || file__write_all(fd, data, size) || ftruncate(fd, size) || close(fd))
		abort();
}

void run_command(command_fn *command, const char *arguments)
{
	struct error err = { 0 };
	strings_t words = { 0 };
	char **argv;

	strings__split(&words, "command", " ");
	strings__split(&words, arguments, " ");
	argv = must_calloc(words.count + 1, sizeof(*argv));
	memcpy(argv, words.at, words.count * sizeof(*argv));
	if (command(words.count, argv, &err) < 0)
		error__print(&err);
	free(argv);
	strings__free(&words);
}
