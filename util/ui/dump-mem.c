// SPDX-License-Identifier: GPL-2.0
#include "util/base/digits.h"
#include "util/pipeline/ordered.h"
#include "util/sample/data-src.h"
#include "util/ui/dump.h"
#include "util/ui/text-cache.h"

struct mem_dump {
	const struct mem_dump_options *options;
	const char *separator;
	size_t separator_length;
	bool is_timer;
	struct text_cache *places; /* by worker */
};

static void end_column(const struct mem_dump *dump, struct text *out)
{
	if (likely(dump->separator_length == 1))
		text__char(out, *dump->separator);
	else
		text__append(out, dump->separator, dump->separator_length);
}

static void print_hex(const struct mem_dump *dump, u64 value, int digits, struct text *out)
{
	text__string(out, "0x");
	text__end_at(out, digits__hex(text__room(out, DIGITS_ROOM), value, digits, '0'));
	end_column(dump, out);
}

static void print_place(struct text_cache *places, const struct batch *batch, size_t row,
			struct text *out)
{
	const struct mapping *mapping = batch__mapping(batch, COL_CODE_MAP, row);
	const struct symbol *symbol = batch__symbol(batch, COL_CODE_SYMBOL, row);
	struct dso *dso = mapping ? mapping->dso : NULL;
	struct text_key key = { { (u64)dso, (u64)symbol } };
	size_t start = out->length;

	if (text_cache__append(places, key, out))
		return;
	text__name(out, dso ? dso->path : "???", 0);
	text__char(out, ':');
	text__name(out, symbol ? symbol__name(dso, symbol) : "???", 0);
	text_cache__keep(places, key, out, start);
}

static void print_row(const struct mem_dump *dump, unsigned int worker, const struct batch *batch,
		      size_t row, struct text *out)
{
	text__signed(out, (s32)batch->column[COL_PID][row], 0);
	end_column(dump, out);
	text__signed(out, (s32)batch->column[COL_TID][row], 0);
	end_column(dump, out);
	print_hex(dump, batch->column[COL_IP][row], 0, out);
	print_hex(dump, batch->column[COL_ADDR][row], 0, out);
	if (dump->options->phys_addr)
		print_hex(dump, batch->column[COL_PHYS_ADDR][row], 16, out);
	if (dump->options->data_page_size) {
		page_size__print(batch->column[COL_DATA_PAGE_SIZE][row], out);
		end_column(dump, out);
	}
	if (dump->is_timer)
		text__string(out, "N/A");
	else
		digits__append_decimal(out, batch->column[COL_WEIGHT][row], 0);
	end_column(dump, out);
	print_hex(dump, batch->column[COL_DATA_SRC][row], 0, out);
	print_place(&dump->places[worker], batch, row, out);
	text__char(out, '\n');
}

static void print_batch(void *context, unsigned int worker, const struct batch *batch,
			UNUSED const struct preceding *preceding, struct text *out)
{
	for (size_t row = 0; row < batch->count; row++)
		for (u64 events = batch->column[COL_EVENTS][row]; !event_set__is_empty(events);
		     event_set__pop(&events))
			print_row(context, worker, batch, row, out);
}

static int print_heading(const struct mem_dump_options *options, int fd, struct error *err)
{
	struct text heading = { 0 };
	int status;

	text__printf(&heading, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		     options->phys_addr ? "PHYS ADDR, " : "",
		     options->data_page_size ? "DATA PAGE SIZE, " : "");
	status = text__flush(&heading, fd, err);
	text__free(&heading);
	return status;
}

int dump__mem_samples(struct session *session, const struct mem_dump_options *options, int fd,
		      struct error *err)
{
	unsigned int nr_workers = pool__workers(session__pool(session));
	const char *separator = options->separator ?: " ";
	struct mem_dump dump = {
		.options = options,
		.separator = separator,
		.separator_length = strlen(separator),
		.is_timer = env__is_timer_sampled(session__recording(session)->env),
		.places = must_calloc(nr_workers, sizeof(*dump.places)),
	};
	struct printer printer = {
		.needs = BIT(COL_EVENTS) | BIT(COL_PID) | BIT(COL_TID) | BIT(COL_IP) |
			 BIT(COL_ADDR) | BIT(COL_WEIGHT) | BIT(COL_DATA_SRC) | BIT(COL_CODE_MAP) |
			 BIT(COL_CODE_SYMBOL) | (options->phys_addr ? BIT(COL_PHYS_ADDR) : 0) |
			 (options->data_page_size ? BIT(COL_DATA_PAGE_SIZE) : 0),
		.print = print_batch,
		.context = &dump,
	};
	int status = print_heading(options, fd, err) ?: ordered__print(session, &printer, fd, err);

	for (unsigned int i = 0; i < nr_workers; i++)
		text_cache__free(&dump.places[i]);
	free(dump.places);
	return status;
}
