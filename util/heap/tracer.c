// SPDX-License-Identifier: GPL-2.0
#include "util/heap/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/data/extension.h"
#include "util/heap/log.h"
#include "util/heap/replay.h"

#define LIBRARY_NAME "libmemperf-heap.so"
/* Ticks and perf's clock drift apart by far less than a microsecond in this many rounds. */
#define ROUNDS_PER_COMPARISON 8

struct heap_tracer {
	char *path;
	char *log_path;
	int log_fd;
	struct tick_clock clock;
	u64 nr_rounds;
};

/* In the build folder it lies beside the program, and once installed in lib/memperf. */
static char *find_library(struct error *err)
{
	static const char *const places[] = { ".", "../lib/memperf" };
	char *program = realpath("/proc/self/exe", NULL), *library = NULL;
	const char *folder = dirname(program);

	for (size_t i = 0; !library && i < ARRAY_SIZE(places); i++) {
		char *path = must_asprintf("%s/%s/" LIBRARY_NAME, folder, places[i]);

		library = realpath(path, NULL);
		free(path);
	}
	if (!library) {
		error__set(err, LIBRARY_NAME " is neither in %s nor in %s/%s", folder, folder,
			   places[1]);
	} else if (strpbrk(library, " :")) {
		error__set(err, "LD_PRELOAD cannot name '%s', which has a space or a colon",
			   library);
		free(library);
		library = NULL;
	}
	free(program);
	return library;
}

static void prepend_to_variable(const char *name, const char *first)
{
	const char *rest = getenv(name);
	char *value = must_asprintf("%s%s%s", first, rest ? ":" : "", rest ?: "");

	setenv(name, value, true);
	free(value);
}

static int make_log(struct heap_tracer *tracer, struct error *err)
{
	struct log_header header = { .end = getpagesize() };
	char *folder = get_current_dir_name();

	tracer->log_path = must_asprintf(
		"%s/%s.heap-XXXXXX", *tracer->path == '/' || !folder ? "" : folder, tracer->path);
	free(folder);
	tracer->log_fd = mkostemp(tracer->log_path, O_CLOEXEC);
	if (tracer->log_fd < 0 || flock(tracer->log_fd, LOCK_EX) ||
	    file__write_all(tracer->log_fd, &header, sizeof(header)))
		return error__system(err, "cannot make a log of allocations beside %s",
				     tracer->path);
	return 0;
}

static int prepare(struct heap_tracer *tracer, const int *clock_id, struct error *err)
{
	struct stat status;
	char *library;

	if (!strcmp(tracer->path, "-") ||
	    (!stat(tracer->path, &status) && !S_ISREG(status.st_mode)))
		return error__usage(
			err, "the recording is read again at the end, so -o must name a file");
	if (make_log(tracer, err) || tick_clock__open(&tracer->clock, clock_id, err))
		return -1;
	library = find_library(err);
	if (!library)
		return -1;
	prepend_to_variable("LD_PRELOAD", library);
	/* A sanitized program would refuse to start. */
	prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
	setenv(HEAP_LOG_VARIABLE, tracer->log_path, true);
	free(library);
	tick_clock__compare(&tracer->clock);
	return 0;
}

struct heap_tracer *heap_tracer__new(const char *path, const int *clock_id, struct error *err)
{
	struct heap_tracer *tracer = must_calloc(1, sizeof(*tracer));

	tracer->path = must_strdup(path);
	tracer->log_fd = -1;
	if (!prepare(tracer, clock_id, err))
		return tracer;
	error__wrap(err, "--heap");
	heap_tracer__free(tracer);
	return NULL;
}

void heap_tracer__free(struct heap_tracer *tracer)
{
	if (!tracer)
		return;
	if (tracer->log_fd >= 0) {
		unlink(tracer->log_path);
		close(tracer->log_fd);
	}
	tick_clock__free(&tracer->clock);
	free(tracer->log_path);
	free(tracer->path);
	free(tracer);
}

void heap_tracer__announce(struct text *out)
{
	static const char property[] = "heap=tracked";

	extension__write(out, EXTENSION_PROPERTIES, property, sizeof(property));
}

void heap_tracer__tick(struct heap_tracer *tracer)
{
	if (++tracer->nr_rounds % ROUNDS_PER_COMPARISON == 0)
		tick_clock__compare(&tracer->clock);
}

int heap_tracer__finish(struct heap_tracer *tracer, struct text *out, struct error *err)
{
	const struct log_header *header;
	size_t size;
	int status;

	tick_clock__compare(&tracer->clock);
	size = lseek(tracer->log_fd, 0, SEEK_END);
	header = mmap(NULL, size, PROT_READ, MAP_SHARED, tracer->log_fd, 0);
	if (header == MAP_FAILED)
		return error__system(err, "--heap: cannot read the log of allocations");
	if (header->nr_stops)
		notice("--heap: process %u stopped logging its allocations, so its later samples have no heap objects: %s",
		       header->stops->pid, strerror(header->stops->error));
	unlink(tracer->log_path);
	status = heap__replay(tracer->path, (const u8 *)header, size, &tracer->clock, out, err);
	munmap((void *)header, size);
	return status ? error__wrap(err, "--heap") : 0;
}
