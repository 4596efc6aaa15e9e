/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file of any class, byte order and architecture, mapped into memory. */
#pragma once

#include <gelf.h>

#include "util/base/vec.h"
#include "util/data/build-id.h"

/* A PT_LOAD. */
struct segment {
	u64 vaddr;
	u64 offset;
	u64 file_size;
	u64 memory_size;
};

struct elf_file {
	Elf *elf;
	GElf_Ehdr header;
	struct build_id build_id;
	VEC(struct segment) segments;
	const u8 *bytes;
	size_t size;
	char *path;
};

struct section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* NULL, with errno, if it cannot be opened; ENOEXEC if it is not ELF. Holds no descriptor. */
struct elf_file *elf_file__open(const char *path);
/* The same for an open file, which stays the caller's. */
struct elf_file *elf_file__from_fd(int fd);
/* The same for a file that may be compressed, as kernel modules are. */
struct elf_file *elf_file__open_compressed(const char *path);
/* The same for a copy of bytes in memory. `path` only names it. */
struct elf_file *elf_file__from_memory(const void *bytes, size_t size, const char *path);
void elf_file__close(struct elf_file *file);

/* Steps through the sections, from a `section` that starts as { 0 }. */
bool elf_file__next_section(const struct elf_file *file, struct section *section);
bool elf_file__section_at(const struct elf_file *file, size_t index, struct section *section);
/* Finds a section whose contents are in the file. */
bool elf_file__section(const struct elf_file *file, const char *name, struct section *section);
bool elf_file__has_section(const struct elf_file *file, const char *name);
bool elf_file__has_dwarf(const struct elf_file *file);
/* A section's `sh_size` bytes as they are in the file, or NULL if they are not all there. */
const u8 *elf_file__contents(const struct elf_file *file, const struct section *section);

/* Between the addresses that the linker gave and dso addresses. These take no lock. */
bool elf_file__to_dso_address(const struct elf_file *file, u64 vaddr, u64 *address);
bool elf_file__to_vaddr(const struct elf_file *file, u64 address, u64 *vaddr);
/* The segment that holds a dso address, or NULL. */
const struct segment *elf_file__segment(const struct elf_file *file, u64 address);

/* The `size` bytes at a linker address, or NULL if they are not all in the file. */
const u8 *elf_file__bytes_at(const struct elf_file *file, u64 vaddr, u64 size);

/* Searches the contents of a note section, in host byte order. */
struct build_id notes__build_id(const u8 *notes, size_t size);
