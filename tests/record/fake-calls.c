// SPDX-License-Identifier: GPL-2.0
/* The wrapped calls. An event's descriptor is an empty memfd, and its rings are anonymous memory.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/record/fake-kernel.h"
#include "util/base/words.h"

#define WRAPPED(name) typeof(name) __real_##name, __wrap_##name

WRAPPED(syscall);
WRAPPED(ioctl);
WRAPPED(mmap);
WRAPPED(munmap);
WRAPPED(read);
WRAPPED(close);
WRAPPED(waitpid);
WRAPPED(uname);
WRAPPED(stat);
WRAPPED(open);
WRAPPED(fopen);
WRAPPED(opendir);
/* glibc declares that poll() never reads its array. */
int __real_poll(struct pollfd *polls, nfds_t count, int timeout);
int __wrap_poll(struct pollfd *polls, nfds_t count, int timeout);

static fake_events_t events;
static u64 locked_bytes;

static struct fake_event *event_of(int fd)
{
	vec__each(event, &events)
		if (fd >= 0 && (*event)->fd == fd)
			return *event;
	return NULL;
}

static int fail(int code)
{
	errno = code;
	return -1;
}

static u64 setting(const char *name, u64 fallback)
{
	parse_u64(getenv(name) ?: "", &fallback);
	return fallback;
}

static void log_open(const struct fake_event *event, int refusal)
{
	FILE *log = fopen(getenv("FAKE_LOG") ?: "/dev/null", "ae");

	if (!log)
		return;
	fprintf(log, "%d %d %d %lu %lu ", refusal, event->pid, event->cpu, event->id,
		event->leader->id);
	for (size_t i = 0; i < sizeof(event->attr); i++)
		fprintf(log, "%02x", ((const u8 *)&event->attr)[i]);
	fputc('\n', log);
	fclose(log);
}

static int open_event(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
	struct fake_event *event = must_malloc(sizeof(*event));
	int refusal;

	*event = (struct fake_event){ .attr = *attr,
				      .pid = pid,
				      .cpu = cpu,
				      .id = events.count + 1,
				      .enabled = !attr->disabled || attr->enable_on_exec,
				      .leader = event_of(group_fd) ?: event };
	refusal = setting("FAKE_ERRNO", 0) ?: (u64)fake_drivers__check(event, &events);
	log_open(event, refusal);
	event->fd = refusal ? fail(refusal) : memfd_create("event", 0);
	vec__push(&events, event);
	return event->fd;
}

