// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing is held back in memory, and until the end the header says that the data's size is 0, as
 * perf's does. So a killed recorder leaves every round that it had drained, and a reader can tell.
 *
 * When space runs out, the features still have to follow the data. They take the place of the last
 * few records, in blocks that the file already owns.
 */
#include "util/data/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "util/base/file.h"
#include "util/base/words.h"
#include "util/data/writer-encode.h"

/* What one compressed record holds. It fits even if it does not shrink. */
#define PACKED_SLICE (60 * KIB)
/* perf's reader makes buffers of this size to unpack into. */
#define UNPACKED_BUFFER_SIZE (516 * KIB)
#define COMPRESSION_ZSTD 1

struct writer {
	char *path;
	char *temporary; /* the file's name until it is published */
	int fd;
	bool is_stream;
	bool ran_out; /* a write failed */
	u64 size;

	struct file_header header;
	struct text features[NR_FEATURES];
	VEC(u64) marks; /* offsets at which a record starts, ascending */
	VEC(struct file_section) traces;
	struct text buffer;

	ZSTD_CCtx *zstd;
	int zstd_level;
	u64 unpacked_size;
	u64 packed_size;
};

static int open_output(struct writer *writer)
{
	struct stat status;
	bool exists = !stat(writer->path, &status);

	writer->is_stream = true;
	if (path_is_stdout(writer->path))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (exists && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)))
		return open(writer->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	/* Publishing would replace the device, or the link to another standard stream. */
	if (exists && (!S_ISREG(status.st_mode) || starts_with(writer->path, "/dev/std"))) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	writer->is_stream = false;
	writer->temporary = must_asprintf("%s.XXXXXX", writer->path);
	return mkostemp(writer->temporary, O_CLOEXEC);
}

struct writer *writer__new(const char *path, int zstd_level, struct error *err)
{
	struct writer *writer = must_calloc(1, sizeof(*writer));

	writer->path = must_strdup(path);
	writer->fd = open_output(writer);
	if (writer->fd < 0) {
		error__system(err, "cannot create %s", path);
		writer__free(writer);
		return NULL;
	}
	writer->zstd_level = zstd_level;
	if (zstd_level) {
		writer->zstd = ZSTD_createCCtx();
		if (!writer->zstd)
			out_of_memory();
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, zstd_level);
	}
	return writer;
}

void writer__free(struct writer *writer)
{
	if (!writer)
		return;
	if (writer->fd >= 0 && writer->temporary)
		unlink(writer->temporary);
	if (writer->fd >= 0)
		close(writer->fd);
	for (int feature = 0; feature < NR_FEATURES; feature++)
		text__free(&writer->features[feature]);
	ZSTD_freeCCtx(writer->zstd);
	text__free(&writer->buffer);
	vec__free(&writer->marks);
	vec__free(&writer->traces);
	free(writer->temporary);
	free(writer->path);
	free(writer);
}

struct text *writer__feature(struct writer *writer, enum feature feature)
{
	return &writer->features[feature];
}

u64 writer__size(const struct writer *writer)
{
	return writer->size;
}

static int fail_to_write(struct writer *writer, struct error *err)
{
	writer->ran_out = true;
	return error__system(err, "cannot write %s",
			     path_is_stdout(writer->path) ? "the standard output" : writer->path);
}

static int write_bytes(struct writer *writer, const void *bytes, size_t size, struct error *err)
{
	if (file__write_all(writer->fd, bytes, size))
		return fail_to_write(writer, err);
	writer->size += size;
	return 0;
}

static int write_records(struct writer *writer, const void *records, size_t size, struct error *err)
{
	if (!writer->is_stream && writer->size - vec__last(&writer->marks) >= MIB)
		vec__push(&writer->marks, writer->size);
	return write_bytes(writer, records, size, err);
}

