// SPDX-License-Identifier: GPL-2.0
/* Branches in `script`: the flags of a sample that is one, and branch stacks. */
#include "util/arm-spe/branch.h"
#include "util/ui/script-line.h"

#define FLAGS_WIDTH 24
#define TRANSACTION_COLUMN 21

void line__flags(const struct line *line)
{
	static const char *const kinds[] = {
		[PERF_BR_UNKNOWN] = "jmp",  [PERF_BR_UNCOND] = "jmp",	 [PERF_BR_COND] = "jcc",
		[PERF_BR_CALL] = "call",    [PERF_BR_COND_CALL] = "bco", [PERF_BR_RET] = "return",
		[PERF_BR_COND_RET] = "bro",
	};
	static const char *const outcomes[] = { "", "/miss/", "/not_taken/", "/miss,not_taken/" };
	struct text *out = line->out;
	size_t start = out->length;
	struct branch branch;

	if (line->format->tells_of_branches && spe_branch__of(line->batch, line->row, &branch)) {
		text__string(out, "  ");
		text__string(out, kinds[branch.type]);
		text__string(out, outcomes[branch.not_taken << 1 | branch.mispredicted]);
		if (branch.in_transaction) {
			text__pad_from(out, start, -(TRANSACTION_COLUMN - 1));
			text__string(out, " ()");
		}
	}
	text__pad_from(out, start, -(FLAGS_WIDTH - 1));
	text__char(out, ' ');
}

/* A branch may cross into or out of the kernel, so the sample's mode is only the first guess. */
static struct location locate(const struct line *line, u64 address)
{
	bool in_kernel = line__value(line, COL_CPUMODE) == PERF_RECORD_MISC_KERNEL;
	struct location location = { 0 };

	for (int tries = 0; tries < 2 && !location.mapping; tries++, in_kernel = !in_kernel)
		location = line__locate(
			line, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, address);
	return location;
}

static u64 offset_in_binary(const struct mapping *mapping, u64 address)
{
	if (!mapping)
		return address;
	return mapping->in_kernel ? address - mapping->start
				  : mapping__dso_address(mapping, address);
}

static void print_end(const struct line *line, fields_t style, u64 address)
{
	bool is_plain = style == F_BRSTACK && !(line->format->fields & (F_DSO | F_DSOFF));
	struct location location = is_plain ? (struct location){ 0 } : locate(line, address);

	if (style == F_BRSTACKSYM) {
		line__symbol(line, location, address, true);
	} else {
		text__string(line->out, "0x");
		digits__append_hex(line->out,
				   style == F_BRSTACK ? address
						      : offset_in_binary(location.mapping, address),
				   0);
	}
	line__binary(line, location, address);
}

static void print_outcome(struct text *out, const struct branch *branch)
{
	const char *speculation = branch__speculation_name(branch);

	text__char(out, '/');
	text__char(out, branch->predicted ? 'P' : branch->mispredicted ? 'M' : '-');
	if (branch->not_taken)
		text__char(out, 'N');
	text__append(out, branch->in_transaction ? "/X" : "/-", 2);
	text__append(out, branch->aborted ? "/A/" : "/-/", 3);
	digits__append_decimal(out, branch->cycles, 0);
	text__char(out, '/');
	text__string(out, branch__type_name(branch));
	text__char(out, '/');
	text__string(out, *speculation ? speculation : "-");
	text__char(out, ' ');
}

void line__branch_stack(const struct line *line)
{
	fields_t styles = line->format->fields & F_ANY_BRSTACK;
	fields_t style = BIT(__builtin_ctzl(styles));
	const struct event *event = line->format->event;
	struct branch room[2];
	struct branch_stack stack =
		line->format->tells_of_branches &&
				event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK
			? spe_branch__stack(line->batch, line->row, room)
			: branch_stack__of(line__part(line, SAMPLE_BRANCH_STACK), &event->attr);

	for (const struct branch *branch = stack.at; stack.count--; branch++) {
		if (style != F_BRSTACKSYM)
			text__char(line->out, ' ');
		print_end(line, style, branch->from);
		text__char(line->out, '/');
		print_end(line, style, branch->to);
		print_outcome(line->out, branch);
	}
}
