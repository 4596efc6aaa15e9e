// SPDX-License-Identifier: GPL-2.0
/*
 * perf reads its file again to learn which binaries have samples. Here each sampled address sets a
 * bit, by the hash of its 64 KB granule and whatever its process, and a binary is kept if a granule
 * of one of its mappings has its bit. That may keep a binary too many, but never one too few.
 */
#include "util/record/binaries.h"

#include <sys/mman.h>

#include "util/base/names.h"
#include "util/base/ranges.h"
#include "util/base/words.h"
#include "util/data/writer.h"
#include "util/symbols/build-id-cache.h"
#include "util/symbols/running.h"

#define GRANULE_SHIFT 16
#define BITMAP_ORDER 22
/* A mapping with more granules counts as sampled, unseen. */
#define MAX_GRANULES 65536

struct binary {
	const char *path;	  /* interned */
	struct build_id recorded; /* in its mapping records; the key ends here */
	struct build_id id __attribute__((aligned(8)));
	u8 cpumode;
	ranges_t granules;
};

struct binaries {
	struct stage stage;
	const struct event_list *events;
	bool keep_all;
	bool kernel_sampled;
	struct names paths;
	struct table all;
	u64 sampled[BIT(BITMAP_ORDER) / 64];
};

static u64 bit_of(u64 granule)
{
	return hash_word(0, granule) >> (64 - BITMAP_ORDER);
}

static void mark(struct binaries *binaries, u64 address)
{
	u64 bit = bit_of(address >> GRANULE_SHIFT);

	binaries->sampled[bit / 64] |= BIT(bit % 64);
}

static bool is_kernel(const struct binary *binary)
{
	return !strcmp(binary->path, KERNEL_NAME);
}

static bool is_sampled(const struct binaries *binaries, const struct binary *binary)
{
	if (is_kernel(binary))
		return binaries->kernel_sampled;
	vec__each(range, &binary->granules) {
		if (range->last - range->first > MAX_GRANULES)
			return true;
		for (u64 granule = range->first; granule <= range->last; granule++)
			if (binaries->sampled[bit_of(granule) / 64] & BIT(bit_of(granule) % 64))
				return true;
	}
	return false;
}

static struct build_id read_build_id(const struct binary *binary)
{
	struct build_id id;
	char *module;

	if (is_kernel(binary))
		return running_kernel__build_id();
	if (!strcmp(binary->path, VDSO_NAME))
		return running_vdso__build_id();
	if (binary->cpumode != PERF_RECORD_MISC_KERNEL)
		return build_id__of_file(binary->path);
	module = must_strndup(binary->path + 1, strcspn(binary->path + 1, "]"));
	id = running_module__build_id(module);
	free(module);
	return id;
}

static void add_mapping(struct binaries *binaries, const struct record *record, const char *path,
			struct build_id recorded)
{
	const struct perf_record_mmap *mapping = RECORD_AS(mmap, record);
	struct binary key, *binary;

	memset(&key, 0, sizeof(key));
	key.path = names__intern(&binaries->paths, path, PATH_MAX);
	key.recorded = recorded;
	binary = table__get(&binaries->all, &key);
	/* Read it now, before the file can be replaced. */
	if (!binary->granules.count) {
		binary->cpumode = record__cpumode(record);
		binary->id = recorded.size ? recorded : read_build_id(binary);
	}
	vec__push(&binary->granules,
		  (struct range){ mapping->start >> GRANULE_SHIFT,
				  (mapping->start + mapping->len - 1) >> GRANULE_SHIFT });
}

static void binaries__observe(struct stage *stage, const struct record *record)
{
	const struct perf_record_mmap2 *mapping = RECORD_AS(mmap2, record);
	struct binaries *binaries = (struct binaries *)stage;
	struct build_id id = { 0 };
	const char *path;

	if (record->type == PERF_RECORD_MMAP &&
	    record__cpumode(record) == PERF_RECORD_MISC_KERNEL) {
		path = RECORD_AS(mmap, record)->filename;
		add_mapping(binaries, record, starts_with(path, KERNEL_NAME) ? KERNEL_NAME : path,
			    id);
	}
	if (record->type != PERF_RECORD_MMAP2)
		return;
	path = mapping->filename;
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		id = build_id__from(mapping->build_id, mapping->build_id_size);
	if (id.size || !strcmp(path, VDSO_NAME) ||
	    (mapping->prot & PROT_EXEC && path[0] == '/' && path[1] != '/'))
		add_mapping(binaries, record, path, id);
}

