// SPDX-License-Identifier: GPL-2.0
/*
 * A recording is one or more parts: the file or pipe that has the header, then a --threads
 * directory's data.N files, which hold only records. Each is one mapped span if it can be used as
 * it lies, and else goes through a stream.
 */
#include "util/data/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/data/event-names.h"
#include "util/data/features.h"
#include "util/data/file-header.h"
#include "util/data/resync.h"
#include "util/data/stream.h"
#include "util/data/unpacker.h"

#define DEFAULT_PATH "perf.data"

struct part {
	char *path;
	struct input input;
	struct input copy;	  /* what came out of the stream, if that is needed whole */
	struct file_section data; /* in a pipe, the size is as good as endless */
};

struct reader {
	char *path;
	bool force;
	struct env env;
	struct event_list events;
	struct opening opening;
	struct text shortfall;

	VEC(struct part) parts;
	size_t current;
	struct stream *stream; /* of the current part, or NULL */
	u64 position;	       /* of the next span */
	u64 done;	       /* the stored size of the parts before the current one */
	u64 total;
};

static void add_shortfall(struct reader *reader, const char *what)
{
	text__printf(&reader->shortfall, "%s%s", reader->shortfall.length ? "; " : "", what);
	text__cstring(&reader->shortfall);
}

static struct part *add_part(struct reader *reader, char *path)
{
	vec__push(&reader->parts, (struct part){ .path = path, .input.fd = -1, .copy.fd = -1 });
	return &vec__last(&reader->parts);
}

static int names_data_file(const struct dirent *entry)
{
	u64 number;

	return starts_with(entry->d_name, "data.") &&
	       parse_u64(entry->d_name + strlen("data."), &number);
}

static int add_data_files(struct reader *reader, struct error *err)
{
	struct dirent **entries;
	int count = scandir(reader->path, &entries, names_data_file, versionsort);

	if (count < 0)
		return error__system(err, "cannot list it");
	for (int i = 0; i < count; i++) {
		char *path = must_asprintf("%s/%s", reader->path, entries[i]->d_name);
		struct stat status;

		add_part(reader, path);
		reader->total += stat(path, &status) ? 0 : status.st_size;
		free(entries[i]);
	}
	free(entries);
	return 0;
}

static int open_directory(struct reader *reader, struct error *err)
{
	struct part *first = reader->parts.at;

	input__close(&first->input);
	free(first->path);
	first->path = must_asprintf("%s/data", reader->path);
	if (!input__open(&first->input, file__open_regular(first->path), reader->force, err))
		return add_data_files(reader, err);
	if (err->code == ENOENT || err->code == EISDIR)
		error__set(err, "it is a directory with no file 'data', so not a recording");
	return -1;
}

