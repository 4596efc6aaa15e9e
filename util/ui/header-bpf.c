// SPDX-License-Identifier: GPL-2.0
/*
 * The BPF programs that were loaded during a recording. Each is a struct bpf_prog_info whose
 * pointers are offsets into the data that follows it. perf writes both lists in the order of ids.
 */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/bpf.h>

#include "util/ui/header-sections.h"

struct program {
	struct bpf_prog_info info;
	struct bytes data;
	const struct btf *btf; /* or NULL */
};

struct btf_entry {
	u64 id;
	struct btf *btf;
};

static struct table load_btfs(struct bytes section)
{
	struct table btfs = TABLE_OF(struct btf_entry, 1);

	libbpf_set_print(NULL);
	for (u32 left = bytes__count(&section, 2 * sizeof(u32)); left; left--) {
		u64 id = bytes__u32(&section);
		struct bytes data = bytes__split(&section, bytes__u32(&section));
		struct btf_entry *entry = table__get(&btfs, &id);

		if (data.left && !entry->btf)
			entry->btf = btf__new(data.at, data.left);
	}
	return btfs;
}

static struct bytes element(const struct program *program, u64 array, u64 index, u64 size)
{
	struct bytes data = program->data;

	bytes__take(&data, array);
	bytes__take(&data, index * size);
	return bytes__split(&data, size);
}

static const char *function_name(const struct program *program, u32 index)
{
	const struct bpf_prog_info *info = &program->info;
	struct bytes function = element(program, info->func_info, index, info->func_info_rec_size);
	const struct btf_type *type;

	if (!program->btf)
		return info->nr_prog_tags == 1 ? info->name : "F";
	bytes__take(&function, offsetof(struct bpf_func_info, type_id));
	type = btf__type_by_id(program->btf, bytes__u32(&function));
	return (type ? btf__name_by_offset(program->btf, type->name_off) : NULL) ?: "";
}

/* False if the program's data has no such function. */
static bool append_function(struct text *out, const struct program *program, u32 index)
{
	const struct bpf_prog_info *info = &program->info;
	struct bytes tag = element(program, info->prog_tags, index, BPF_TAG_SIZE);
	struct bytes address = element(program, info->jited_ksyms, index, sizeof(u64));
	struct bytes size = element(program, info->jited_func_lens, index, sizeof(u32));
	const char *name = function_name(program, index);

	text__string(out, "bpf_prog_");
	for (size_t i = 0; i < tag.left; i++)
		text__hex_zeros(out, tag.at[i], 2);
	text__printf(out, "%s%.512s addr 0x%lx", *name ? "_" : "", name, bytes__u64(&address));
	text__printf(out, " size %u", bytes__u32(&size));
	return !address.failed;
}

static void print_program(struct section_view *view, const struct program *program)
{
	u32 count = program->info.nr_jited_ksyms;

	text__printf(view->out, "# bpf_prog_info %u:%s", program->info.id, count == 1 ? " " : "");
	if (count == 1)
		append_function(view->out, program, 0);
	section_view__end_line(view);
	for (u32 i = 0; count > 1 && i < count && !view->section.failed; i++) {
		text__printf(view->out, "# \tsub_prog %u: ", i);
		view->line_start = view->out->length;
		view->section.failed = !append_function(view->out, program, i);
		section_view__end_line(view);
	}
}

static struct program take_program(struct bytes *section, const struct table *btfs)
{
	u32 info_size = bytes__u32(section), data_size = bytes__u32(section);
	struct program program = { 0 };
	const struct btf_entry *entry;
	const u8 *info;

	bytes__u64(section); /* which of the arrays are there */
	info = bytes__take(section, info_size);
	if (info)
		memcpy(&program.info, info, min_u64(info_size, sizeof(program.info)));
	program.info.name[sizeof(program.info.name) - 1] = '\0';
	program.data = bytes__split(section, data_size);
	entry = table__find(btfs, &(u64){ program.info.btf_id });
	program.btf = entry ? entry->btf : NULL;
	return program;
}

/* Like perf, we do not read these two sections in the other byte order. */
static u32 count_entries(struct section_view *view, const char *if_none)
{
	u32 count = view->section.swapped ? 0 : bytes__count(&view->section, 2 * sizeof(u32));

	if (!count)
		section_view__line(view, "%s", if_none);
	return count;
}

void print_bpf_programs(struct section_view *view)
{
	u32 count = count_entries(view, "bpf_prog_info empty");
	struct table btfs = load_btfs(view->env->features[FEATURE_BPF_BTF]);

	while (count--) {
		struct program program = take_program(&view->section, &btfs);

		print_program(view, &program);
	}
	for (size_t i = 0; i < btfs.count; i++)
		btf__free(((struct btf_entry *)table__at(&btfs, i))->btf);
	table__free(&btfs);
}

void print_btf_ids(struct section_view *view)
{
	for (u32 left = count_entries(view, "btf info empty"); left; left--) {
		section_view__line(view, "btf info of id %u", bytes__u32(&view->section));
		bytes__string(&view->section);
	}
}
