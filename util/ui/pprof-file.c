// SPDX-License-Identifier: GPL-2.0
/*
 * Messages that follow each other in a protobuf stream are read as one, with their lists joined.
 * So each item is packed as a profile of its own, and no tree of the whole is ever built.
 */
#include "util/ui/pprof-file.h"

#define ZLIB_CONST
#include <zlib.h>

#include "util/base/names.h"
#include "util/base/utf8.h"
#include "util/ui/export.h"
#include "util/ui/pprof.pb-c.h"

#define FLUSH_SIZE (256 * KIB)
#define GZIP_WINDOW (MAX_WBITS + 16)
#define GZIP_MEMORY 8

/* In each table an entry's id is its index plus one. */
struct binary {
	u32 path;
	u32 build_id;
	u64 limit;
};

struct function {
	u32 name;
	u32 raw_name;
	u64 file;
};

struct location {
	u32 binary;
	u32 function;
	u64 address;
	u64 line;
};

struct stack {
	u32 location;
	u32 below;
};

struct pprof_file {
	struct pprof_schema schema;
	struct names names;
	struct table strings; /* of interned pointers */
	struct table binaries;
	struct table functions;
	struct table locations;
	struct table stacks;
	struct table samples; /* the key is 32-bit ids: the stack, then the labels; values follow */
	struct text scratch;
};

struct packer {
	z_stream zip;
	struct text packed;
	struct text zipped;
	int fd;
	int status;
	struct error *err;
};

struct pprof_file *pprof_file__new(const struct pprof_schema *schema)
{
	struct pprof_file *file = must_malloc(sizeof(*file));
	u32 key_words = schema->nr_labels / 2 + 1;

	*file = (struct pprof_file){
		.schema = *schema,
		.strings = TABLE_OF(const char *, 1),
		.binaries = TABLE_OF(struct binary, 1),
		.functions = TABLE_OF(struct function, 2),
		.locations = TABLE_OF(struct location, 2),
		.stacks = TABLE_OF(struct stack, 1),
		.samples = { .key_words = key_words,
			     .entry_words = key_words + schema->nr_quantities },
	};
	return file;
}

void pprof_file__free(struct pprof_file *file)
{
	if (!file)
		return;
	names__free(&file->names);
	table__free(&file->strings);
	table__free(&file->binaries);
	table__free(&file->functions);
	table__free(&file->locations);
	table__free(&file->stacks);
	table__free(&file->samples);
	text__free(&file->scratch);
	free(file);
}

static u32 id_in(struct table *table, const void *key)
{
	return table__index_of(table, table__get(table, key)) + 1;
}

u32 pprof_file__string(struct pprof_file *file, const char *string)
{
	if (!*string)
		return 0;
	file->scratch.length = 0;
	text__utf8(&file->scratch, string, strlen(string));
	string = names__intern(&file->names, text__cstring(&file->scratch), SIZE_MAX);
	return id_in(&file->strings, &string);
}

/* Each binary counts as mapped at 0, so that its dso addresses are addresses. */
static u32 add_binary(struct pprof_file *file, const struct dso *dso, u64 address)
{
	struct binary key = { .path = pprof_file__string(file, dso->path) }, *binary;

	key.build_id = pprof_file__string(file, build_id__text(&dso->build_id).hex);
	binary = table__get(&file->binaries, &key);
	binary->limit = max_u64(binary->limit, address + 1);
	return table__index_of(&file->binaries, binary) + 1;
}

u32 pprof_file__location(struct pprof_file *file, struct dso *dso, const struct symbol *symbol,
			 u64 address)
{
	struct location key = { .address = address }, *location;
	struct source_line source = { 0 };

	if (dso)
		key.binary = add_binary(file, dso, address);
	if (symbol) {
		struct function function = { .name = pprof_file__string(
						     file, symbol__name(dso, symbol)) };

		function.raw_name = pprof_file__string(file, symbol->raw_name);
		if (dso__find_source_line(dso, address, &source))
			function.file = pprof_file__string(file, source.file);
		key.function = id_in(&file->functions, &function);
	}
	location = table__get(&file->locations, &key);
	location->line = source.line;
	return table__index_of(&file->locations, location) + 1;
}

u32 pprof_file__stack(struct pprof_file *file, u32 location, u32 below)
{
	return id_in(&file->stacks, &(struct stack){ location, below });
}

void pprof_file__add(struct pprof_file *file, u32 stack, const u32 *labels, const u64 *values)
{
	_Alignas(u64) u32 key[PPROF_MAX_LABELS + 2] = { stack };
	u64 *sums;

	memcpy(key + 1, labels, file->schema.nr_labels * sizeof(*labels));
	sums = (u64 *)table__get(&file->samples, key) + file->samples.key_words;
	for (size_t i = 0; i < file->schema.nr_quantities; i++)
		sums[i] = min_u64(sums[i] + min_u64(values[i], INT64_MAX), INT64_MAX);
}

static void packer__flush(struct packer *packer, int mode)
{
	packer->zip.next_in = (const u8 *)packer->packed.data;
	packer->zip.avail_in = packer->packed.length;
	do {
		packer->zip.next_out = (u8 *)text__room(&packer->zipped, FLUSH_SIZE);
		packer->zip.avail_out = FLUSH_SIZE;
		deflate(&packer->zip, mode);
		packer->zipped.length += FLUSH_SIZE - packer->zip.avail_out;
	} while (!packer->zip.avail_out);
	packer->status = packer->status ?: text__flush(&packer->zipped, packer->fd, packer->err);
	packer->packed.length = packer->zipped.length = 0;
}

