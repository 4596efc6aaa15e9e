// SPDX-License-Identifier: GPL-2.0
/* Decides from a mapping's name what kind of binary it is, and what perf would call it. */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/symbols/binary.h"
#include "util/symbols/build-id-cache.h"

#define MAX_PATH_LENGTH 4096

struct binary_key {
	const char *path; /* interned */
	u64 kind;
	u64 address; /* tells apart kernel code that has the same name */
	u64 build_id[3];
};

struct placed {
	struct binary_key key;
	struct binary *binary;
};

struct recorded_id {
	const char *path; /* interned */
	struct build_id id;
};

static int check_path(const char *option, const char *path, mode_t kind, struct error *err)
{
	struct stat status;

	if (!path)
		return 0;
	if (stat(path, &status) || access(path, R_OK))
		return error__system(err, "%s %s", option, path);
	if ((status.st_mode & S_IFMT) != kind)
		return error__set(err, "%s %s: not a %s", option, path,
				  kind == S_IFDIR ? "directory" : "regular file");
	return 0;
}

static int check_vmlinux(const struct symbol_options *options, struct error *err)
{
	struct elf_file *file;
	char *in_symfs;
	int status = 0;

	if (!options->vmlinux)
		return 0;
	in_symfs = must_asprintf("%s/%s", options->symfs ?: ".", options->vmlinux);
	file = elf_file__open(in_symfs) ?: elf_file__open(options->vmlinux);
	if (!file && errno == ENOEXEC)
		status = error__set(err, "--vmlinux %s: not an uncompressed ELF file",
				    options->vmlinux);
	else if (!file)
		status = error__system(err, "--vmlinux %s", options->vmlinux);
	elf_file__close(file);
	free(in_symfs);
	return status;
}

struct dso_table *dso_table__new(const struct symbol_options *options, const struct env *env,
				 struct error *err)
{
	struct dso_table *table;

	if (check_path("--symfs", options->symfs, S_IFDIR, err) ||
	    check_path("--kallsyms", options->kallsyms, S_IFREG, err) ||
	    check_vmlinux(options, err))
		return NULL;
	table = must_calloc(1, sizeof(*table));
	table->options = options;
	table->env = env;
	table->symfs = options->symfs ?: "";
	table->cache_dir = build_id_cache__directory(options->buildid_dir, options->symfs);
	table->binaries = TABLE_OF(struct placed, sizeof(struct binary_key) / sizeof(u64));
	table->recorded_ids = TABLE_OF(struct recorded_id, 1);
	return table;
}

void dso_table__free(struct dso_table *table)
{
	if (!table)
		return;
	for (struct binary *binary = table->newest; binary; binary = binary->older)
		binary__free(binary);
	for (size_t i = 0; i < ARRAY_SIZE(table->kallsyms); i++)
		kallsyms__free(&table->kallsyms[i].list);
	table__free(&table->binaries);
	table__free(&table->recorded_ids);
	names__free(&table->names);
	arena__free(&table->arena);
	free(table->cache_dir);
	free(table);
}

static const char *intern(struct dso_table *table, const char *name)
{
	return names__intern(&table->names, name, MAX_PATH_LENGTH);
}

static bool is_guest(const struct binary_id *entry)
{
	return entry->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	       entry->cpumode == PERF_RECORD_MISC_GUEST_USER;
}

/* A pipe's list of build ids grows as it is read. */
static void index_recorded_ids(struct dso_table *table)
{
	while (table->nr_ids_indexed < table->env->build_ids.count) {
		const struct binary_id *entry = &table->env->build_ids.at[table->nr_ids_indexed++];
		const char *path = intern(table, entry->path);

		if (!is_guest(entry))
			((struct recorded_id *)table__get(&table->recorded_ids, &path))->id =
				entry->id;
	}
}

static struct build_id recorded_id(const struct dso_table *table, const char *path)
{
	const struct recorded_id *known = table__find(&table->recorded_ids, &path);

	for (size_t i = table->nr_ids_indexed; !known && i < table->env->build_ids.count; i++) {
		const struct binary_id *entry = &table->env->build_ids.at[i];

		if (!is_guest(entry) && !strcmp(entry->path, path))
			return entry->id;
	}
	return known ? known->id : (struct build_id){ 0 };
}

struct build_id binary__recorded_id(const struct binary *binary)
{
	if (binary->dso.build_id.size)
		return binary->dso.build_id;
	return recorded_id(binary->table, binary->dso.path);
}