long __wrap_syscall(long number, ...)
{
	long a[6];
	va_list args;

	va_start(args, number);
	for (size_t i = 0; i < ARRAY_SIZE(a); i++)
		a[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_perf_event_open)
		return open_event((const void *)a[0], a[1], a[2], a[3]);
	return __real_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static int redirect(struct fake_event *event, struct fake_event *output)
{
	if (!output || !output->page || event->page || output->cpu != event->cpu ||
	    (event->cpu < 0 && output->pid != event->pid) ||
	    (fake_event__is_spe(event) && fake_event__is_spe(output) &&
	     output->attr.type != event->attr.type))
		return fail(EINVAL);
	event->output = output;
	return 0;
}

int __wrap_ioctl(int fd, unsigned long request, ...)
{
	struct fake_event *event = event_of(fd);
	va_list args;
	long argument;

	va_start(args, request);
	argument = va_arg(args, long);
	va_end(args);
	if (!event)
		return __real_ioctl(fd, request, argument);
	if (request == PERF_EVENT_IOC_SET_OUTPUT)
		return redirect(event, event_of(argument));
	if (request == PERF_EVENT_IOC_ID)
		*(u64 *)argument = event->id;
	else if (request == PERF_EVENT_IOC_ENABLE)
		event->enabled = !event->stalled;
	else if (request == PERF_EVENT_IOC_DISABLE)
		event->enabled = event->stalled = false;
	else
		return fail(ENOTTY);
	return 0;
}

static int check_mapping(const struct fake_event *event, size_t size, u64 offset)
{
	u64 page = sysconf(_SC_PAGESIZE), ring = offset ? size : size - page;

	if ((event->attr.inherit && event->cpu < 0) || ring & (ring - 1) || ring < page)
		return EINVAL;
	if (offset &&
	    (!fake_event__is_spe(event) || !event->page || offset != event->page->aux_offset ||
	     size != event->page->aux_size || offset < page + event->page->data_size))
		return EINVAL;
	if (offset && size < 2 * page)
		return ENOMEM;
	return (locked_bytes + size) / KIB > setting("FAKE_LOCKED_KB", UINT64_MAX) ? EPERM : 0;
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	struct fake_event *event = event_of(fd);
	int refusal = event ? check_mapping(event, size, offset) : 0;
	void *map;

	if (!event)
		return __real_mmap(address, size, protection, flags, fd, offset);
	if (refusal) {
		errno = refusal;
		return MAP_FAILED;
	}
	map = __real_mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (map == MAP_FAILED)
		return map;
	locked_bytes += size;
	if (offset) {
		event->aux = map;
		return map;
	}
	event->output = event;
	event->page = map;
	*event->page = (struct perf_event_mmap_page){ .data_offset = sysconf(_SC_PAGESIZE),
						      .data_size = size - sysconf(_SC_PAGESIZE),
						      .cap_user_time_zero = 1,
						      .time_mult = 1 };
	return map;
}

int __wrap_munmap(void *address, size_t size)
{
	vec__each(each, &events) {
		struct fake_event *event = *each;

		if (address == event->aux)
			event->aux = NULL;
		else if (address == event->page)
			event->page = NULL;
		else
			continue;
		locked_bytes -= size;
	}
	return __real_munmap(address, size);
}

/* The recorder's own descriptor is the last. */
int __wrap_poll(struct pollfd *polls, nfds_t count, int timeout)
{
	if (!count || !event_of(polls[0].fd))
		return __real_poll(polls, count, timeout);
	if (!fake_feed__is_pending())
		return __real_poll(&polls[count - 1], 1, timeout);
	fake_feed__step(&events);
	polls[0].revents = POLLIN;
	return 1;
}

/* The command lasts as long as the feed, unless the recorder has stopped listening. */
pid_t __wrap_waitpid(pid_t pid, int *status, int options)
{
	vec__each(event, &events)
		if ((*event)->fd >= 0 && (*event)->enabled && fake_feed__is_pending())
			return 0;
	return __real_waitpid(pid, status, options);
}

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	const struct fake_event *event = event_of(fd);

	if (!event)
		return __real_read(fd, buffer, size);
	size = min_u64(size, (event->attr.read_format & PERF_FORMAT_LOST ? 3 : 2) * sizeof(u64));
	memcpy(buffer, (u64[]){ 0, event->id, event->lost }, size);
	return size;
}

int __wrap_close(int fd)
{
	struct fake_event *event = event_of(fd);

	if (event)
		event->fd = -1;
	return __real_close(fd);
}

int __wrap_uname(struct utsname *system)
{
	int status = __real_uname(system);

	snprintf(system->release, sizeof(system->release), "%s", getenv("FAKE_RELEASE") ?: "7.3.0");
	return status;
}

static const char *overlay(const char *path, char replaced[PATH_MAX])
{
	snprintf(replaced, PATH_MAX, "%s%s", getenv("SYSFS_PATH"), path);
	return starts_with(path, "/proc") && !access(replaced, F_OK) ? replaced : path;
}

int __wrap_stat(const char *path, struct stat *status)
{
	return __real_stat(overlay(path, (char[PATH_MAX]){ 0 }), status);
}

int __wrap_open(const char *path, int flags, ...)
{
	va_list args;
	int mode;

	va_start(args, flags);
	mode = va_arg(args, int);
	va_end(args);
	return __real_open(overlay(path, (char[PATH_MAX]){ 0 }), flags, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	return __real_fopen(overlay(path, (char[PATH_MAX]){ 0 }), mode);
}

DIR *__wrap_opendir(const char *path)
{
	return __real_opendir(overlay(path, (char[PATH_MAX]){ 0 }));
}
