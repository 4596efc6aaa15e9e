// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a binary's files: the image that was mapped, and a separate file with its debug
 * information. Each candidate must prove to be the right one, by its build id or, where the binary
 * has none, by the checksum in its debug link.
 */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>

#include "util/symbols/binary.h"
#include "util/symbols/build-id-cache.h"
#include "util/symbols/running.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED_SUFFIX " (deleted)"

struct search {
	const struct dso_table *table;
	struct build_id id; /* what to look for; if empty, anything will do */
	bool by_checksum;
	u32 checksum;
	bool is_for_debug;
	bool may_be_compressed;
	struct elf_file *found;
	enum binary_problem problem; /* the most telling reason so far */
};

static bool has_debug_data(const struct elf_file *file)
{
	return elf_file__has_section(file, ".symtab") || elf_file__has_dwarf(file) ||
	       elf_file__has_section(file, ".debug_str");
}

static bool is_wanted(const struct search *search, const struct elf_file *file)
{
	if (search->by_checksum)
		return crc32_z(0, file->bytes, file->size) == search->checksum;
	return !search->id.size || build_id__equal(&search->id, &file->build_id);
}

static void consider(struct search *search, struct elf_file *file)
{
	if (file && is_wanted(search, file) && (!search->is_for_debug || has_debug_data(file))) {
		search->found = file;
		return;
	}
	if (file)
		search->problem = PROBLEM_CHANGED;
	else if (!search->problem && errno == EACCES)
		search->problem = PROBLEM_UNREADABLE;
	elf_file__close(file);
}

/* Does nothing once the search has succeeded. */
static PRINTF_LIKE(2) void try_path(struct search *search, const char *format, ...)
{
	va_list arguments;
	char path[PATH_MAX];
	int length;

	if (search->found)
		return;
	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length < PATH_MAX)
		consider(search, search->may_be_compressed ? elf_file__open_compressed(path)
							   : elf_file__open(path));
}

static void try_cache(struct search *search, const char *member)
{
	char *path;

	if (!search->id.size || !search->table->cache_dir)
		return;
	path = build_id_cache__path(search->table->cache_dir, &search->id, member);
	try_path(search, "%s", path);
	free(path);
}

static void try_debug_by_id(struct search *search)
{
	struct build_id_text text = build_id__text(&search->id);

	if (!search->id.size)
		return;
	try_cache(search, "debug");
	try_path(search, "%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", search->table->symfs, text.hex,
		 text.hex + 2);
}

static void find_file(struct search *search, const char *path)
{
	const char *symfs = search->table->symfs;

	if (path[0] == '/')
		try_path(search, "%s%s", symfs, path);
	try_cache(search, "elf");
	try_cache(search, ""); /* the layout before perf 4.8 */
	if (search->id.size && ends_with(path, DELETED_SUFFIX))
		try_path(search, "%s%.*s", symfs, (int)(strlen(path) - strlen(DELETED_SUFFIX)),
			 path);
}

static void find_vdso(struct search *search, const struct binary *binary)
{
	bool is_of_64_bit_process = binary->start > UINT32_MAX;

	try_cache(search, "vdso");
	if (!search->found && (search->id.size || (is_of_64_bit_process &&
						   dso_table__is_of_running_kernel(search->table))))
		consider(search, running_vdso__open());
	search->problem = PROBLEM_NONE;
}

static void find_vmlinux(struct search *search, const char *recorded_path)
{
	static const struct {
		const char *before, *after;
	} around_release[] = {
		{ "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", ".debug" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
	};
	const struct dso_table *table = search->table;

	if (table->options->vmlinux) {
		try_path(search, "%s", table->options->vmlinux);
		try_path(search, "%s/%s", table->symfs, table->options->vmlinux);
		search->problem = PROBLEM_WRONG_VMLINUX;
		return;
	}
	if (!search->id.size && !*table->symfs && dso_table__is_of_running_kernel(table))
		search->id = running_kernel__build_id();
	if (!search->id.size && !*table->symfs)
		return;
	find_file(search, recorded_path);
	if (search->id.size)
		try_path(search, "vmlinux");
	try_path(search, "%s/boot/vmlinux", table->symfs);
	for (size_t i = 0; table->env->os_release && i < ARRAY_SIZE(around_release); i++)
		try_path(search, "%s%s%s%s", table->symfs, around_release[i].before,
			 table->env->os_release, around_release[i].after);
	try_debug_by_id(search);
	search->problem = PROBLEM_NONE;
}

static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash - path : 0;
}

