// SPDX-License-Identifier: GPL-2.0
#include "util/data/file-header.h"

#include <byteswap.h>
#include <ctype.h>

#include "util/data/attr.h"
#include "util/data/byte-order.h"

#define OLD_FORMAT "it is in the format of perf 3.2 and older (PERFFILE), which is not supported"

static const struct lookalike {
	const char *magic;
	const char *cause;
	const char *unpacker;
} lookalikes[] = {
	{ "PERFFILE", OLD_FORMAT, NULL },
	{ "ELIFFREP", OLD_FORMAT, NULL },
	{ "\x1f\x8b", "it is a gzip file", "zcat" },
	{ "\x28\xb5\x2f\xfd", "it is a zstd file", "zstdcat" },
	{ "\xfd\x37zXZ", "it is an xz file", "xzcat" },
	{ "BZh", "it is a bzip2 file", "bzcat" },
	{ "PK\3\4", "it is a zip archive, not a recording", NULL },
	{ "\177ELF", "it is an ELF binary, not a recording", NULL },
};

static bool is_text(const u8 *start, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (!isprint(start[i]) && !isspace(start[i]))
			return false;
	return true;
}

static int reject(const u8 *start, size_t size, struct error *err)
{
	size_t magic_size = min_u64(size, sizeof(u64));

	if (!size)
		return error__set(err, "it is empty");
	if (!memcmp(start, "PERFILE2", magic_size) || !memcmp(start, "2ELIFREP", magic_size))
		return error__set(err, "it is cut short within its header");
	for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++) {
		const struct lookalike *other = &lookalikes[i];

		if (size < strlen(other->magic) ||
		    memcmp(start, other->magic, strlen(other->magic)) != 0)
			continue;
		error__set(err, "%s", other->cause);
		if (other->unpacker)
			error__advise(err, "Unpack it, or pipe it through %s.", other->unpacker);
		return -1;
	}
	return error__set(err, is_text(start, size) ? "it is text, not a recording"
						    : "it is not a perf.data recording");
}

int file_header__identify(struct env *env, const u8 *start, size_t size, struct error *err)
{
	struct bytes bytes = { .at = start, .left = size };
	u64 magic = bytes__u64(&bytes);

	env->swapped = bytes.swapped = magic == bswap_64(FILE_MAGIC);
	env->pipe_mode = bytes__u64(&bytes) == sizeof(struct pipe_header);
	return bytes.failed || (magic != FILE_MAGIC && !env->swapped) ? reject(start, size, err)
								      : 0;
}

static struct bytes section_of(struct bytes file, struct file_section section)
{
	bytes__take(&file, section.offset);
	return bytes__split(&file, section.size);
}

static struct file_section take_section(struct bytes *bytes)
{
	u64 offset = bytes__u64(bytes);

	return (struct file_section){ offset, bytes__u64(bytes) };
}

/*
 * The bitmap is an array of longs, so a 32-bit big-endian machine has each word's halves the other
 * way round. Every recorder writes the host name, which tells.
 */
static void mend_32_bit_bitmap(struct file_header *header)
{
	if (file_header__has(header, FEATURE_HOSTNAME) ||
	    !file_header__has(header, 32 + FEATURE_HOSTNAME))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static int read_header(struct file_header *header, struct bytes file, struct error *err)
{
	const size_t size_without_features = offsetof(struct file_header, features);

	memcpy(header, file.at, min_u64(file.left, sizeof(*header)));
	if (file.swapped)
		swap_words((u8 *)header, (const u8 *)(header + 1));
	if (header->size < size_without_features || header->size > 4 * KIB)
		return error__set(err, "its header has the impossible size %lu", header->size);
	if (file.left < header->size)
		return error__set(err, "it is cut short within its header");
	if (header->size < sizeof(*header))
		memset(header->features, 0, sizeof(header->features));
	mend_32_bit_bitmap(header);
	return 0;
}

static int read_events(struct event_list *events, const struct file_header *header,
		       struct bytes file, struct error *err)
{
	struct bytes attrs = section_of(file, header->attrs);
	u64 all_ids_size = 0;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section))
		return error__set(err, "its attributes have the impossible size %lu",
				  header->attr_size);
	if (attrs.failed)
		return error__set(err, "it is cut short before the end of its list of events");
	while (attrs.left >= header->attr_size) {
		struct bytes attr =
			bytes__split(&attrs, header->attr_size - sizeof(struct file_section));
		struct bytes ids = section_of(file, take_section(&attrs));

		all_ids_size += ids.left;
		if (ids.failed || all_ids_size > file.left)
			return error__set(err, "the ids of its event %zu lie outside the file",
					  events->all.count + 1);
		if (event_list__add_stored(events, attr, ids, err))
			return -1;
	}
	return 0;
}

/* Returns how many sections are not in the file. */
static unsigned int find_features(struct env *env, struct bytes file)
{
	const struct file_header *header = &env->header;
	struct bytes table = file;
	unsigned int nr_missing = 0;

	bytes__take(&table, header->data.offset + header->data.size);
	for (unsigned int feature = 0; feature < MAX_FEATURES; feature++) {
		struct bytes section;

		if (!file_header__has(header, feature))
			continue;
		section = section_of(file, take_section(&table));
		if (table.failed || section.failed)
			nr_missing++;
		else if (feature < NR_FEATURES)
			env->features[feature] = section;
	}
	return nr_missing;
}

/*
 * A recorder writes the data's size last. A finished file may have no data too, but then the
 * offset of a feature comes next, and a record's header read as an offset is far beyond the file.
 */
static bool is_unfinished(const struct file_header *header, struct bytes file)
{
	u64 file_size = file.left, next_word;

	if (header->data.size)
		return false;
	bytes__take(&file, header->data.offset);
	next_word = bytes__u64(&file);
	return file.failed || next_word > file_size;
}

int file_header__read(struct env *env, struct event_list *events, struct bytes file,
		      struct file_contents *contents, struct error *err)
{
	const struct file_header *header = &env->header;
	u64 start, present;

	if (read_header(&env->header, file, err) || read_events(events, header, file, err))
		return -1;
	if (header->data.offset < header->size)
		return error__set(err, "its data has the impossible offset %lu",
				  header->data.offset);
	start = min_u64(header->data.offset, file.left);
	present = file.left - start;
	*contents = (struct file_contents){ .data = { start, present } };
	if (is_unfinished(header, file)) {
		contents->shortfall = must_strdup("the recorder did not finish it, so its event "
						  "names, build ids and topology are missing");
	} else if (header->data.size > present) {
		contents->shortfall = must_asprintf(
			"it is cut short: %lu of its %lu bytes of records are missing, "
			"with its event names, build ids and topology",
			header->data.size - present, header->data.size);
	} else {
		unsigned int nr_missing = find_features(env, file);

		contents->data.size = header->data.size;
		if (nr_missing)
			contents->shortfall = must_asprintf(
				"it is cut short: every record is there, but %u of the sections "
				"that describe the machine and the run are not",
				nr_missing);
	}
	return 0;
}