static const struct record *binaries__note_sample(struct stage *stage, const struct record *sample)
{
	struct binaries *binaries = (struct binaries *)stage;
	const struct event *event = event_list__of_record(binaries->events, sample);
	struct sample_layout layout;
	const u64 *chain;

	if (!event)
		return sample;
	binaries->kernel_sampled |= record__cpumode(sample) == PERF_RECORD_MISC_KERNEL;
	mark(binaries, sample__field(sample, &event->layout, SAMPLE_IP));
	mark(binaries, sample__field(sample, &event->layout, SAMPLE_ADDR));
	if (!event->layout.part[SAMPLE_CALLCHAIN] ||
	    !sample_layout__of_record(&layout, &event->attr, sample))
		return sample;
	chain = sample__part(sample, &layout, SAMPLE_CALLCHAIN);
	for (u64 i = 1; i <= chain[0]; i++)
		mark(binaries, chain[i]);
	return sample;
}

static int binaries__start(struct stage *stage, const struct event_list *events,
			   UNUSED struct text *out, UNUSED struct error *err)
{
	((struct binaries *)stage)->events = events;
	return 0;
}

static void binaries__free(struct stage *stage)
{
	struct binaries *binaries = (struct binaries *)stage;

	for (u32 i = 0; i < binaries->all.count; i++)
		vec__free(&((struct binary *)table__at(&binaries->all, i))->granules);
	table__free(&binaries->all);
	names__free(&binaries->paths);
	free(binaries);
}

struct binaries *binaries__new(bool keep_all)
{
	struct binaries *binaries = must_calloc(1, sizeof(*binaries));

	binaries->stage = (struct stage){ .start = binaries__start,
					  .observe = binaries__observe,
					  .rewrite = binaries__note_sample,
					  .free = binaries__free };
	binaries->keep_all = keep_all;
	binaries->all = TABLE_OF(struct binary, offsetof(struct binary, id) / sizeof(u64));
	return binaries;
}

struct stage *binaries__stage(struct binaries *binaries)
{
	return &binaries->stage;
}

static bool is_kept(const struct binaries *binaries, const struct binary *binary)
{
	return binary->id.size && (binaries->keep_all || is_sampled(binaries, binary));
}

void binaries__list(struct binaries *binaries, struct text *section)
{
	struct table listed = TABLE_OF(const char *, 1);

	for (u32 i = 0; i < binaries->all.count; i++) {
		const struct binary *binary = table__at(&binaries->all, i);

		/* The list has room for one id for each path. Mapping records tell the others. */
		if (!is_kept(binaries, binary) || table__find(&listed, &binary->path))
			continue;
		table__get(&listed, &binary->path);
		put_build_id(section, binary->path, &binary->id, binary->cpumode);
	}
	table__free(&listed);
}

void binaries__cache(struct binaries *binaries)
{
	char *directory = build_id_cache__directory(NULL, NULL);
	struct error err;
	u32 failures = 0;

	for (u32 i = 0; directory && i < binaries->all.count; i++) {
		const struct binary *binary = table__at(&binaries->all, i);

		/* A memfd has no name to be opened by. */
		if (!is_kept(binaries, binary) || starts_with(binary->path, "/memfd:"))
			continue;
		if (is_kernel(binary))
			failures += !!build_id_cache__add_kallsyms(directory, &binary->id, &err);
		else if (binary->cpumode != PERF_RECORD_MISC_KERNEL)
			failures +=
				!!build_id_cache__add(directory, binary->path, &binary->id, &err);
	}
	if (failures)
		notice("%u of the binaries could not be cached (-N does not try): %s", failures,
		       err.message);
	free(directory);
}
