// SPDX-License-Identifier: GPL-2.0
/*
 * The source line and file of a sample's code. A value is its text, interned, so the workers do the
 * reading of DWARF and not the one thread that prints.
 */
#include <pthread.h>

#include "util/base/names.h"
#include "util/sample/field-place.h"

struct known_text {
	u64 key[2]; /* a dso and an address in it, or 0 and a caller's line */
	const char *text;
};

struct source_texts {
	pthread_mutex_t lock;
	struct names names;
	unsigned int nr_workers;
	struct table known[]; /* by worker */
};

typedef void describe_fn(struct dso *dso, u64 address, struct text *out);

static void *open_texts(UNUSED struct recording *recording, unsigned int nr_workers)
{
	struct source_texts *texts =
		must_calloc(1, sizeof(*texts) + nr_workers * sizeof(*texts->known));

	texts->nr_workers = nr_workers;
	for (unsigned int i = 0; i < nr_workers; i++)
		texts->known[i] = TABLE_OF(struct known_text, 2);
	return texts;
}

static void close_texts(void *state)
{
	struct source_texts *texts = state;

	for (unsigned int i = 0; i < texts->nr_workers; i++)
		table__free(&texts->known[i]);
	names__free(&texts->names);
	free(texts);
}

static void print_line(const struct source_line *line, struct text *out)
{
	text__printf(out, "%s:%u", basename(line->file), line->line);
}

static void describe_line(struct dso *dso, u64 address, struct text *out)
{
	const struct symbol *symbol = dso ? dso__find_symbol(dso, address) : NULL;
	struct source_line line;

	if (!dso)
		text__string(out, "??:0");
	else if (dso__find_source_line(dso, address, &line))
		print_line(&line, out);
	else if (symbol)
		text__printf(out, "%s+%lu", symbol__name(dso, symbol), address - symbol->start);
	else
		text__printf(out, "%s[%lx]", dso->name, dso__virtual_address(dso, address));
}

static void describe_file(struct dso *dso, u64 address, struct text *out)
{
	struct source_line line;

	if (dso && dso__find_source_line(dso, address, &line))
		text__string(out, basename(line.file));
}

static const char *make_text(struct source_texts *texts, describe_fn *describe, const u64 *key)
{
	struct text text = { 0 };
	const char *interned;

	if (!key[0] && key[1])
		print_line((const struct source_line *)key[1], &text);
	else
		describe((struct dso *)key[0], key[1], &text);
	pthread_mutex_lock(&texts->lock);
	interned = names__intern(&texts->names, text__cstring(&text), text.length);
	pthread_mutex_unlock(&texts->lock);
	text__free(&text);
	return interned;
}

static void extract_texts(struct source_texts *texts, unsigned int worker, describe_fn *describe,
			  const struct batch *batch, u64 *part)
{
	bool has_caller_lines = describe == describe_line && batch->filled & BIT(COL_CALLER_LINE);

	for (size_t i = 0; i < batch->count; i++) {
		const struct mapping *mapping = batch__mapping(batch, COL_CODE_MAP, i);
		u64 key[2] = { 0 }, hash;
		struct known_text *known;

		if (has_caller_lines && batch->column[COL_CALLER_LINE][i]) {
			key[1] = batch->column[COL_CALLER_LINE][i];
		} else if (mapping) {
			key[0] = (u64)mapping->dso;
			key[1] = mapping__dso_address(mapping, batch->column[COL_IP][i]);
		}
		hash = hash_words(key, ARRAY_SIZE(key));
		known = table__probe(&texts->known[worker], key, ARRAY_SIZE(key), hash);
		if (unlikely(!known)) {
			known = table__insert(&texts->known[worker], key, hash);
			known->text = make_text(texts, describe, key);
		}
		part[i] = (u64)known->text;
	}
}

static void extract_line(const struct field_use *use, unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	extract_texts(use->state, worker, describe_line, batch, values->part[0]);
}

static void extract_file(const struct field_use *use, unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	extract_texts(use->state, worker, describe_file, batch, values->part[0]);
}

#define TEXT_MEMBERS                                                                           \
	.needs = BIT(COL_IP) | BIT(COL_CODE_MAP), .bits = { 64 }, .open = open_texts,          \
	.close = close_texts, .print = field__print_string, .compare = field__compare_strings, \
	.flags = FIELD_RAGGED, .may_cut = field__always

static const struct field fields[] = {
	{ .name = "srcline", .header = "Source:Line", .extract = extract_line, TEXT_MEMBERS },
	{ .name = "srcfile", .header = "Source File", .extract = extract_file, TEXT_MEMBERS },
};

const struct field_set source_fields = { fields, ARRAY_SIZE(fields) };