static void describe_compression(struct writer *writer)
{
	struct text *section = &writer->features[FEATURE_COMPRESSED];

	if (!writer->zstd)
		return;
	section->length = 0;
	put_u32(section, 0); /* the version */
	put_u32(section, COMPRESSION_ZSTD);
	put_u32(section, writer->zstd_level);
	put_u32(section, writer->packed_size ? writer->unpacked_size / writer->packed_size : 0);
	put_u32(section, UNPACKED_BUFFER_SIZE);
}

int writer__begin(struct writer *writer, const struct event_list *events,
		  const struct text *preamble, struct error *err)
{
	struct file_header *header = &writer->header;
	struct text *out = &writer->buffer;

	encode_event_features(writer->features, events);
	describe_compression(writer);
	if (writer->is_stream) {
		if (encode_stream_start(out, events, writer->features, err))
			return -1;
	} else {
		*header = (struct file_header){ .magic = FILE_MAGIC, .size = sizeof(*header) };
		header->features[0] = writer->zstd ? BIT(FEATURE_COMPRESSED) : 0;
		text__repeat(out, '\0', sizeof(*header));
		encode_attr_section(out, header, events);
		memcpy(out->data, header, sizeof(*header));
		vec__push(&writer->marks, header->data.offset);
	}
	encode_event_names(out, events);
	text__append(out, preamble->data, preamble->length);
	return write_bytes(writer, out->data, out->length, err);
}

int writer__publish(struct writer *writer, struct error *err)
{
	struct stat status;

	if (!writer->temporary)
		return 0;
	if (!stat(writer->path, &status) && status.st_size) {
		char *old = must_asprintf("%s.old", writer->path);
		int failed = rename(writer->path, old)
				     ? error__system(err, "cannot keep %s as %s", writer->path, old)
				     : 0;

		free(old);
		if (failed)
			return -1;
	}
	if (rename(writer->temporary, writer->path))
		return error__system(err, "cannot create %s", writer->path);
	free(writer->temporary);
	writer->temporary = NULL;
	return 0;
}

/* The records are one zstd stream, flushed after each slice. */
static int pack_slice(struct writer *writer, const void *slice, size_t size, struct error *err)
{
	struct text *out = &writer->buffer;
	size_t start = record__begin(out, RECORD_COMPRESSED2, 0), left;
	size_t room = ZSTD_compressBound(size);
	ZSTD_outBuffer packed = { text__room(out, sizeof(u64) + room) + sizeof(u64), room, 0 };

	left = ZSTD_compressStream2(writer->zstd, &packed, &(ZSTD_inBuffer){ slice, size, 0 },
				    ZSTD_e_flush);
	if (left)
		return error__set(err, "cannot compress: %s", ZSTD_getErrorName(left));
	put_u64(out, packed.pos);
	out->length += packed.pos;
	record__end(out, start);
	writer->unpacked_size += size;
	writer->packed_size += packed.pos;
	return 0;
}

/* Slices end where records do, so that a file that is cut after any of them is whole. */
static size_t slice_size(const u8 *records, size_t size)
{
	size_t slice = 0;

	while (slice < size &&
	       slice + ((const struct record *)(records + slice))->size <= PACKED_SLICE)
		slice += ((const struct record *)(records + slice))->size;
	return slice ?: ((const struct record *)records)->size;
}

int writer__append(struct writer *writer, const void *records, size_t size, struct error *err)
{
	const u8 *next = records, *end = next + size;

	if (!writer->zstd)
		return write_records(writer, records, size, err);
	writer->buffer.length = 0;
	while (next < end) {
		const u8 *slice_end = next + slice_size(next, end - next);

		for (size_t part; (part = min_u64(slice_end - next, PACKED_SLICE)); next += part)
			if (pack_slice(writer, next, part, err))
				return -1;
	}
	return write_records(writer, writer->buffer.data, writer->buffer.length, err);
}

