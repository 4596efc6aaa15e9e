// SPDX-License-Identifier: GPL-2.0
/* The parts of a sample that `script` shows as they are: registers, and raw data. */
#include <ctype.h>

#include "util/ui/register-names.h"
#include "util/ui/script-line.h"

#define BPF_BYTES_PER_LINE 8

void line__registers(const struct line *line, enum sample_part part, u64 mask)
{
	enum arch arch = line->worker->script->recording->env->arch;
	const u8 *words = line__part(line, part);
	struct text *out = line->out;

	if (!words || load_u64(words) == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	text__string(out, " ABI:");
	text__unsigned(out, load_u64(words), 0);
	text__char(out, ' ');
	for (; mask; mask &= mask - 1) {
		words += sizeof(u64);
		text__name(out, register__name(arch, __builtin_ctzl(mask)), 5);
		text__string(out, ":0x");
		text__hex(out, load_u64(words), 0);
		text__char(out, ' ');
	}
}

static struct bytes raw_data(const struct line *line)
{
	const u8 *part = line__part(line, SAMPLE_RAW);

	if (!part)
		return (struct bytes){ 0 };
	return (struct bytes){ .at = part + sizeof(u32), .left = load_u32(part) };
}

static void print_bpf_bytes(struct text *out, struct bytes raw, size_t offset)
{
	size_t count = min_u64(BPF_BYTES_PER_LINE, raw.left - offset);

	text__printf(out, "%17s %04zx:", offset ? "" : "BPF output:", offset);
	for (size_t i = 0; i < count; i++) {
		text__char(out, ' ');
		text__hex_zeros(out, raw.at[offset + i], 2);
	}
	text__repeat(out, ' ', 3 * (BPF_BYTES_PER_LINE - count) + 2);
	for (size_t i = 0; i < count; i++)
		text__char(out, isprint(raw.at[offset + i]) ? raw.at[offset + i] : '.');
	text__repeat(out, ' ', BPF_BYTES_PER_LINE - count);
	text__char(out, '\n');
}

/* The length of the data as text with only NULs after it, or 0 if it is not that. */
static size_t string_length(struct bytes raw)
{
	size_t length = strnlen((const char *)raw.at, raw.left);

	for (size_t i = 0; i < raw.left; i++)
		if (i < length ? !isprint(raw.at[i]) && !isspace(raw.at[i]) : raw.at[i])
			return 0;
	return length < raw.left ? length : 0;
}

void line__bpf_output(const struct line *line)
{
	struct bytes raw = raw_data(line);

	if (!raw.left)
		return;
	text__char(line->out, '\n');
	for (size_t offset = 0; offset < raw.left; offset += BPF_BYTES_PER_LINE)
		print_bpf_bytes(line->out, raw, offset);
	if (!string_length(raw))
		return;
	text__printf(line->out, "%17s \"", "BPF string:");
	text__name(line->out, (const char *)raw.at, 0);
	text__string(line->out, "\"\n");
}

void line__trace(const struct line *line)
{
	size_t start = line->out->length;

	tracepoint_printer__print(line->worker->tracepoints, line__part(line, SAMPLE_RAW),
				  line->out);
	text__escape_from(line->out, start);
}
