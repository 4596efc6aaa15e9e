// SPDX-License-Identifier: GPL-2.0
/*
 * The program is written here, instruction by instruction, so that building memperf takes no BPF
 * compiler. The kernel's own BTF says where its struct perf_sample_data keeps each field.
 *
 *	sample = bpf_cast_to_kern_ctx(context)->data
 *	for each clause:
 *		for each of its conditions: if it holds, go to the next clause
 *		return 0, which drops the sample
 *	return 1
 */
#include "util/record/filter-bpf.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

enum {
	VALUE = BPF_REG_0, /* also what a call or the program returns */
	OTHER = BPF_REG_1,
	SAMPLE = BPF_REG_6, /* survives calls */
};

static const u8 jumps[NR_CONDITION_OPERATORS] = {
	[CONDITION_EQ] = BPF_JEQ,   [CONDITION_NE] = BPF_JNE, [CONDITION_LE] = BPF_JLE,
	[CONDITION_GE] = BPF_JGE,   [CONDITION_LT] = BPF_JLT, [CONDITION_GT] = BPF_JGT,
	[CONDITION_AND] = BPF_JSET,
};

struct program {
	VEC(struct bpf_insn) code;
	struct btf *kernel;
	const char *missing; /* a name that the kernel's types lack, or NULL */
};

static void emit(struct program *program, u8 code, u8 to, u8 from, s16 offset, s32 immediate)
{
	vec__push(&program->code, (struct bpf_insn){ code, to, from, offset, immediate });
}

static s32 find_type(struct program *program, const char *name, u32 kind)
{
	s32 id = btf__find_by_name_kind(program->kernel, name, kind);

	if (id > 0)
		return id;
	program->missing = name;
	return 0;
}

static s16 find_member(struct program *program, const char *structure, const char *name)
{
	const struct btf_type *type =
		btf__type_by_id(program->kernel, find_type(program, structure, BTF_KIND_STRUCT));
	const struct btf_member *members = btf_members(type);

	for (u32 i = 0; i < btf_vlen(type); i++)
		if (!strcmp(btf__name_by_offset(program->kernel, members[i].name_off), name))
			return (s16)(btf_member_bit_offset(type, i) / 8);
	program->missing = name;
	return 0;
}

static void emit_prologue(struct program *program)
{
	emit(program, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0,
	     find_type(program, "bpf_cast_to_kern_ctx", BTF_KIND_FUNC));
	emit(program, BPF_LDX | BPF_MEM | BPF_DW, SAMPLE, VALUE,
	     find_member(program, "bpf_perf_event_data_kern", "data"), 0);
}

static void emit_load(struct program *program, const struct term_source *source)
{
	s16 member = find_member(program, "perf_sample_data", source->member);

	emit(program, BPF_LDX | BPF_MEM | (source->size == sizeof(u32) ? BPF_W : BPF_DW), VALUE,
	     SAMPLE, (s16)(member + source->offset), 0);
}

/* Two shifts, since the immediate of an AND would be sign-extended. */
static void emit_bits(struct program *program, u8 reg, struct bit_range range)
{
	emit(program, BPF_ALU64 | BPF_LSH | BPF_K, reg, 0, 0, 64 - range.shift - range.count);
	emit(program, BPF_ALU64 | BPF_RSH | BPF_K, reg, 0, 0, 64 - range.count);
}

static void emit_term(struct program *program, const struct filter_term *term)
{
	if (term->source)
		emit_load(program, term->source);
	else
		emit(program, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_uid_gid);
	if (term->high_bits.count) {
		emit(program, BPF_ALU64 | BPF_MOV | BPF_X, OTHER, VALUE, 0, 0);
		emit_bits(program, OTHER, term->high_bits);
		emit(program, BPF_ALU64 | BPF_LSH | BPF_K, OTHER, 0, 0, term->bits.count);
	}
	if (term->bits.count)
		emit_bits(program, VALUE, term->bits);
	if (term->high_bits.count)
		emit(program, BPF_ALU64 | BPF_OR | BPF_X, VALUE, OTHER, 0, 0);
}

/* Ends in a jump whose target is yet to be set. */
static void emit_condition(struct program *program, const struct condition *condition)
{
	emit_term(program, &filter_terms[condition->term]);
	emit(program, BPF_LD | BPF_IMM | BPF_DW, OTHER, 0, 0, (s32)condition->value);
	emit(program, 0, 0, 0, 0, (s32)(condition->value >> 32));
	emit(program, BPF_JMP | BPF_X | jumps[condition->op], VALUE, OTHER, 0, 0);
}

static void emit_return(struct program *program, bool keep)
{
	emit(program, BPF_ALU64 | BPF_MOV | BPF_K, VALUE, 0, 0, keep);
	emit(program, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void emit_clauses(struct program *program, const conditions_t *conditions)
{
	VEC(size_t) open_jumps = { 0 };

	vec__each(condition, conditions) {
		emit_condition(program, condition);
		vec__push(&open_jumps, program->code.count - 1);
		if (condition->or_next)
			continue;
		emit_return(program, false);
		vec__each(jump, &open_jumps)
			program->code.at[*jump].off = (s16)(program->code.count - *jump - 1);
		open_jumps.count = 0;
	}
	emit_return(program, true);
	vec__free(&open_jumps);
}

static int load(const struct program *program, struct error *err)
{
	int fd;

	if (program->missing)
		return error__set(err, "the kernel's BTF has no '%s'", program->missing);
	fd = bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, "memperf_filter", "GPL", program->code.at,
			   program->code.count, NULL);
	return fd < 0 ? error__system(err, "the kernel refuses the BPF program") : fd;
}

int conditions__load_bpf(const conditions_t *conditions, struct error *err)
{
	struct program program = { 0 };
	int fd;

	libbpf_set_print(NULL);
	/* Only the running kernel's own copy has the ids that it expects in a call. */
	program.kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
	if (!program.kernel)
		return error__system(err, "cannot read the kernel's BTF");
	emit_prologue(&program);
	emit_clauses(&program, conditions);
	fd = load(&program, err);
	btf__free(program.kernel);
	vec__free(&program.code);
	return fd;
}
