// SPDX-License-Identifier: GPL-2.0
/*
 * Samples are drained up to a round after they were taken, when their process may be gone and its
 * files replaced. A binary is the best source, as it gives whole functions and outlasts the
 * process, but it is used only if it is the file that was mapped and has not changed since. All
 * other code (JIT, a deleted binary, a function with no bounds) is read from the process, in
 * windows that are compared with it again in each round.
 */
#include "util/record/timer-code.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/record/timer.h"
#include "util/symbols/code-image.h"
#include "util/symbols/running.h"

#define LARGEST_FUNCTION MIB
/* About 150 MB. Beyond it, what has been decoded is dropped. */
#define MOST_INSTRUCTIONS (2 * MIB)

/* A window serves the samples in one block, and has room for a loop around them. */
#define BLOCK 256
#define WINDOW_BEFORE 256
#define WINDOW_AFTER 512
#define WINDOW_SIZE (WINDOW_BEFORE + BLOCK + WINDOW_AFTER)

/* Files and windows are checked for changes once a round. */
#define CHECK_AGAIN_NS (TIMER_ROUND_MS * 1000000UL / 2)

struct file_version {
	u64 device;
	u64 inode;
	u64 size;
	u64 modified;
};

struct binary_file {
	struct file_version version;
	struct code_image *image; /* NULL if it is not ELF */
};

struct mapped_binary {
	const struct mapping *mapping;
	struct code_image *image; /* NULL if the process has to be read */
	struct file_version version;
	u64 checked_at;
};

struct function {
	const struct code_image *image;
	u64 start;
	struct x86_code code;
};

struct window {
	u64 memory_id;
	u64 block;
	u64 start;
	u64 size;
	u64 hash; /* of its bytes */
	u64 read_at;
	bool in_flux; /* it changed in this round, before or after any one sample */
	struct x86_code code;
};

struct code_cache {
	struct table files;
	struct table mappings;
	struct table functions;
	struct table windows;
	struct code_image *vdso;
	size_t nr_instructions;
	bool told_of_refusal;
};

struct code_cache *code_cache__new(void)
{
	struct code_cache *cache = must_calloc(1, sizeof(*cache));

	cache->files = TABLE_OF(struct binary_file, sizeof(struct file_version) / sizeof(u64));
	cache->mappings = TABLE_OF(struct mapped_binary, 1);
	cache->functions = TABLE_OF(struct function, 2);
	cache->windows = TABLE_OF(struct window, 2);
	cache->vdso = code_image__from_vdso();
	return cache;
}

static void drop_decoded(struct code_cache *cache)
{
	for (size_t i = 0; i < cache->functions.count; i++)
		x86_code__free(&((struct function *)table__at(&cache->functions, i))->code);
	for (size_t i = 0; i < cache->windows.count; i++)
		x86_code__free(&((struct window *)table__at(&cache->windows, i))->code);
	table__free(&cache->functions);
	table__free(&cache->windows);
	cache->nr_instructions = 0;
}

void code_cache__free(struct code_cache *cache)
{
	drop_decoded(cache);
	for (size_t i = 0; i < cache->files.count; i++)
		code_image__free(((struct binary_file *)table__at(&cache->files, i))->image);
	table__free(&cache->files);
	table__free(&cache->mappings);
	code_image__free(cache->vdso);
	free(cache);
}

