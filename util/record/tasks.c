// SPDX-License-Identifier: GPL-2.0
#include "util/record/tasks.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/base/file.h"
#include "util/data/writer.h"
#include "util/symbols/build-id-cache.h"
#include "util/symbols/running.h"

struct known_file {
	u64 device;
	u64 inode;
	struct build_id id;
};

struct describer {
	const struct perf_event_attr *tracker;
	struct text *out;
	struct table files; /* so that each library is read once */
};

static void list_numbers(pids_t *numbers, const char *path)
{
	DIR *folder = opendir(path);
	u64 number;

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (parse_u64(entry->d_name, &number))
			vec__push(numbers, number);
	if (folder)
		closedir(folder);
}

static void list_threads(pids_t *threads, pid_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	list_numbers(threads, path);
}

void tasks__list_processes(pids_t *processes)
{
	list_numbers(processes, "/proc");
}

/* 0 if there is no such task. */
static pid_t status_number(u64 tid, const char *key)
{
	char path[64], *value;
	u64 number = 0;

	snprintf(path, sizeof(path), "/proc/%lu/status", tid);
	value = proc_value(path, key);
	parse_u64(value ?: "", &number);
	free(value);
	return number;
}

static int compare_pids(const void *a, const void *b)
{
	return compare_u64(*(const pid_t *)a, *(const pid_t *)b);
}

static void drop_repeats(pids_t *pids)
{
	size_t kept = 0;

	vec__sort(pids, compare_pids);
	vec__each(pid, pids)
		if (!kept || *pid != pids->at[kept - 1])
			pids->at[kept++] = *pid;
	pids->count = kept;
}

static int find_listed(const ranges_t *list, bool whole, pids_t *threads, pids_t *processes,
		       struct error *err)
{
	vec__each(range, list) {
		for (u64 tid = range->first; tid <= range->last; tid++) {
			pid_t pid = status_number(tid, "Tgid");

			if (!pid)
				return error__set(err, "there is no %s %lu",
						  whole ? "process" : "thread", tid);
			vec__push(processes, pid);
			if (whole)
				list_threads(threads, pid);
			else
				vec__push(threads, tid);
		}
	}
	return 0;
}

int tasks__find(const struct record_options *options, pids_t *threads, pids_t *processes,
		struct error *err)
{
	if (find_listed(&options->pids, true, threads, processes, err) ||
	    find_listed(&options->tids, false, threads, processes, err))
		return -1;
	drop_repeats(threads);
	drop_repeats(processes);
	return 0;
}

static void end_with_trailer(struct describer *describer, size_t start)
{
	text__repeat(describer->out, '\0', sample_id__size(describer->tracker));
	record__end(describer->out, start);
}

static void describe_thread(struct describer *describer, pid_t pid, pid_t tid)
{
	pid_t parent = tid == pid ? status_number(pid, "PPid") : pid;
	struct text *out = describer->out;
	char path[64], *name;
	size_t start;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, tid);
	name = file__read_trimmed(path);
	if (!name)
		return;
	/* The flag keeps a process from starting with its parent's mappings. */
	start = record__begin(out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);
	text__append(out, (u32[]){ pid, parent, tid, parent }, 4 * sizeof(u32));
	put_u64(out, 0);
	end_with_trailer(describer, start);

	/* Kernel threads show longer names here than a record may have. */
	name[strnlen(name, sizeof(((struct perf_record_comm *)0)->comm) - 1)] = '\0';
	start = record__begin(out, PERF_RECORD_COMM, 0);
	put_u32(out, pid);
	put_u32(out, tid);
	put_padded(out, name);
	end_with_trailer(describer, start);
	free(name);
}

/* Through the process's own root, since it may be in a container. */
static void identify(struct describer *describer, struct perf_record_mmap2 *mapping,
		     const char *path)
{
	u64 key[] = { (u64)mapping->maj << 32 | mapping->min, mapping->ino };
	struct known_file *file = table__find(&describer->files, key);

	if (!file) {
		char *rooted = must_asprintf("/proc/%u/root%s", mapping->pid, path);

		file = table__get(&describer->files, key);
		file->id = build_id__of_file(rooted);
		free(rooted);
	}
	if (!file->id.size)
		return;
	mapping->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	mapping->maj = 0;
	mapping->build_id_size = file->id.size;
	memcpy(mapping->build_id, file->id.bytes, sizeof(mapping->build_id));
}

