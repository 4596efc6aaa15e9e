// SPDX-License-Identifier: GPL-2.0
/*
 * Private memory belongs to one process, even where it is a copy of a file's page. The kernel's is
 * the same everywhere. Shared memory always has a file behind it, also when it is anonymous, a
 * memfd or a SysV segment, so its device, inode and offset name it at any address.
 */
#include "util/machine/memory-identity.h"

#define KERNEL_MEMORY 0
#define FIRST_PRIVATE_MEMORY 1
#define SHARED_HASH_BITS (MEMORY_IDENTITY_BITS - 1)

static struct memory_identity shared_identity(const struct mapping *mapping)
{
	u64 device = (u64)mapping->major << 32 | mapping->minor;
	u64 hash = hash_word(hash_word(0, device), mapping->inode);
	const char *path = mapping->dso->path;
	bool numbered = device || mapping->inode;
	/* A segment's inode number is its id, which a memfd on the same device may have too. */
	bool is_segment = starts_with(path, "/SYSV");
	/* With no numbers and no name, only a common address suggests that fork passed it on. */
	bool nameless = !numbered && mapping->dso->kind != DSO_FILE && !is_segment;

	for (; (!numbered || is_segment) && *path; path++)
		hash = hash_word(hash, *path);
	return (struct memory_identity){
		BIT(SHARED_HASH_BITS) | hash >> (64 - SHARED_HASH_BITS),
		nameless ? 0 : mapping->start - mapping->pgoff,
	};
}

struct memory_identity memory_identity__of(const struct task *task, const struct mapping *mapping,
					   u64 address)
{
	if (mapping ? mapping->in_kernel : is_kernel_address(address))
		return (struct memory_identity){ .memory = KERNEL_MEMORY };
	if (mapping__is_shared(mapping))
		return shared_identity(mapping);
	return (struct memory_identity){ .memory = FIRST_PRIVATE_MEMORY + (u64)task->memory_id };
}
