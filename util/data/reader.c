// SPDX-License-Identifier: GPL-2.0
#include "util/data/reader.h"

#include <fcntl.h>

#include "util/data/event-names.h"
#include "util/data/features.h"
#include "util/data/file-header.h"
#include "util/data/input.h"
#include "util/data/opening.h"

struct reader {
	char *path;
	struct env env;
	struct event_list events;
	struct input input;
	struct file_contents contents;
	bool done;
};

static int read_all(struct reader *reader, bool force, struct error *err)
{
	struct opening opening = { .env = &reader->env, .events = &reader->events };
	struct input *input = &reader->input;
	struct bytes file;

	if (input__open(input, open(reader->path, O_RDONLY | O_CLOEXEC), force, err) ||
	    input__map(input, err) ||
	    file_header__identify(&reader->env, input->map, input->status.st_size, err))
		return -1;
	if (reader->env.swapped)
		return error__set(err, "the other byte order is not supported yet");
	file = (struct bytes){ .at = input->map, .left = input->status.st_size };
	reader->contents.data = (struct file_section){ 16, file.left - 16 };
	if (!reader->env.pipe_mode &&
	    file_header__read(&reader->env, &reader->events, file, &reader->contents, err))
		return -1;
	bytes__take(&file, reader->contents.data.offset);
	file = bytes__split(&file, reader->contents.data.size);
	while (!opening.over && file.left >= sizeof(struct record)) {
		const struct record *record = (const void *)file.at;

		if (!record__is_plausible(record) || record->size > file.left ||
		    !bytes__take(&file, record__extent(record)))
			break;
		if (opening__take(&opening, record, err))
			return -1;
	}
	if (features__apply(&reader->env, &reader->events, err))
		return -1;
	vec__each(event, &reader->events.all)
		(*event)->name = (*event)->name ?: attr__default_name(&(*event)->attr);
	return 0;
}

struct reader *reader__open(const char *path, bool force, struct error *err)
{
	struct reader *reader = must_calloc(1, sizeof(*reader));

	reader->path = must_strdup(path ?: "perf.data");
	if (!read_all(reader, force, err))
		return reader;
	error__wrap(err, "cannot read %s", reader->path);
	reader__close(reader);
	return NULL;
}

void reader__close(struct reader *reader)
{
	if (!reader)
		return;
	input__close(&reader->input);
	env__free(&reader->env);
	event_list__free(&reader->events);
	free(reader->contents.shortfall);
	free(reader->path);
	free(reader);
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

int reader__next_span(struct reader *reader, struct span *span, UNUSED struct error *err)
{
	struct file_section data = reader->contents.data;

	if (reader->done)
		return 0;
	*span = (struct span){ reader->input.map + data.offset, data.size, data.offset, true };
	reader->done = true;
	return 1;
}

bool reader__is_one_stream(UNUSED const struct reader *reader)
{
	return true;
}

const char *reader__shortfall(const struct reader *reader)
{
	return reader->contents.shortfall;
}

void reader__progress(const struct reader *reader, u64 *done, u64 *total)
{
	*total = reader->contents.data.size;
	*done = reader->done ? *total : 0;
}