static void packer__add(struct packer *packer, const Pprof__Profile *piece)
{
	u8 *room = (u8 *)text__room(&packer->packed, pprof__profile__get_packed_size(piece));

	packer->packed.length += pprof__profile__pack(piece, room);
	if (packer->packed.length >= FLUSH_SIZE)
		packer__flush(packer, Z_NO_FLUSH);
}

/* Adds one element to a list of the profile. */
#define PACK(packer, list, element)                          \
	do {                                                 \
		Pprof__Profile piece = PPROF__PROFILE__INIT; \
		typeof(*piece.list) only = (element);        \
                                                             \
		piece.list = &only;                          \
		piece.n_##list = 1;                          \
		packer__add(packer, &piece);                 \
	} while (0)

static void pack_schema(struct pprof_file *file, struct packer *packer)
{
	Pprof__Profile profile = PPROF__PROFILE__INIT;

	for (size_t i = 0; i < file->schema.nr_quantities; i++) {
		Pprof__Quantity quantity = PPROF__QUANTITY__INIT;

		quantity.name_at = pprof_file__string(file, file->schema.quantities[i].name);
		quantity.unit_at = pprof_file__string(file, file->schema.quantities[i].unit);
		PACK(packer, quantities, &quantity);
	}
	PACK(packer, comments_at,
	     pprof_file__string(file, "memperf schema version " EXPORT_VERSION));
	profile.default_quantity_at = pprof_file__string(file, file->schema.default_quantity);
	packer__add(packer, &profile);
}

static void pack_samples(struct pprof_file *file, struct packer *packer)
{
	Pprof__Label labels[PPROF_MAX_LABELS], *present[PPROF_MAX_LABELS];
	VEC(u64) locations = { 0 };

	for (size_t i = 0; i < file->schema.nr_labels; i++) {
		pprof__label__init(&labels[i]);
		labels[i].key_at = pprof_file__string(file, file->schema.labels[i]);
	}
	for (u32 index = 0; index < file->samples.count && !packer->status; index++) {
		const u32 *key = table__at(&file->samples, index);
		Pprof__Sample sample = PPROF__SAMPLE__INIT;

		locations.count = 0;
		for (u32 id = key[0]; id;) {
			const struct stack *stack = table__at(&file->stacks, id - 1);

			vec__push(&locations, stack->location);
			id = stack->below;
		}
		for (size_t i = 0; i < file->schema.nr_labels; i++) {
			labels[i].text_at = key[1 + i];
			if (key[1 + i])
				present[sample.n_labels++] = &labels[i];
		}
		sample.labels = present;
		sample.locations = locations.at;
		sample.n_locations = locations.count;
		sample.values = (s64 *)key + file->samples.key_words;
		sample.n_values = file->schema.nr_quantities;
		PACK(packer, samples, &sample);
	}
	vec__free(&locations);
}

/* The flags keep pprof from looking for the binaries and naming their code anew. */
static void pack_binaries(const struct pprof_file *file, struct packer *packer)
{
	for (u32 i = 0; i < file->binaries.count; i++) {
		const struct binary *known = table__at(&file->binaries, i);
		Pprof__Binary binary = PPROF__BINARY__INIT;

		binary.id = i + 1;
		binary.limit = known->limit;
		binary.path_at = known->path;
		binary.build_id_at = known->build_id;
		binary.has_functions = binary.has_files = binary.has_lines = true;
		PACK(packer, binaries, &binary);
	}
}

static void pack_locations(const struct pprof_file *file, struct packer *packer)
{
	for (u32 i = 0; i < file->locations.count; i++) {
		const struct location *known = table__at(&file->locations, i);
		Pprof__Location location = PPROF__LOCATION__INIT;
		Pprof__Line line = PPROF__LINE__INIT, *lines = &line;

		line.function = known->function;
		line.number = known->line;
		location.id = i + 1;
		location.binary = known->binary;
		location.address = known->address;
		location.lines = &lines;
		location.n_lines = known->function != 0;
		PACK(packer, locations, &location);
	}
}

static void pack_functions(const struct pprof_file *file, struct packer *packer)
{
	for (u32 i = 0; i < file->functions.count; i++) {
		const struct function *known = table__at(&file->functions, i);
		Pprof__Function function = PPROF__FUNCTION__INIT;

		function.id = i + 1;
		function.name_at = known->name;
		function.raw_name_at = known->raw_name;
		function.file_at = known->file;
		PACK(packer, functions, &function);
	}
}

int pprof_file__write(struct pprof_file *file, int fd, struct error *err)
{
	struct packer packer = { .fd = fd, .err = err };
	char empty[] = "";

	if (deflateInit2(&packer.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	pack_schema(file, &packer);
	pack_samples(file, &packer);
	pack_binaries(file, &packer);
	pack_locations(file, &packer);
	pack_functions(file, &packer);
	PACK(&packer, strings, empty);
	for (u32 i = 0; i < file->strings.count; i++)
		PACK(&packer, strings, *(char **)table__at(&file->strings, i));
	packer__flush(&packer, Z_FINISH);

	deflateEnd(&packer.zip);
	text__free(&packer.packed);
	text__free(&packer.zipped);
	return packer.status;
}
