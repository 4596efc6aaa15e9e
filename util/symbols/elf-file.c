// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/elf-file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/file.h"

static void read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec__push(&file->segments,
				  (struct segment){
					  .vaddr = header.p_vaddr,
					  .offset = header.p_offset,
					  .file_size = header.p_filesz,
					  .memory_size = max_u64(header.p_memsz, header.p_filesz),
				  });
}

static struct elf_file *describe(Elf *elf, const char *path)
{
	struct elf_file *file;
	GElf_Ehdr header;
	ssize_t id_size;
	const void *id;

	if (!elf || !gelf_getehdr(elf, &header) || !elf_rawfile(elf, NULL)) {
		elf_end(elf);
		return NULL;
	}
	elf_cntl(elf, ELF_C_FDDONE);
	file = must_calloc(1, sizeof(*file));
	file->elf = elf;
	file->header = header;
	file->path = must_strdup(path);
	file->bytes = (const u8 *)elf_rawfile(elf, &file->size);
	id_size = dwelf_elf_gnu_build_id(elf, &id);
	if (id_size > 0)
		file->build_id = build_id__from(id, id_size);
	read_segments(file);
	return file;
}

static Elf *begin_plain(int fd)
{
	return elf_begin(fd, ELF_C_READ_MMAP, NULL);
}

/* Closes `fd`. */
static struct elf_file *adopt(int fd, Elf *(*begin)(int fd), const char *path)
{
	struct elf_file *file;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	file = describe(begin(fd), path);
	close(fd);
	errno = ENOEXEC;
	return file;
}

struct elf_file *elf_file__open(const char *path)
{
	return adopt(file__open_regular(path), begin_plain, path);
}

struct elf_file *elf_file__from_fd(int fd)
{
	return adopt(fcntl(fd, F_DUPFD_CLOEXEC, 0), begin_plain, "");
}

struct elf_file *elf_file__open_compressed(const char *path)
{
	return adopt(file__open_regular(path), dwelf_elf_begin, path);
}

struct elf_file *elf_file__from_memory(const void *bytes, size_t size, const char *path)
{
	int fd = memfd_create("elf", MFD_CLOEXEC);

	if (fd >= 0 && file__write_all(fd, bytes, size)) {
		close(fd);
		return NULL;
	}
	return adopt(fd, dwelf_elf_begin, path);
}

void elf_file__close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	vec__free(&file->segments);
	free(file->path);
	free(file);
}

static bool describe_section(const struct elf_file *file, Elf_Scn *handle, struct section *section)
{
	size_t names;

	if (!handle || !gelf_getshdr(handle, &section->header) ||
	    elf_getshdrstrndx(file->elf, &names))
		return false;
	section->handle = handle;
	section->name = elf_strptr(file->elf, names, section->header.sh_name) ?: "";
	return true;
}

bool elf_file__next_section(const struct elf_file *file, struct section *section)
{
	return describe_section(file, elf_nextscn(file->elf, section->handle), section);
}

bool elf_file__section_at(const struct elf_file *file, size_t index, struct section *section)
{
	return describe_section(file, elf_getscn(file->elf, index), section);
}

bool elf_file__section(const struct elf_file *file, const char *name, struct section *section)
{
	*section = (struct section){ 0 };
	while (elf_file__next_section(file, section))
		if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name))
			return true;
	return false;
}

bool elf_file__has_section(const struct elf_file *file, const char *name)
{
	struct section section;

	return elf_file__section(file, name, &section);
}

bool elf_file__has_dwarf(const struct elf_file *file)
{
	return elf_file__has_section(file, ".debug_info") ||
	       elf_file__has_section(file, ".zdebug_info");
}

const u8 *elf_file__contents(const struct elf_file *file, const struct section *section)
{
	const GElf_Shdr *header = &section->header;

	if (header->sh_type == SHT_NOBITS || header->sh_offset > file->size ||
	    header->sh_size > file->size - header->sh_offset)
		return NULL;
	return file->bytes + header->sh_offset;
}

bool elf_file__to_dso_address(const struct elf_file *file, u64 vaddr, u64 *address)
{
	vec__each(segment, &file->segments) {
		if (vaddr - segment->vaddr < segment->memory_size) {
			*address = vaddr - segment->vaddr + segment->offset;
			return true;
		}
	}
	return false;
}

const struct segment *elf_file__segment(const struct elf_file *file, u64 address)
{
	const struct segment *zero_filled = NULL;

	vec__each(segment, &file->segments) {
		if (address - segment->offset < segment->file_size)
			return segment;
		if (address - segment->offset < segment->memory_size)
			zero_filled = segment;
	}
	return zero_filled;
}

bool elf_file__to_vaddr(const struct elf_file *file, u64 address, u64 *vaddr)
{
	const struct segment *segment = elf_file__segment(file, address);

	if (segment)
		*vaddr = address - segment->offset + segment->vaddr;
	return segment;
}

const u8 *elf_file__bytes_at(const struct elf_file *file, u64 vaddr, u64 size)
{
	vec__each(segment, &file->segments) {
		u64 into = vaddr - segment->vaddr, offset = segment->offset + into;

		if (into < segment->file_size && size <= segment->file_size - into &&
		    offset <= file->size && size <= file->size - offset)
			return file->bytes + offset;
	}
	return NULL;
}

struct build_id notes__build_id(const u8 *notes, size_t size)
{
	Elf32_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note), description;

		memcpy(&note, notes + at, sizeof(note));
		description = name + align_up(note.n_namesz, 4);
		at = description + align_up(note.n_descsz, 4);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return build_id__from(notes + description, note.n_descsz);
	}
	return (struct build_id){ 0 };
}
