// SPDX-License-Identifier: GPL-2.0
/* Addresses in `script`, with their symbols, binaries and source lines; and call chains. */
#include "util/data/call-chain.h"
#include "util/ui/script-line.h"

#define NO_SYMBOL "[unknown]"
#define PLACE_FIELDS (F_SYM | F_SYMOFF | F_DSO | F_DSOFF | F_SRCLINE)

static void print_offset(struct text *out, u64 offset)
{
	text__string(out, "+0x");
	digits__append_hex(out, offset, 0);
}

static u64 dso_address(struct location location, u64 address)
{
	return mapping__dso_address(location.mapping, address);
}

static ALWAYS_INLINE void print_name(struct script_worker *worker, struct location location,
				     struct text *out)
{
	struct text_key key = { { (u64)location.symbol } };
	size_t start = out->length;

	if (!location.symbol || !location.mapping) {
		text__string(out, NO_SYMBOL);
	} else if (!text_cache__append(&worker->names, key, out)) {
		text__name(out, symbol__name(location.mapping->dso, location.symbol), 0);
		text_cache__keep(&worker->names, key, out, start);
	}
}

void script_worker__fetch_symbols(struct script_worker *worker, const struct batch *batch)
{
	worker->symbols.length = 0;
	for (struct line line = { .batch = batch }; line.row < batch->count; line.row++) {
		print_name(worker, line__code(&line), &worker->symbols);
		worker->symbol_starts[line.row + 1] = worker->symbols.length;
	}
	text__room(&worker->symbols, TEXT_CACHE_STRIDE);
}

static ALWAYS_INLINE void print_symbol_offset(struct text *out, struct location location,
					      u64 address)
{
	if (location.symbol && location.mapping)
		print_offset(out, dso_address(location, address) - location.symbol->start);
}

void line__symbol(const struct line *line, struct location location, u64 address, bool with_offset)
{
	print_name(line->worker, location, line->out);
	if (with_offset)
		print_symbol_offset(line->out, location, address);
}

/* Symbols that come from a list have no file to give an offset in. */
static bool has_file_offset(struct location location)
{
	enum dso_kind kind = location.mapping->dso->kind;

	return !location.symbol || kind == DSO_FILE || kind == DSO_VDSO;
}

/* perf calls a module by its path if the file's header lists that, and else "[name]". */
static const char *binary_name(const struct script *script, const struct dso *dso)
{
	if (script->options->kernel_path || (dso->kind != DSO_KERNEL && dso->kind != DSO_MODULE))
		return dso->path;
	vec__each(listed, &script->recording->env->build_ids)
		if (dso->kind == DSO_MODULE && !strcmp(listed->path, dso->path))
			return dso->path;
	return dso->name;
}

void line__binary(const struct line *line, struct location location, u64 address)
{
	struct text *out = line->out;
	size_t start = out->length;
	struct text_key key;

	if (!(line->format->fields & (F_DSO | F_DSOFF)))
		return;
	if (!location.mapping) {
		text__string(out, " (" NO_SYMBOL ")");
		return;
	}
	key = (struct text_key){ { (u64)location.mapping->dso } };
	if (!text_cache__append(&line->worker->names, key, out)) {
		text__string(out, " (");
		text__name(out, binary_name(line->worker->script, location.mapping->dso), 0);
		text_cache__keep(&line->worker->names, key, out, start);
	}
	if (line->format->fields & F_DSOFF && has_file_offset(location))
		print_offset(out, dso_address(location, address));
	text__char(out, ')');
}

static void print_source_line(const struct line *line, const struct source_line *source)
{
	bool in_full = line->worker->script->options->full_source_path;

	text__string(line->out, "\n  ");
	text__name(line->out, in_full ? source->file : basename(source->file), 0);
	text__char(line->out, ':');
	digits__append_decimal(line->out, source->line, 0);
}

static void print_source(const struct line *line, struct location location, u64 address)
{
	struct dso *dso = location.mapping->dso;
	struct source_line source;

	address = dso_address(location, address);
	if (dso__find_source_line(dso, address, &source)) {
		print_source_line(line, &source);
		return;
	}
	text__string(line->out, "\n  ");
	text__name(line->out, dso->name, 0);
	text__printf(line->out, "[%lx]", dso__virtual_address(dso, address));
}