static u64 nanoseconds(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static struct file_version version_of(const struct stat *status)
{
	return (struct file_version){ status->st_dev, status->st_ino, status->st_size,
				      nanoseconds(status->st_mtim) };
}

static bool is_what_ran(const struct code_request *request, const char *path,
			const struct stat *status)
{
	const struct mapping *mapping = request->mapping;
	struct build_id id;

	if (nanoseconds(status->st_ctim) > request->sampled_by)
		return false;
	if (mapping->inode)
		return mapping->inode == status->st_ino;
	id = build_id__of_file(path);
	return id.size && build_id__equal(&id, &mapping->dso->build_id);
}

static void open_binary(struct code_cache *cache, const struct code_request *request,
			const char *path, struct mapped_binary *binary)
{
	int fd = file__open_regular(path);
	struct binary_file *file;
	struct stat status;

	if (fd < 0)
		return;
	if (!fstat(fd, &status) && is_what_ran(request, path, &status)) {
		binary->version = version_of(&status);
		file = table__get(&cache->files, &binary->version);
		file->image = file->image ?: code_image__from_fd(fd);
		binary->image = file->image;
	}
	close(fd);
}

static struct mapped_binary *binary_of(struct code_cache *cache, const struct code_request *request)
{
	const struct mapping *mapping = request->mapping;
	struct mapped_binary *binary = table__find(&cache->mappings, &mapping);
	char *in_its_root;

	if (binary)
		return binary;
	binary = table__get(&cache->mappings, &mapping);
	if (mapping->dso->kind == DSO_VDSO && request->word_size == sizeof(u64))
		binary->image = cache->vdso;
	if (mapping->dso->kind != DSO_FILE || mapping->prot & PROT_WRITE)
		return binary;
	open_binary(cache, request, mapping->dso->path, binary);
	if (!binary->image) {
		in_its_root = must_asprintf("/proc/%d/root%s", request->pid, mapping->dso->path);
		open_binary(cache, request, in_its_root, binary);
		free(in_its_root);
	}
	return binary;
}

/* An image is a mapping of its file: it survives a deletion, but not `cp` onto it. */
static bool is_overwritten(const struct mapped_binary *binary)
{
	struct file_version now;
	struct stat status;

	if (stat(binary->mapping->dso->path, &status))
		return false;
	now = version_of(&status);
	return now.device == binary->version.device && now.inode == binary->version.inode &&
	       memcmp(&now, &binary->version, sizeof(now)) != 0;
}

static const struct x86_code *from_binary(struct code_cache *cache,
					  const struct code_request *request, u64 *base)
{
	struct mapped_binary *binary = binary_of(cache, request);
	u64 offset = mapping__dso_address(request->mapping, request->ip);
	struct function key = { .image = binary->image }, *function;
	struct code_function bounds;

	if (binary->image && request->now - binary->checked_at > CHECK_AGAIN_NS) {
		binary->checked_at = request->now;
		if (is_overwritten(binary))
			binary->image = NULL;
	}
	if (!binary->image || !code_image__function(binary->image, offset, &bounds) ||
	    bounds.end - bounds.start > LARGEST_FUNCTION)
		return NULL;
	key.start = bounds.start;
	function = table__find(&cache->functions, &key);
	if (!function) {
		function = table__get(&cache->functions, &key);
		x86_code__from_function(&function->code, bounds.bytes, bounds.end - bounds.start,
					code_image__is_32bit(binary->image) ? 4 : 8);
		cache->nr_instructions += function->code.nodes.capacity;
	}
	*base = request->ip - (offset - bounds.start);
	/* Handwritten functions may have data among their instructions. */
	return x86_code__find(&function->code, request->ip - *base) == X86_NOWHERE
		       ? NULL
		       : &function->code;
}

bool code_request__read(const void *context, u64 address, void *to, size_t size)
{
	struct iovec ours = { to, size }, theirs = { (void *)address, size };
	const struct code_request *request = context;

	errno = 0;
	return !request->replaced &&
	       process_vm_readv(request->pid, &ours, 1, &theirs, 1, 0) == (ssize_t)size;
}

static bool read_code(struct code_cache *cache, const struct code_request *request, u64 address,
		      void *to, size_t size)
{
	if (code_request__read(request, address, to, size))
		return true;
	if (errno == EPERM && !cache->told_of_refusal) {
		notice("not permitted to read the code of process %d, so samples outside its binaries are 'unknown'; see kernel.yama.ptrace_scope",
		       request->pid);
		cache->told_of_refusal = true;
	}
	return false;
}

/* If the process cannot be read any more, the window stays as it was last seen. */
static void refresh_window(struct code_cache *cache, const struct code_request *request,
			   struct window *window)
{
	const struct mapping *mapping = request->mapping;
	u64 start = window->block - min_u64(WINDOW_BEFORE, window->block - mapping->start);
	u64 size = min_u64(window->block + BLOCK + WINDOW_AFTER, mapping->end) - start;
	u64 words[WINDOW_SIZE / sizeof(u64)] = { 0 }, hash;

	window->read_at = request->now;
	if (!read_code(cache, request, start, words, size))
		return;
	hash = hash_words(words, ARRAY_SIZE(words));
	window->in_flux = window->size && hash != window->hash;
	if (hash == window->hash &&
	    x86_code__find(&window->code, request->ip - start) != X86_NOWHERE)
		return;
	cache->nr_instructions -= window->code.nodes.capacity;
	x86_code__free(&window->code);
	x86_code__from_window(&window->code, (const u8 *)words, size, request->word_size,
			      request->ip - start, start == mapping->start);
	cache->nr_instructions += window->code.nodes.capacity;
	window->start = start;
	window->size = size;
	window->hash = hash;
}

static const struct x86_code *from_process(struct code_cache *cache,
					   const struct code_request *request, u64 *base)
{
	u64 key[] = { request->memory_id, request->ip - request->ip % BLOCK };
	struct window *window = table__get(&cache->windows, key);

	if (request->now - window->read_at > CHECK_AGAIN_NS)
		refresh_window(cache, request, window);
	*base = window->start;
	return window->in_flux ? NULL : &window->code;
}

const struct x86_code *code_cache__find(struct code_cache *cache,
					const struct code_request *request, u64 *base)
{
	if (cache->nr_instructions > MOST_INSTRUCTIONS)
		drop_decoded(cache);
	return from_binary(cache, request, base) ?: from_process(cache, request, base);
}
