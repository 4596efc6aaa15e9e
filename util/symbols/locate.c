// SPDX-License-Identifier: GPL-2.0
/* Finds a binary's files. */
#include <errno.h>

#include "util/symbols/binary.h"

void binary__locate(struct binary *binary)
{
	struct build_id id = binary__recorded_id(binary);
	char *path;

	if (binary->dso.kind != DSO_FILE || binary->dso.path[0] != '/')
		return;
	path = must_asprintf("%s%s", binary->table->symfs, binary->dso.path);
	binary->image = elf_file__open(path);
	if (!binary->image && errno == ENOENT)
		binary->problem = PROBLEM_MISSING;
	free(path);
	if (binary->image && id.size && !build_id__equal(&id, &binary->image->build_id)) {
		elf_file__close(binary->image);
		binary->image = NULL;
		binary->problem = PROBLEM_CHANGED;
	}
}