int writer__append_trace(struct writer *writer, struct perf_record_auxtrace record,
			 const struct iovec parts[2], struct error *err)
{
	static const u8 padding[sizeof(u64)];
	size_t size = parts[0].iov_len + parts[1].iov_len;

	record.header = (struct perf_event_header){ PERF_RECORD_AUXTRACE, 0, sizeof(record) };
	record.size = align_up(size, sizeof(u64));
	if (!writer->is_stream)
		vec__push(&writer->traces, (struct file_section){ writer->size, sizeof(record) });
	if (write_records(writer, &record, sizeof(record), err) ||
	    write_bytes(writer, parts[0].iov_base, parts[0].iov_len, err) ||
	    write_bytes(writer, parts[1].iov_base, parts[1].iov_len, err))
		return -1;
	return write_bytes(writer, padding, record.size - size, err);
}

int writer__end_round(struct writer *writer, struct error *err)
{
	struct record record = { PERF_RECORD_FINISHED_ROUND, 0, sizeof(record) };

	return write_records(writer, &record, sizeof(record), err);
}

/* Leaves in the buffer what follows the data, if that ends at `data_end`. */
static void encode_ending(struct writer *writer, u64 data_end)
{
	struct text *index = &writer->features[FEATURE_AUXTRACE];

	while (writer->traces.count && vec__last(&writer->traces).offset >= data_end)
		writer->traces.count--;
	index->length = 0;
	if (writer->traces.count) {
		put_u64(index, writer->traces.count);
		text__append(index, writer->traces.at,
			     writer->traces.count * sizeof(struct file_section));
	}
	describe_compression(writer);
	writer->header.data.size = data_end - writer->header.data.offset;
	writer->buffer.length = 0;
	encode_feature_sections(&writer->buffer, &writer->header, writer->features);
}

static int write_ending(struct writer *writer, u64 data_end)
{
	encode_ending(writer, data_end);
	writer->size = data_end + writer->buffer.length;
	if (lseek(writer->fd, data_end, SEEK_SET) < 0 ||
	    file__write_all(writer->fd, writer->buffer.data, writer->buffer.length) ||
	    ftruncate(writer->fd, writer->size) || lseek(writer->fd, 0, SEEK_SET) < 0)
		return -1;
	return file__write_all(writer->fd, &writer->header, sizeof(writer->header));
}

/* The end of the last whole record at or before `limit`. A trace that crosses it is cut to fit. */
static u64 last_boundary(struct writer *writer, u64 limit)
{
	struct perf_record_auxtrace record;
	u64 at = writer->marks.at[0];

	vec__each(mark, &writer->marks)
		if (*mark <= limit)
			at = *mark;
	while (pread(writer->fd, &record, sizeof(record), at) == sizeof(record)) {
		u64 extent = record__extent((const struct record *)&record);

		if (at + extent <= limit) {
			at += extent;
			continue;
		}
		if (record.header.type != PERF_RECORD_AUXTRACE || at + sizeof(record) >= limit)
			break;
		record.size = (limit - at - sizeof(record)) & -sizeof(u64);
		if (pwrite(writer->fd, &record, sizeof(record), at) == sizeof(record))
			at += sizeof(record) + record.size;
		break;
	}
	return at;
}

/* If not even the features fit, the file stays as a killed recorder would leave it. */
static void salvage(struct writer *writer, u64 data_end)
{
	struct stat status;
	u64 limit;

	if (fstat(writer->fd, &status))
		return;
	encode_ending(writer, status.st_size);
	if ((u64)status.st_size < writer->header.data.offset + 2 * writer->buffer.length)
		return;
	limit = min_u64(status.st_size - writer->buffer.length, data_end);
	write_ending(writer, last_boundary(writer, limit));
}

int writer__finish(struct writer *writer, struct error *err)
{
	u64 data_end = writer->size;

	if (writer->is_stream)
		return 0;
	if (writer->ran_out) {
		salvage(writer, UINT64_MAX);
		return 0;
	}
	if (!write_ending(writer, data_end))
		return 0;
	fail_to_write(writer, err);
	salvage(writer, data_end);
	return -1;
}
