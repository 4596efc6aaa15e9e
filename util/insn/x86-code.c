// SPDX-License-Identifier: GPL-2.0
/*
 * x86 cannot be decoded backwards, so boundaries come from decoding forward. A function gives a
 * place to start. Code without bounds has none, but one of any 15 bytes in a row starts an
 * instruction, and decodings from different places soon fall into step: from where all of them
 * that reach a known instruction have met, the boundaries are the true ones.
 */
#include "util/insn/x86-code.h"

#include "util/insn/x86-frame.h"

u32 x86_code__find(const struct x86_code *code, u64 offset)
{
	size_t low = 0, high = code->nodes.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (code->nodes.at[middle].offset == offset)
			return middle;
		if (code->nodes.at[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return X86_NOWHERE;
}

static void link_jumps(struct x86_code *code)
{
	vec__each(node, &code->nodes) {
		const struct x86_insn *insn = &node->insn;

		if (insn->operation == X86_JUMP && insn->access.load)
			code->jumps_through_memory = true;
		if (insn->operation == X86_JUMP && insn->operands[0].kind == X86_REGISTER)
			code->jump_registers |= BIT(insn->operands[0].reg);
		if (!insn->direct || insn->operation == X86_CALL)
			continue;
		node->target = x86_code__find(code, x86_node__next_ip(node, 0) + insn->immediate);
		if (node->target == X86_NOWHERE)
			continue;
		node->next_jumper = code->nodes.at[node->target].first_jumper;
		code->nodes.at[node->target].first_jumper = node - code->nodes.at;
	}
}

static void link_neighbours(struct x86_code *code)
{
	for (size_t i = 1; i < code->nodes.count; i++) {
		const struct x86_node *before = &code->nodes.at[i - 1];
		enum x86_operation operation = before->insn.operation;
		bool is_padding = operation == X86_NOP && i > 1 && !before->fallen_into &&
				  before->first_jumper == X86_NOWHERE;

		code->nodes.at[i].fallen_into =
			operation != X86_JUMP && operation != X86_END && !is_padding;
	}
}

static void decode_from(struct x86_code *code, const u8 *bytes, size_t size, u8 word_size,
			size_t start)
{
	struct x86_node node = {
		.offset = start,
		.target = X86_NOWHERE,
		.first_jumper = X86_NOWHERE,
		.next_jumper = X86_NOWHERE,
	};

	*code = (struct x86_code){ 0 };
	while (x86_insn__decode(&node.insn, bytes + node.offset, size - node.offset, word_size)) {
		vec__push(&code->nodes, node);
		node.offset += node.insn.length;
	}
	link_jumps(code);
	link_neighbours(code);
}

void x86_code__from_function(struct x86_code *code, const u8 *bytes, size_t size, u8 word_size)
{
	decode_from(code, bytes, size, word_size, 0);
	code->is_function = true;
	code->frame = x86_frame__find(code);
}

/* Zeros decode as add %al,(%rax), which no compiler emits. */
static bool is_zero_fill(const u8 *bytes, const struct x86_insn *insn)
{
	return insn->length == 2 && !load_u16(bytes);
}

/*
 * Follows the decodings from each possible start, always the one that is furthest behind. Bytes
 * that are no instruction are data, after which the code may again start anywhere.
 */
static size_t find_sure_start(const u8 *bytes, size_t size, u8 word_size, size_t known,
			      bool starts_whole)
{
	const u32 anywhere = BIT(X86_MAX_LENGTH) - 1;
	u32 starts = starts_whole ? 1 : anywhere; /* bit 0 is for `offset` */
	size_t sure = known;

	for (size_t offset = 0; offset < known; offset++, starts >>= 1) {
		struct x86_insn insn;

		if (!(starts & 1))
			continue;
		if (starts == 1)
			sure = min_u64(sure, offset);
		if (x86_insn__decode(&insn, bytes + offset, size - offset, word_size) &&
		    offset + insn.length <= known && !is_zero_fill(bytes + offset, &insn)) {
			starts |= BIT(insn.length);
		} else if (starts == 1) {
			starts = anywhere << 1;
			sure = known;
		}
	}
	return sure;
}

void x86_code__from_window(struct x86_code *code, const u8 *bytes, size_t size, u8 word_size,
			   size_t known, bool starts_whole)
{
	decode_from(code, bytes, size, word_size,
		    find_sure_start(bytes, size, word_size, known, starts_whole));
}

void x86_code__free(struct x86_code *code)
{
	vec__free(&code->nodes);
}
