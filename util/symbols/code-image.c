// SPDX-License-Identifier: GPL-2.0
/*
 * This runs while recording, so the usual case reads nothing ahead: .eh_frame_hdr is a sorted table
 * of the functions in .eh_frame. Only code that it lacks costs a pass over the symbols and, in a
 * static binary, which has no such table, over .eh_frame.
 *
 * Of the pointer encodings that the format allows, linkers use one in the table and compilers one
 * in the entries, both 32-bit and relative. Anything else is left to the symbols.
 */
#include "util/symbols/code-image.h"

#include <dwarf.h>

#include "util/symbols/elf-symbols.h"
#include "util/symbols/running.h"

struct frame_table_header {
	u8 version;
	u8 frame_pointer_encoding;
	u8 count_encoding;
	u8 row_encoding;
	s32 frame_pointer;
	u32 count;
};

/* Both are relative to the header. */
struct frame_table_row {
	s32 function;
	s32 entry;
};

struct frame_entry {
	u32 length;   /* of what follows it */
	u32 common;   /* 0 in an entry that describes no function */
	s32 function; /* relative to this member */
	u32 function_size;
};

struct code_image {
	struct elf_file *file;
	u64 table_vaddr;
	const u8 *rows;
	u32 nr_rows;
	struct symtab others;
	bool has_read_others;
};

static bool read_at(const struct elf_file *file, u64 vaddr, void *to, size_t size)
{
	const u8 *bytes = elf_file__bytes_at(file, vaddr, size);

	if (bytes)
		memcpy(to, bytes, size);
	return bytes;
}

static void find_table(struct code_image *image)
{
	struct frame_table_header header;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->file->elf, i, &segment); i++) {
		if (segment.p_type != PT_GNU_EH_FRAME ||
		    !read_at(image->file, segment.p_vaddr, &header, sizeof(header)) ||
		    header.version != 1 || header.count_encoding != DW_EH_PE_udata4 ||
		    header.frame_pointer_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
		    header.row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
			continue;
		image->table_vaddr = segment.p_vaddr;
		image->rows = elf_file__bytes_at(image->file, segment.p_vaddr + sizeof(header),
						 header.count * sizeof(struct frame_table_row));
		image->nr_rows = image->rows ? header.count : 0;
	}
}

static struct code_image *adopt(struct elf_file *file)
{
	struct code_image *image;

	if (!file)
		return NULL;
	image = must_calloc(1, sizeof(*image));
	image->file = file;
	find_table(image);
	return image;
}

struct code_image *code_image__from_fd(int fd)
{
	return adopt(elf_file__from_fd(fd));
}

struct code_image *code_image__from_memory(const void *bytes, size_t size)
{
	return adopt(elf_file__from_memory(bytes, size, ""));
}

struct code_image *code_image__from_vdso(void)
{
	return adopt(running_vdso__open());
}

void code_image__free(struct code_image *image)
{
	if (!image)
		return;
	symtab__free(&image->others);
	elf_file__close(image->file);
	free(image);
}

bool code_image__is_32bit(const struct code_image *image)
{
	return image->file->header.e_ident[EI_CLASS] == ELFCLASS32;
}

static struct frame_table_row row_at(const struct code_image *image, size_t index)
{
	struct frame_table_row row;

	memcpy(&row, image->rows + index * sizeof(row), sizeof(row));
	return row;
}

static u64 function_of(const struct frame_entry *entry, u64 entry_vaddr)
{
	return entry_vaddr + offsetof(struct frame_entry, function) + entry->function;
}

static bool search_table(const struct code_image *image, u64 vaddr, u64 *start, u64 *size)
{
	struct frame_table_row row;
	struct frame_entry entry;
	size_t last = 0;

	if (!image->nr_rows)
		return false;
	for (size_t count = image->nr_rows; count > 1; count -= count / 2)
		if (image->table_vaddr + row_at(image, last + count / 2).function <= vaddr)
			last += count / 2;
	row = row_at(image, last);
	if (!read_at(image->file, image->table_vaddr + row.entry, &entry, sizeof(entry)))
		return false;
	*start = image->table_vaddr + row.function;
	*size = entry.function_size;
	return function_of(&entry, image->table_vaddr + row.entry) == *start &&
	       vaddr - *start < *size;
}

static void add_frames(struct code_image *image)
{
	struct frame_entry entry;
	struct section frames;
	u64 vaddr, offset;

	if (!elf_file__section(image->file, ".eh_frame", &frames))
		return;
	for (vaddr = frames.header.sh_addr;
	     vaddr - frames.header.sh_addr < frames.header.sh_size &&
	     read_at(image->file, vaddr, &entry, sizeof(entry)) && entry.length;
	     vaddr += sizeof(entry.length) + entry.length)
		if (entry.common && entry.function_size &&
		    elf_file__to_dso_address(image->file, function_of(&entry, vaddr), &offset))
			symtab__add(&image->others, offset, entry.function_size, "", STT_FUNC,
				    STB_LOCAL);
}

static bool search_others(struct code_image *image, u64 offset, u64 *start, u64 *size)
{
	const struct symtab_entry *entry;

	if (!image->has_read_others) {
		if (!image->nr_rows)
			add_frames(image);
		symtab__add_elf(&image->others, image->file, ".symtab", place_in_image,
				image->file);
		symtab__add_elf(&image->others, image->file, ".dynsym", place_in_image,
				image->file);
		symtab__add_plt(&image->others, image->file);
		symtab__seal(&image->others);
		image->has_read_others = true;
	}
	entry = symtab__find(&image->others, offset);
	if (!entry || entry->size_is_guessed || entry->type == STT_OBJECT)
		return false;
	*size = entry->symbol.size;
	return elf_file__to_vaddr(image->file, entry->symbol.start, start);
}

bool code_image__function(struct code_image *image, u64 offset, struct code_function *function)
{
	u64 vaddr, start, size;

	if (!elf_file__to_vaddr(image->file, offset, &vaddr) ||
	    !(search_table(image, vaddr, &start, &size) ||
	      search_others(image, offset, &start, &size)))
		return false;
	function->start = offset - (vaddr - start);
	function->end = function->start + size;
	function->bytes = elf_file__bytes_at(image->file, start, size);
	return function->bytes;
}
