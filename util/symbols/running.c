// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/running.h"

#include <sys/auxv.h>

#include "util/base/file.h"
#include "util/symbols/elf-file.h"

static struct build_id take_id(struct elf_file *file)
{
	struct build_id id = file ? file->build_id : (struct build_id){ 0 };

	elf_file__close(file);
	return id;
}

static struct build_id id_in_notes(const char *path)
{
	size_t size = 0;
	char *notes = file__read_all(path, &size);
	struct build_id id = notes__build_id((const u8 *)notes, size);

	free(notes);
	return id;
}

struct build_id build_id__of_file(const char *path)
{
	return take_id(elf_file__open(path));
}

struct build_id running_kernel__build_id(void)
{
	return id_in_notes("/sys/kernel/notes");
}

struct build_id running_module__build_id(const char *name)
{
	char *path = must_asprintf("/sys/module/%s/notes/.note.gnu.build-id", name);
	struct build_id id = id_in_notes(path);

	free(path);
	return id;
}

struct build_id running_vdso__build_id(void)
{
	return take_id(running_vdso__open());
}

struct elf_file *running_vdso__open(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	/* The whole file is mapped, and the section headers come last in it. */
	return elf_file__from_memory(
		header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize, "[vdso]");
}
