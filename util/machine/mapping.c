// SPDX-License-Identifier: GPL-2.0
#include "util/machine/mapping.h"

#include <sys/mman.h>

static const char *parse_mmap(const struct record *record, struct mapped_file *file)
{
	const struct perf_record_mmap *mmap = RECORD_AS(mmap, record);

	*file = (struct mapped_file){
		.start = mmap->start,
		.size = mmap->len,
		.pgoff = mmap->pgoff,
		.pid = mmap->pid,
		.prot = record->misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC,
		.in_kernel = record__cpumode(record) == PERF_RECORD_MISC_KERNEL,
	};
	return mmap->filename;
}

static const char *parse_mmap2(const struct record *record, struct mapped_file *file,
			       struct mapping *mapping)
{
	const struct perf_record_mmap2 *mmap = RECORD_AS(mmap2, record);

	parse_mmap(record, file);
	file->prot = mmap->prot;
	file->flags = mmap->flags;
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		file->build_id = build_id__from(mmap->build_id, mmap->build_id_size);
	} else {
		mapping->major = mmap->maj;
		mapping->minor = mmap->min;
		mapping->inode = mmap->ino;
	}
	return mmap->filename;
}

static const char *parse_ksymbol(const struct record *record, struct mapped_file *file)
{
	const struct perf_record_ksymbol *ksymbol = RECORD_AS(ksymbol, record);

	*file = (struct mapped_file){
		.start = ksymbol->addr,
		.size = ksymbol->len,
		.pid = -1,
		.prot = PROT_EXEC,
		.in_kernel = true,
		.is_ksymbol = true,
	};
	return ksymbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER ? NULL : ksymbol->name;
}

bool mapping__from_record(struct mapping *mapping, const struct record *record,
			  struct dso_table *dsos)
{
	struct mapped_file file;
	char path[PATH_MAX];
	const char *name;
	size_t length;

	*mapping = (struct mapping){ 0 };
	if (record->type == PERF_RECORD_MMAP)
		name = parse_mmap(record, &file);
	else if (record->type == PERF_RECORD_MMAP2)
		name = parse_mmap2(record, &file, mapping);
	else
		name = parse_ksymbol(record, &file);
	if (!name || record__cpumode(record) >= PERF_RECORD_MISC_GUEST_KERNEL)
		return false;

	length = strnlen(name, min_u64(record__room_from(record, name), sizeof(path) - 1));
	*(char *)mempcpy(path, name, length) = '\0';
	file.path = path;

	mapping->start = file.start;
	mapping->end = file.start + min_u64(file.size, UINT64_MAX - file.start);
	/* With the kernel's addresses hidden, perf records it as empty and at 0. */
	if (file.in_kernel && !file.start && !file.size && starts_with(path, "[kernel."))
		mapping->end = UINT64_MAX;
	mapping->pgoff = file.pgoff;
	mapping->prot = file.prot;
	mapping->flags = file.flags;
	mapping->in_kernel = file.in_kernel;
	mapping->dso = dso_table__place(dsos, &file, &mapping->bias);
	return mapping->dso && mapping->start < mapping->end;
}
