// SPDX-License-Identifier: GPL-2.0
/* The layout is the start of trace-cmd.dat(5), version 6. It states its own byte order. */
#include "util/data/tracing-data.h"

#include <event-parse.h>
#include <stdio.h>

#include "util/base/last-words.h"

/* libtraceevent recurses once for each operator. */
#define MAX_FORMAT_SIZE (16 * KIB)
#define MAGIC "\x17\x08\x44tracing"

struct format {
	const char *system;
	struct bytes text;
};

struct tracing_data {
	bool big_endian;
	u8 long_size;
	u32 page_size;
	struct bytes header_page;
	VEC(struct format) formats;
	struct bytes printk_formats;
};

static const char *take_cstring(struct bytes *data)
{
	size_t length = data->left ? strnlen((const char *)data->at, data->left) : 0;

	return (const char *)bytes__take(data, length + 1) ?: "";
}

static struct bytes take_file(struct bytes *data)
{
	return bytes__split(data, bytes__u64(data));
}

static void take_formats(struct tracing_data *tracing, struct bytes *data, const char *system)
{
	for (u32 left = bytes__count(data, sizeof(u64)); left; left--) {
		struct format format = { system, take_file(data) };

		if (format.text.left)
			vec__push(&tracing->formats, format);
	}
}

/* Keeps the formats that come before any damage. */
static struct tracing_data split(const struct env *env)
{
	struct bytes data = { .at = env->tracing_data, .left = env->tracing_data_size };
	struct tracing_data tracing = { 0 };
	const u8 *sizes;

	if (!starts_with(take_cstring(&data), MAGIC) || !(sizes = bytes__take(&data, 2)))
		return tracing;
	tracing.big_endian = sizes[0];
	tracing.long_size = sizes[1] == sizeof(u32) ? sizeof(u32) : sizeof(u64);
	data.swapped = tracing.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	tracing.page_size = bytes__u32(&data);
	take_cstring(&data); /* "header_page" */
	tracing.header_page = take_file(&data);
	take_cstring(&data); /* "header_event" */
	take_file(&data);
	take_formats(&tracing, &data, "ftrace");
	for (u32 left = bytes__count(&data, sizeof(u32)); left; left--)
		take_formats(&tracing, &data, take_cstring(&data));
	bytes__string(&data); /* kallsyms, which perf leaves empty */
	tracing.printk_formats = bytes__split(&data, bytes__u32(&data));
	return tracing;
}

static char *copy_text(struct bytes text, size_t most)
{
	return text.left ? must_strndup((const char *)text.at, min_u64(text.left, most))
			 : must_strdup("");
}

static void load(struct tep_handle *tep, const struct tracing_data *tracing)
{
	char *header_page = copy_text(tracing->header_page, SIZE_MAX);
	char *printk_formats = copy_text(tracing->printk_formats, SIZE_MAX);

	tep_set_flag(tep, TEP_NSEC_OUTPUT);
	tep_set_file_bigendian(tep, tracing->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_page_size(tep, tracing->page_size);
	tep_set_long_size(tep, tracing->long_size);
	/* A 32-bit recorder may have run on a 64-bit kernel, whose page header tells. */
	if (!tep_parse_header_page(tep, header_page, strlen(header_page), tracing->long_size) &&
	    tep_get_header_page_size(tep) == sizeof(u64))
		tep_set_long_size(tep, sizeof(u64));
	vec__each(format, &tracing->formats)
		tep_parse_event(tep, (const char *)format->text.at,
				min_u64(format->text.left, MAX_FORMAT_SIZE), format->system);
	tep_parse_printk_formats(tep, printk_formats);
	free(printk_formats);
	free(header_page);
}

struct tep_handle *tracing_data__parse(const struct env *env)
{
	struct tracing_data tracing = split(env);
	struct tep_handle *tep;

	if (!tracing.formats.count)
		return NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tep = tep_alloc();
	if (!tep)
		out_of_memory();
	explain_crashes(BAD_TRACEPOINT_FORMAT);
	load(tep, &tracing);
	explain_crashes(NULL);
	vec__free(&tracing.formats);
	return tep;
}

void tracing_data__read_names(struct env *env)
{
	struct tracing_data tracing = split(env);

	env->tracepoints = TABLE_OF(struct tracepoint, 1);
	vec__each(format, &tracing.formats) {
		char name[256], digits[21], full[2 * sizeof(name)];
		char *start = copy_text(format->text, sizeof(full));
		u64 id;

		if (sscanf(start, "name: %255s ID: %20s", name, digits) == 2 &&
		    parse_u64(digits, &id)) {
			struct tracepoint *tracepoint = table__get(&env->tracepoints, &id);

			snprintf(full, sizeof(full), "%.255s:%s", format->system, name);
			tracepoint->name = env__keep(env, full, strlen(full));
		}
		free(start);
	}
	vec__free(&tracing.formats);
}
