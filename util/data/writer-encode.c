// SPDX-License-Identifier: GPL-2.0
#include "util/data/writer-encode.h"

/* perf works out the size of some sections from this, not from the lengths in them. */
#define STRING_ALIGNMENT 64

void put_u32(struct text *out, u32 value)
{
	text__append(out, &value, sizeof(value));
}

void put_u64(struct text *out, u64 value)
{
	text__append(out, &value, sizeof(value));
}

static void put_aligned(struct text *out, const char *string, size_t alignment)
{
	size_t length = strlen(string);

	text__append(out, string, length);
	text__repeat(out, '\0', align_up(length + 1, alignment) - length);
}

void put_string(struct text *out, const char *string)
{
	put_u32(out, align_up(strlen(string) + 1, STRING_ALIGNMENT));
	put_aligned(out, string, STRING_ALIGNMENT);
}

void put_padded(struct text *out, const char *string)
{
	put_aligned(out, string, sizeof(u64));
}

size_t record__begin(struct text *out, u32 type, u16 misc)
{
	text__append(out, &(struct record){ type, misc, 0 }, sizeof(struct record));
	return out->length - sizeof(struct record);
}

bool record__end(struct text *out, size_t start)
{
	size_t size = align_up(out->length - start, sizeof(u64));

	if (size > UINT16_MAX) {
		out->length = start;
		return false;
	}
	text__repeat(out, '\0', start + size - out->length);
	((struct record *)(out->data + start))->size = size;
	return true;
}

void put_build_id(struct text *out, const char *path, const struct build_id *id, u8 cpumode)
{
	size_t start = record__begin(out, PERF_RECORD_HEADER_BUILD_ID,
				     cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE);

	put_u32(out, -1); /* the host, not a guest */
	text__append(out, id->bytes, sizeof(id->bytes));
	text__append(out, (u8[4]){ id->size }, 4);
	put_padded(out, path);
	record__end(out, start);
}

static void put_attr(struct text *out, const struct event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = sizeof(attr);
	text__append(out, &attr, sizeof(attr));
}

static void put_ids(struct text *out, const struct event *event)
{
	text__append(out, event->ids.at, event->ids.count * sizeof(u64));
}

void encode_event_features(struct text features[NR_FEATURES], const struct event_list *events)
{
	struct text *descriptions = &features[FEATURE_EVENT_DESC];
	struct text *groups = &features[FEATURE_GROUP_DESC];
	u32 nr_groups = 0;

	put_u32(descriptions, events->all.count);
	put_u32(descriptions, sizeof(struct perf_event_attr));
	vec__each(event, &events->all) {
		put_attr(descriptions, *event);
		put_u32(descriptions, (*event)->ids.count);
		put_string(descriptions, (*event)->name);
		put_ids(descriptions, *event);
		nr_groups += (*event)->nr_members > 1;
	}
	if (nr_groups)
		put_u32(groups, nr_groups);
	vec__each(event, &events->all) {
		if ((*event)->nr_members <= 1)
			continue;
		put_string(groups, (*event)->group_name ?: "{anon_group}");
		put_u32(groups, (*event)->index);
		put_u32(groups, (*event)->nr_members);
	}
}

void encode_attr_section(struct text *out, struct file_header *header,
			 const struct event_list *events)
{
	u64 ids_offset = out->length;

	vec__each(event, &events->all)
		put_ids(out, *event);
	header->attr_size = sizeof(struct perf_event_attr) + sizeof(struct file_section);
	header->attrs = (struct file_section){ out->length, events->all.count * header->attr_size };
	vec__each(event, &events->all) {
		u64 ids_size = (*event)->ids.count * sizeof(u64);

		put_attr(out, *event);
		put_u64(out, ids_offset);
		put_u64(out, ids_size);
		ids_offset += ids_size;
	}
	header->data.offset = out->length;
}

void encode_event_names(struct text *out, const struct event_list *events)
{
	vec__each(event, &events->all) {
		size_t start;

		if (!(*event)->ids.count)
			continue;
		start = record__begin(out, PERF_RECORD_EVENT_UPDATE, 0);
		put_u64(out, PERF_EVENT_UPDATE__NAME);
		put_u64(out, (*event)->ids.at[0]);
		put_padded(out, (*event)->name);
		record__end(out, start);
	}
}

static void put_feature_record(struct text *out, u64 feature, const struct text *section)
{
	size_t start = record__begin(out, PERF_RECORD_HEADER_FEATURE, 0);

	put_u64(out, feature);
	text__append(out, section->data, section->length);
	if (!record__end(out, start))
		notice("header feature %lu is too large for a stream, and is left out", feature);
}

static void put_tracing_record(struct text *out, const struct text *tracing)
{
	size_t start = record__begin(out, PERF_RECORD_HEADER_TRACING_DATA, 0);
	size_t padded = align_up(tracing->length, sizeof(u64));

	put_u32(out, padded);
	record__end(out, start);
	text__append(out, tracing->data, tracing->length);
	text__repeat(out, '\0', padded - tracing->length);
}

int encode_stream_start(struct text *out, const struct event_list *events,
			const struct text features[NR_FEATURES], struct error *err)
{
	struct pipe_header header = { FILE_MAGIC, sizeof(header) };

	text__append(out, &header, sizeof(header));
	vec__each(event, &events->all) {
		size_t start = record__begin(out, PERF_RECORD_HEADER_ATTR, 0);

		put_attr(out, *event);
		put_ids(out, *event);
		if (!record__end(out, start))
			return error__set(err,
					  "a stream cannot describe %zu descriptors of one event",
					  (*event)->ids.count);
	}
	for (int feature = FEATURE_HOSTNAME; feature < NR_FEATURES; feature++)
		if (features[feature].length)
			put_feature_record(out, feature, &features[feature]);
	/* perf takes the number after the last feature for the end of the header. */
	put_feature_record(out, NR_FEATURES, &(struct text){ 0 });
	if (features[FEATURE_TRACING_DATA].length)
		put_tracing_record(out, &features[FEATURE_TRACING_DATA]);
	return 0;
}

void encode_feature_sections(struct text *out, struct file_header *header,
			     const struct text features[NR_FEATURES])
{
	u64 offset = header->data.offset + header->data.size;

	for (int feature = 0; feature < NR_FEATURES; feature++)
		offset += features[feature].length ? sizeof(struct file_section) : 0;
	header->features[0] = 0;
	for (int feature = 0; feature < NR_FEATURES; feature++) {
		if (!features[feature].length)
			continue;
		header->features[0] |= BIT(feature);
		put_u64(out, offset);
		put_u64(out, features[feature].length);
		offset += features[feature].length;
	}
	for (int feature = 0; feature < NR_FEATURES; feature++)
		text__append(out, features[feature].data, features[feature].length);
}