/* A line reads "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH". */
static void describe_mapping(struct describer *describer, pid_t pid, char *line)
{
	struct perf_record_mmap2 mapping;
	size_t start = describer->out->length;
	const char *modes;

	memset(&mapping, 0, offsetof(struct perf_record_mmap2, filename));
	mapping.header = (struct perf_event_header){ PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 0 };
	mapping.pid = mapping.tid = pid;
	mapping.start = strtoull(line, &line, 16);
	mapping.len = strtoull(line + 1, &line, 16) - mapping.start;
	modes = line + 1;
	mapping.pgoff = strtoull(line + strlen(" rwxp"), &line, 16);
	mapping.maj = strtoul(line, &line, 16);
	mapping.min = strtoul(line + 1, &line, 16);
	mapping.ino = strtoull(line, &line, 10);
	line += strspn(line, " ");
	line[strcspn(line, "\n")] = '\0';
	mapping.prot = (modes[0] == 'r' ? PROT_READ : 0) | (modes[1] == 'w' ? PROT_WRITE : 0) |
		       (modes[2] == 'x' ? PROT_EXEC : 0);
	mapping.flags = modes[3] == 's' ? MAP_SHARED : MAP_PRIVATE;

	if (!(mapping.prot & PROT_EXEC)) {
		if (!describer->tracker->mmap_data)
			return;
		mapping.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	}
	/* The kernel gives anonymous memory its address for an offset. */
	if (!mapping.ino && strcmp(line, VDSO_NAME) != 0)
		mapping.pgoff = mapping.start;
	if (describer->tracker->build_id && line[0] == '/')
		identify(describer, &mapping, line);
	text__append(describer->out, &mapping, offsetof(struct perf_record_mmap2, filename));
	put_padded(describer->out, *line && !starts_with(line, "[anon:") ? line : "//anon");
	end_with_trailer(describer, start);
}

/* Through a given thread, since the first one shows none once it has ended. False if it has. */
static bool describe_mappings(struct describer *describer, pid_t pid, pid_t tid)
{
	char path[64], *line = NULL;
	size_t capacity = 0;
	bool any = false;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	maps = fopen(path, "re");
	for (; maps && getline(&line, &capacity, maps) > 0; any = true)
		describe_mapping(describer, pid, line);
	free(line);
	if (maps)
		fclose(maps);
	return any;
}

void tasks__describe(const pids_t *processes, const struct perf_event_attr *tracker,
		     struct text *out)
{
	struct describer describer = { tracker, out, TABLE_OF(struct known_file, 2) };

	vec__each(pid, processes) {
		pids_t threads = { 0 };

		list_threads(&threads, *pid);
		vec__each(tid, &threads)
			describe_thread(&describer, *pid, *tid);
		vec__each(tid, &threads)
			if (describe_mappings(&describer, *pid, *tid))
				break;
		vec__free(&threads);
	}
	table__free(&describer.files);
}

static void describe_kernel_part(struct describer *describer, const char *name, u64 address,
				 u64 size, u64 offset)
{
	size_t start = record__begin(describer->out, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);

	put_u32(describer->out, -1);
	put_u32(describer->out, 0);
	text__append(describer->out, (u64[]){ address, size, offset }, 3 * sizeof(u64));
	put_padded(describer->out, name);
	end_with_trailer(describer, start);
}

/* These are among the first symbols; listing them all would take the kernel 100 ms. */
static u64 find_kernel_start(const char **symbol)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	size_t capacity = 0;
	char *line = NULL;
	u64 address = 0;

	*symbol = NULL;
	while (symbols && !*symbol && getline(&line, &capacity, symbols) > 0) {
		if (ends_with(line, " _text\n"))
			*symbol = "_text";
		else if (ends_with(line, " _stext\n"))
			*symbol = "_stext";
		address = *symbol ? strtoull(line, NULL, 16) : 0;
	}
	free(line);
	if (symbols)
		fclose(symbols);
	return address;
}

/* A line reads "NAME SIZE USERS NEEDS STATE ADDRESS". Returns the lowest address past `floor`. */
static u64 describe_modules(struct describer *describer, u64 floor)
{
	char *modules = file__read_all("/proc/modules", NULL);
	u64 lowest = UINT64_MAX, size, address;
	strings_t lines = { 0 };

	strings__split(&lines, modules ?: "", "\n");
	vec__each(line, &lines) {
		strings_t words = { 0 };

		strings__split(&words, *line, " ");
		if (words.count > 5 && parse_u64(words.at[1], &size) &&
		    parse_u64(words.at[5], &address) && address) {
			char *name = must_asprintf("[%s]", words.at[0]);

			describe_kernel_part(describer, name, address, size, 0);
			lowest = address > floor ? min_u64(lowest, address) : lowest;
			free(name);
		}
		strings__free(&words);
	}
	strings__free(&lines);
	free(modules);
	return lowest;
}

bool tasks__describe_kernel(const struct perf_event_attr *tracker, struct text *out)
{
	struct text modules = { 0 };
	const char *symbol;
	u64 start = find_kernel_start(&symbol), end;
	char *name;

	if (!start)
		return false;
	end = describe_modules(&(struct describer){ .tracker = tracker, .out = &modules }, start);
	name = must_asprintf(KERNEL_NAME "%s", symbol);
	describe_kernel_part(&(struct describer){ .tracker = tracker, .out = out }, name, start,
			     end - start, start);
	text__append(out, modules.data, modules.length);
	text__free(&modules);
	free(name);
	return true;
}