static int open_first_part(struct reader *reader, struct error *err)
{
	struct input *input = &add_part(reader, must_strdup(reader->path))->input;
	bool is_stdin = !strcmp(reader->path, "-");
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			  : open(reader->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	/* Whoever redirected our input has chosen it. */
	if (input__open(input, fd, reader->force || is_stdin, err)) {
		if (err->code == ENOENT && !strcmp(reader->path, DEFAULT_PATH))
			error__advise(err,
				      "Make one with 'memperf mem record', or name one with -i.");
		return -1;
	}
	if (isatty(fd))
		return error__set(err, "it is a terminal");
	return S_ISDIR(input->status.st_mode) ? open_directory(reader, err) : 0;
}

/* File mode has its features at the end, so in a pipe it must be stored before it can be read. */
static int identify(struct reader *reader, struct input *input, struct error *err)
{
	u8 start[sizeof(struct pipe_header)];
	ssize_t size;

	if (input__is_file(input))
		return input__map(input, err)
			       ?: file_header__identify(&reader->env, input->map,
							input->status.st_size, err);
	size = input__read(input, start, sizeof(start), err);
	if (size < 0 || file_header__identify(&reader->env, start, size, err))
		return -1;
	if (reader->env.pipe_mode)
		return 0;
	return input__spool(input, start, size, err) ?: input__map(input, err);
}

static int read_header(struct reader *reader, struct error *err)
{
	struct part *first = reader->parts.at;
	struct input *input = &first->input;
	struct env *env = &reader->env;
	struct file_contents contents;
	struct bytes file;

	if (identify(reader, input, err))
		return -1;
	env->modified = input->status.st_mtime;
	file = (struct bytes){ input->map, input->map ? (u64)input->status.st_size : UINT64_MAX,
			       env->swapped, false };
	if (env->pipe_mode) {
		first->data.offset = sizeof(struct pipe_header);
		first->data.size = file.left - first->data.offset;
		return 0;
	}
	if (file_header__read(env, &reader->events, file, &contents, err))
		return -1;
	first->data = contents.data;
	if (contents.shortfall)
		add_shortfall(reader, contents.shortfall);
	free(contents.shortfall);
	if (env->features[FEATURE_DIR_FORMAT].left == sizeof(u64) &&
	    !strcmp(first->path, reader->path))
		add_shortfall(reader,
			      "it is one file of a --threads directory; name the directory");
	return 0;
}

/* Stops at the first compressed record, which is a stream's business. */
static int walk_opening(struct opening *opening, const u8 *data, size_t size, struct error *err)
{
	for (size_t at = 0; !opening->over && at < size;) {
		const struct record *record = (const void *)(data + at);
		u64 extent = record__measure(data + at, size - at, false);

		if (extent && size - at >= sizeof(*record) && record__is_compressed(record)) {
			opening->compressed = true;
			break;
		}
		if (!extent || extent > size - at)
			extent = records__resync(data + at, size - at, false);
		else if (opening__take(opening, record, err))
			return -1;
		at += extent;
		opening->position += extent;
	}
	return 0;
}

static bool needs_stream(const struct reader *reader, const struct part *part)
{
	return !part->input.map || reader->env.swapped || reader->opening.compressed ||
	       reader->env.features[FEATURE_COMPRESSED].left ||
	       file_header__has(&reader->env.header, FEATURE_COMPRESSED);
}

static int start_stream(struct reader *reader, struct part *part, struct error *err)
{
	if (!needs_stream(reader, part))
		return 0;
	if (part->input.map && lseek(part->input.fd, part->data.offset, SEEK_SET) < 0)
		return error__system(err, "cannot seek in it");
	reader->stream = stream__open(&part->input, part->data.size, reader->position,
				      &reader->opening, err);
	return reader->stream ? 0 : -1;
}

static int read_opening(struct reader *reader, struct error *err)
{
	struct part *first = reader->parts.at;
	const u8 *map = first->input.map;

	reader->position = first->data.offset;
	reader->total += map ? first->data.size : 0;
	reader->opening = (struct opening){ .env = &reader->env,
					    .events = &reader->events,
					    .position = reader->position };
	if (map && !reader->env.swapped &&
	    walk_opening(&reader->opening, map + first->data.offset, first->data.size, err))
		return -1;
	if (start_stream(reader, first, err))
		return -1;
	reader->opening.over = true;
	return reader->events.all.count ? 0 : error__set(err, "it describes no events");
}

static void name_events(struct reader *reader)
{
	vec__each(event, &reader->events.all)
		if (!(*event)->name)
			(*event)->name = attr__default_name(&(*event)->attr, &reader->env);
}

static const char *default_path(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : DEFAULT_PATH;
}

static int blame(const char *path, struct error *err)
{
	return error__wrap(err, "cannot read %s", strcmp(path, "-") ? path : "standard input");
}

struct reader *reader__open(const char *path, bool force, struct error *err)
{
	struct reader *reader = must_calloc(1, sizeof(*reader));

	reader->path = must_strdup(path && *path ? path : default_path());
	reader->force = force;
	if (open_first_part(reader, err) || read_header(reader, err) || read_opening(reader, err) ||
	    features__apply(&reader->env, &reader->events, err)) {
		blame(reader->path, err);
		reader__close(reader);
		return NULL;
	}
	name_events(reader);
	return reader;
}

void reader__close(struct reader *reader)
{
	if (!reader)
		return;
	stream__close(reader->stream);
	vec__each(part, &reader->parts) {
		input__close(&part->input);
		input__close(&part->copy);
		free(part->path);
	}
	vec__free(&reader->parts);
	env__free(&reader->env);
	event_list__free(&reader->events);
	text__free(&reader->shortfall);
	free(reader->path);
	free(reader);
}

static int open_data_file(struct reader *reader, struct part *part, struct error *err)
{
	if (input__open(&part->input, file__open_regular(part->path), reader->force, err) ||
	    input__map(&part->input, err))
		return -1;
	part->data.size = part->input.status.st_size;
	return start_stream(reader, part, err);
}

static void finish_part(struct reader *reader, struct part *part)
{
	u64 lost = reader->stream ? stream__lost(reader->stream) : 0;

	if (lost) {
		char *what = must_asprintf(
			"%lu bytes of compressed records are cut off or damaged%s%s", lost,
			reader->current ? " in " : "", reader->current ? part->path : "");

		add_shortfall(reader, what);
		free(what);
	}
	reader->done += reader->stream ? stream__progress(reader->stream) : part->data.size;
	stream__close(reader->stream);
	reader->stream = NULL;
	/* A directory may have more files than we may keep open. */
	input__keep_only_map(&part->input);
	input__keep_only_map(&part->copy);
	reader->current++;
}

/* A directory's files overlap in time. Heap objects lie at the end, and every sample needs them. */
static bool is_needed_whole(const struct reader *reader)
{
	return reader->parts.count > 1 || env__property(&reader->env, "heap");
}

/* It may not fit in memory. */
static int store_stream(struct stream *stream, struct input *copy, struct error *err)
{
	struct span span;
	int status;

	if (input__create_temporary(copy, err))
		return -1;
	while ((status = stream__next(stream, &span, err)) > 0) {
		status = input__append(copy, span.data, span.size, err);
		free((void *)span.data);
		if (status)
			return -1;
	}
	return status ?: input__map(copy, err);
}

static int next_span_of(struct reader *reader, struct part *part, struct span *span,
			struct error *err)
{
	int status;

	if (part->input.fd < 0 && open_data_file(reader, part, err))
		return -1;
	if (reader->stream && !is_needed_whole(reader)) {
		status = stream__next(reader->stream, span, err);
		if (!status)
			finish_part(reader, part);
		return status;
	}
	*span = (struct span){ part->input.map + part->data.offset, part->data.size,
			       reader->position, true };
	if (reader->stream) {
		if (store_stream(reader->stream, &part->copy, err))
			return -1;
		span->data = part->copy.map;
		span->size = part->copy.status.st_size;
	}
	reader->position += span->size;
	finish_part(reader, part);
	return span->size > 0;
}

int reader__next_span(struct reader *reader, struct span *span, struct error *err)
{
	while (reader->current < reader->parts.count) {
		struct part *part = &reader->parts.at[reader->current];
		int status = next_span_of(reader, part, span, err);

		if (status)
			return status < 0 ? blame(part->path, err) : 1;
	}
	if (reader->events.is_incomplete)
		add_shortfall(reader,
			      "an event is described only after samples began, and is left out");
	return 0;
}

const char *reader__path(const struct reader *reader)
{
	return reader->path;
}

struct event_list *reader__events(struct reader *reader)
{
	return &reader->events;
}

struct env *reader__env(struct reader *reader)
{
	return &reader->env;
}

const char *reader__shortfall(const struct reader *reader)
{
	return reader->shortfall.data;
}

enum exit_status reader__conclude(const struct reader *reader)
{
	if (!reader->shortfall.length)
		return EXIT_WHOLE;
	notice("%s: %s", reader->path, reader__shortfall(reader));
	return EXIT_PARTIAL;
}

void reader__progress(const struct reader *reader, u64 *done, u64 *total)
{
	*done = reader->done + (reader->stream ? stream__progress(reader->stream) : 0);
	*total = reader->total;
}