static void print_place(const struct line *line, struct location location, u64 address)
{
	fields_t fields = line->format->fields;

	digits__append_hex(line->out, address, 16);
	if (fields & F_SYM) {
		text__char(line->out, ' ');
		line__symbol(line, location, address, fields & F_SYMOFF);
	}
	if (fields & (F_DSO | F_DSOFF))
		line__binary(line, location, address);
}

static void print_inlined(const struct line *line, struct location location, u64 address,
			  const struct inline_frame *frame)
{
	bool is_holder = inline_frame__is_of(frame, location.mapping->dso, location.symbol);
	fields_t fields = line->format->fields;
	struct text *out = line->out;

	digits__append_hex(out, address, 16);
	if (fields & F_SYM) {
		text__char(out, ' ');
		text__name(out, frame->name, 0);
		if (fields & F_SYMOFF)
			print_symbol_offset(out, location, address);
	}
	if (is_holder)
		line__binary(line, location, address);
	if (fields & F_SRCLINE)
		print_source_line(line, &frame->line);
	text__string(out, is_holder ? "\n\t" : INLINED_MARK "\n\t");
}

static bool shows_inlined(const struct line *line, struct location location)
{
	return line->format->has_call_chain && location.symbol &&
	       !line->worker->script->options->no_inline;
}

static size_t find_inlined(const struct line *line, struct location location, u64 address,
			   struct inline_frame frames[MAX_INLINE_DEPTH])
{
	if (!shows_inlined(line, location))
		return 0;
	return dso__find_inlines(location.mapping->dso, dso_address(location, address), frames,
				 MAX_INLINE_DEPTH);
}

static void describe_inlined(const struct line *line, struct location location, u64 address)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t depth = find_inlined(line, location, address, frames);

	for (size_t i = 0; i + 1 < depth; i++)
		print_inlined(line, location, address, &frames[i]);
}

static void describe_source(const struct line *line, struct location location, u64 address)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t depth = find_inlined(line, location, address, frames);

	if (depth)
		print_source_line(line, &frames[depth - 1].line);
	else
		print_source(line, location, address);
}

/* What comes from the debug information is slow to find, and is kept for each address. */
static void print_debug_part(const struct line *line, struct location location, u64 address,
			     bool is_source)
{
	const struct line_format *format = line->format;
	u64 shape = (format->fields & PLACE_FIELDS) / F_SYM << 2 | format->has_call_chain << 1 |
		    is_source;
	struct text_key key = text_key__of(location.mapping, shape, address);
	size_t start = line->out->length;

	if (text_cache__append(&line->worker->places, key, line->out))
		return;
	(is_source ? describe_source : describe_inlined)(line, location, address);
	text_cache__keep(&line->worker->places, key, line->out, start);
}

static void print_code(const struct line *line, struct location location, u64 address)
{
	if (location.mapping && shows_inlined(line, location))
		print_debug_part(line, location, address, false);
	print_place(line, location, address);
	if (location.mapping && line->format->fields & F_SRCLINE)
		print_debug_part(line, location, address, true);
}

void line__ip(const struct line *line)
{
	const size_t *name = &line->worker->symbol_starts[line->row];
	struct location location = line__code(line);
	u64 address = line__value(line, COL_IP);
	fields_t fields = line->format->fields;
	struct text *out = line->out;

	text__char(out, ' ');
	if (fields & F_SRCLINE) {
		print_code(line, location, address);
		return;
	}
	digits__append_hex(out, address, 16);
	if (fields & F_SYM) {
		text__char(out, ' ');
		text__append_padded(out, line->worker->symbols.data + name[0], name[1] - name[0]);
		if (fields & F_SYMOFF)
			print_symbol_offset(out, location, address);
	}
	if (fields & (F_DSO | F_DSOFF))
		line__binary(line, location, address);
}

void line__addr(const struct line *line)
{
	u64 address = line__value(line, COL_ADDR);
	struct location location =
		resolver__data(line->worker->resolver, batch__task(line->batch, line->row),
			       line__value(line, COL_STEP), address);

	print_place(line, location, address);
}

void line__call_chain(const struct line *line)
{
	struct call_chain chain = line__chain(line);
	u64 frames_left = line->worker->script->options->max_stack;
	size_t start;

	text__char(line->out, '\n');
	for (start = line->out->length; frames_left && call_chain__next(&chain); frames_left--) {
		text__char(line->out, '\t');
		print_code(line, line__locate(line, chain.cpumode, chain.address), chain.address);
		text__char(line->out, '\n');
	}
	if (chain.corrupt)
		line->out->length = start;
}