static bool is_anonymous(const struct mapped_file *file)
{
	static const char *const prefixes[] = { "/dev/zero", "/anon_hugepage", "[stack", "/SYSV" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(file->path, prefixes[i]))
			return true;
	return !strcmp(file->path, "//anon") || !strcmp(file->path, "[heap]") ||
	       file->flags & MAP_HUGETLB;
}

static enum dso_kind kind_of(const struct mapped_file *file)
{
	if (file->is_ksymbol)
		return DSO_KSYMBOL;
	if (file->in_kernel)
		return file->path[0] == '/' || (file->path[0] == '[' &&
						!starts_with(file->path, KERNEL_NAME))
			       ? DSO_MODULE
			       : DSO_KERNEL;
	if (is_anonymous(file))
		return file->prot & PROT_EXEC ? DSO_JIT : DSO_ANONYMOUS;
	return strcmp(file->path, VDSO_NAME) ? DSO_FILE : DSO_VDSO;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

/* The length of "snd-hda" in "snd-hda.ko.xz", or 0 if that is not a module's file name. */
static size_t module_stem(const char *name)
{
	static const char *const suffixes[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (ends_with(name, suffixes[i]))
			return strlen(name) - strlen(suffixes[i]);
	return 0;
}

/* The kernel's build id is listed under the path of its vmlinux, if perf had one. */
static const char *kernel_path(struct dso_table *table)
{
	vec__each(entry, &table->env->build_ids)
		if (entry->cpumode == PERF_RECORD_MISC_KERNEL && entry->path[0] == '/' &&
		    !module_stem(entry->path))
			return entry->path;
	return KERNEL_NAME;
}

static const char *long_name(struct dso_table *table, const struct mapped_file *file,
			     enum dso_kind kind)
{
	char path[32];

	if (kind == DSO_KERNEL)
		return intern(table, kernel_path(table));
	if (kind != DSO_JIT)
		return intern(table, file->path);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", file->pid);
	return intern(table, path);
}

static const char *short_name(struct dso_table *table, const struct dso *dso, s32 pid)
{
	const char *base = base_name(dso->path);
	char name[256];

	if (dso->kind == DSO_KERNEL && strstr(dso->path, "vmlinux"))
		return "[kernel.vmlinux]";
	if (dso->kind == DSO_JIT) {
		snprintf(name, sizeof(name), "[JIT] tid %d", pid);
		return intern(table, name);
	}
	if (dso->kind != DSO_MODULE || !module_stem(base))
		return intern(table, base);
	snprintf(name, sizeof(name), "[%.*s]", (int)module_stem(base), base);
	for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	return intern(table, name);
}

static struct binary *new_binary(struct dso_table *table, const struct mapped_file *file,
				 const struct dso *identity)
{
	struct binary *binary = arena__alloc(&table->arena, sizeof(*binary));

	binary->dso = *identity;
	binary->dso.name = short_name(table, identity, file->pid);
	binary->table = table;
	binary->older = table->newest;
	table->newest = binary;
	binary->anchor_name = "";
	binary->start = file->start;
	binary->size = file->size;
	binary->symtab.demangles = !table->options->no_demangle && identity->kind != DSO_JIT;
	return binary;
}

static u64 bias_of(const struct mapped_file *file, enum dso_kind kind)
{
	switch (kind) {
	case DSO_FILE:
		return file->start - file->pgoff;
	case DSO_VDSO:
	case DSO_MODULE:
	case DSO_KSYMBOL:
		return file->start;
	default:
		return 0;
	}
}

struct dso *dso_table__place(struct dso_table *table, const struct mapped_file *file, u64 *bias)
{
	struct dso identity = { .kind = kind_of(file), .build_id = file->build_id };
	struct binary_key key = { .kind = identity.kind };
	struct placed *placed;

	index_recorded_ids(table);
	key.path = identity.path = long_name(table, file, identity.kind);
	if (!identity.build_id.size)
		identity.build_id = recorded_id(table, identity.path);
	if (identity.kind == DSO_KSYMBOL)
		key.address = file->start;
	memcpy(key.build_id, identity.build_id.bytes, sizeof(identity.build_id.bytes));
	placed = table__get(&table->binaries, &key);
	if (!placed->binary)
		placed->binary = new_binary(table, file, &identity);
	if (identity.kind == DSO_KERNEL && starts_with(file->path, KERNEL_NAME)) {
		table->kernel = placed->binary;
		placed->binary->anchor_name = intern(table, file->path + strlen(KERNEL_NAME));
		placed->binary->anchor_address = file->pgoff;
	}
	placed->binary->is_executable |= !!(file->prot & PROT_EXEC);
	*bias = bias_of(file, identity.kind);
	return &placed->binary->dso;
}
