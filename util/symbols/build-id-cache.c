// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/build-id-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/symbols/elf-file.h"
#include "util/symbols/running.h"

#define COPY_STEP (256 * MIB)

/* What is to be stored: the file open as `fd`, or else bytes. */
struct contents {
	int fd;
	const void *bytes;
	size_t size;
};

char *build_id_cache__directory(const char *chosen, const char *symfs)
{
	const char *parent = symfs ?: getenv("HOME");

	if (chosen)
		return must_strdup(chosen);
	return parent && *parent ? must_asprintf("%s/.debug", parent) : NULL;
}

char *build_id_cache__path(const char *directory, const struct build_id *id, const char *member)
{
	struct build_id_text text = build_id__text(id);

	return must_asprintf("%s/.build-id/%.2s/%s%s%s", directory, text.hex, text.hex + 2,
			     *member ? "/" : "", member);
}

/* The cache holds copies of private programs and the kernel's addresses, hence the mode. */
static int make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		bool failed;

		*slash = '\0';
		failed = mkdir(path, 0700) && errno != EEXIST;
		*slash = '/';
		if (failed)
			return -1;
	}
	return 0;
}

/* perf makes a hard link, which a program that is rewritten in place changes too. */
static int write_contents(int fd, const struct contents *contents)
{
	off_t offset = 0;
	ssize_t copied;

	if (contents->fd < 0)
		return file__write_all(fd, contents->bytes, contents->size);
	if (!ioctl(fd, FICLONE, contents->fd))
		return 0;
	do
		copied = TEMP_FAILURE_RETRY(sendfile(fd, contents->fd, &offset, COPY_STEP));
	while (copied > 0);
	return copied;
}

/* The file appears whole or not at all. */
static int write_file(char *path, const struct contents *contents, struct error *err)
{
	char *draft = must_asprintf("%s.XXXXXX", path);
	int fd = make_parents(path) ? -1 : mkostemp(draft, O_CLOEXEC);
	int status = 0;

	if (fd < 0 || write_contents(fd, contents) || rename(draft, path)) {
		status = error__system(err, "cannot write %s", path);
		unlink(draft);
	}
	if (fd >= 0)
		close(fd);
	free(draft);
	return status;
}

static int link_folder(const char *directory, const char *folder, const struct build_id *id,
		       struct error *err)
{
	char *link = build_id_cache__path(directory, id, "");
	char *target = must_asprintf("../../%s", folder);
	int status = 0;

	unlink(link);
	if (make_parents(link) || (symlink(target, link) && errno != EEXIST))
		status = error__system(err, "cannot link %s", link);
	free(target);
	free(link);
	return status;
}

static int store(const char *directory, const char *name, const struct build_id *id,
		 const char *member, const struct contents *contents, struct error *err)
{
	char *folder = must_asprintf("%s/%s", name + (name[0] == '/'), build_id__text(id).hex);
	char *path = must_asprintf("%s/%s/%s", directory, folder, member);
	int status = write_file(path, contents, err) ?: link_folder(directory, folder, id, err);

	free(path);
	free(folder);
	return status;
}

static bool holds(const char *directory, const struct build_id *id, const char *member)
{
	char *path = build_id_cache__path(directory, id, member);
	struct build_id held = build_id__of_file(path);

	free(path);
	return build_id__equal(&held, id);
}

int build_id_cache__add(const char *directory, const char *path, const struct build_id *id,
			struct error *err)
{
	bool is_vdso = !strcmp(path, VDSO_NAME);
	const char *member = is_vdso ? "vdso" : "elf";
	struct elf_file *file;
	int status, fd;

	if (holds(directory, id, member))
		return 0;
	fd = is_vdso ? -1 : file__open_regular(path);
	if (!is_vdso && fd < 0)
		return error__system(err, "cannot open %s", path);
	file = is_vdso ? running_vdso__open() : elf_file__from_fd(fd);
	if (file && build_id__equal(&file->build_id, id))
		status = store(directory, path, id, member,
			       &(struct contents){ fd, file->bytes, file->size }, err);
	else
		status = error__set(err, "%s has changed since it was mapped", path);
	elf_file__close(file);
	if (fd >= 0)
		close(fd);
	return status;
}

int build_id_cache__add_kallsyms(const char *directory, const struct build_id *id,
				 struct error *err)
{
	char *path = build_id_cache__path(directory, id, "kallsyms");
	bool is_held = !access(path, R_OK);
	struct contents contents = { .fd = -1 };
	char *text;
	int status = 0;

	free(path);
	if (is_held)
		return 0;
	text = file__read_all("/proc/kallsyms", &contents.size);
	if (!text)
		return error__system(err, "cannot read /proc/kallsyms");
	contents.bytes = text;
	/* A list whose addresses are hidden would keep a later, useful one out. */
	if (contents.size &&
	    strtoull((char *)memrchr(text, '\n', contents.size - 1) ?: text, NULL, 16))
		status = store(directory, KERNEL_NAME, id, "kallsyms", &contents, err);
	free(text);
	return status;
}