/* Fedora and its relatives keep the local symbols of a stripped binary compressed inside it. */
static struct elf_file *open_embedded_symbols(const struct elf_file *image)
{
	struct section section;
	const u8 *bytes;

	if (!elf_file__section(image, ".gnu_debugdata", &section))
		return NULL;
	bytes = elf_file__contents(image, &section);
	return bytes ? elf_file__from_memory(bytes, section.header.sh_size, image->path) : NULL;
}

static struct elf_file *find_debug(const struct binary *binary)
{
	const char *symfs = binary->table->symfs, *path = binary->dso.path;
	struct search search = {
		.table = binary->table,
		.id = binary->image->build_id,
		.by_checksum = !binary->image->build_id.size,
		.is_for_debug = true,
	};
	const char *link = dwelf_elf_gnu_debuglink(binary->image->elf, &search.checksum);
	int folder = directory_length(path);

	try_debug_by_id(&search);
	if (link) {
		try_path(&search, "%s%.*s/%s", symfs, folder, path, link);
		try_path(&search, "%s%.*s/.debug/%s", symfs, folder, path, link);
		try_path(&search, "%s" DEBUG_ROOT "%.*s/%s", symfs, folder, path, link);
	}
	try_path(&search, "%s" DEBUG_ROOT "%s.debug", symfs, path);
	try_path(&search, "%s" DEBUG_ROOT "%s", symfs, path);
	if (starts_with(path, "/usr/"))
		try_path(&search, "%s" DEBUG_ROOT "%s", symfs, path + strlen("/usr"));
	try_path(&search, "%s%.*s/.debug%s", symfs, folder, path, path + folder);
	if (search.found || elf_file__has_section(binary->image, ".symtab"))
		return search.found;
	return open_embedded_symbols(binary->image);
}

struct elf_file *binary__find_supplement(const struct binary *binary, const struct elf_file *user,
					 const char *name, const struct build_id *id)
{
	struct search search = { .table = binary->table, .id = *id, .is_for_debug = true };
	char *real_path = realpath(user->path, NULL);

	try_debug_by_id(&search);
	if (name[0] == '/')
		try_path(&search, "%s%s", binary->table->symfs, name);
	else if (real_path)
		try_path(&search, "%.*s/%s", directory_length(real_path), real_path, name);
	free(real_path);
	return search.found;
}

/* Data files and shared memory are mapped too, and nobody misses their symbols. */
static bool should_have_symbols(const struct binary *binary, const struct search *search)
{
	if (binary->dso.kind == DSO_VDSO)
		return search->id.size;
	return binary->dso.kind == DSO_FILE &&
	       (search->id.size || (binary->is_executable && binary->dso.path[0] == '/' &&
				    !starts_with(binary->dso.path, "/memfd:")));
}

void binary__locate(struct binary *binary)
{
	struct search search = {
		.table = binary->table,
		.id = binary__recorded_id(binary),
		.may_be_compressed = binary->dso.kind == DSO_MODULE,
	};

	switch (binary->dso.kind) {
	case DSO_MODULE:
	case DSO_FILE:
		find_file(&search, binary->dso.path);
		break;
	case DSO_VDSO:
		find_vdso(&search, binary);
		break;
	case DSO_KERNEL:
		find_vmlinux(&search, binary->dso.path);
		break;
	default:
		return;
	}
	binary->image = search.found;
	if (!binary->image) {
		binary->problem = search.problem;
		if (!binary->problem && should_have_symbols(binary, &search))
			binary->problem = PROBLEM_MISSING;
		return;
	}
	if (!elf_file__has_dwarf(binary->image) || !elf_file__has_section(binary->image, ".symtab"))
		binary->debug = find_debug(binary);
	if (binary->dso.kind == DSO_KERNEL)
		binary->shift = kernel__shift(binary);
}
