// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/access-log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "util/arm-spe/operation.h"
#include "util/base/file.h"
#include "util/base/huge.h"
#include "util/machine/memory-identity.h"
#include "util/sample/data-src.h"

#define BLOCK_SIZE (ACCESSES_PER_BLOCK * sizeof(struct access))
#define BLOCKS_PER_SLAB (HUGE_PAGE_SIZE / BLOCK_SIZE)
#define CONTEXT_KEY_WORDS 4
#define KIND_KEY_WORDS 2
#define MAX_LATENCY (BIT(22) - 1)
#define MAX_COST 0x1p56F

/* One worker's part of one partition. */
struct shelf {
	struct access *open;
	size_t room; /* left in it */
	VEC(struct access *) kept;
	VEC(u64) spilled; /* offsets in the file */
};

struct known_context {
	u64 key[CONTEXT_KEY_WORDS];
	const struct access_context *context;
};

/* Samples that c2c counts alike. */
struct kind {
	u64 key[KIND_KEY_WORDS];
	u64 nr_samples;
	counters_t counters;
	bool hitm;
	bool peer;
	bool writes;
};

struct writer {
	struct table contexts;
	struct table kinds;
	struct arena arena;
	VEC(struct access *) slabs;
	size_t nr_blocks;
	u64 nr_accesses;
	u64 cost;
	u64 latency_cost;
	u64 first_time;
	u64 last_time;
	struct shelf shelves[ACCESS_LOG_PARTITIONS];
};

struct access_log {
	struct session *session;
	u32 line_size;
	unsigned int nr_writers;
	struct writer *writers;
	atomic_long memory_left;

	pthread_mutex_t lock; /* for all that follows */
	int fd;
	u64 file_size;
	int failure; /* an errno */
};

struct access_log *access_log__new(struct session *session, u32 line_size, size_t memory_limit)
{
	struct access_log *log = must_malloc(sizeof(*log));

	*log = (struct access_log){
		.session = session,
		.line_size = line_size,
		.nr_writers = pool__workers(session__pool(session)),
		.memory_left = min_u64(memory_limit, INT64_MAX),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.fd = -1,
	};
	log->writers = must_calloc(log->nr_writers, sizeof(*log->writers));
	for (unsigned int i = 0; i < log->nr_writers; i++) {
		log->writers[i].contexts = TABLE_OF(struct known_context, CONTEXT_KEY_WORDS);
		log->writers[i].kinds = TABLE_OF(struct kind, KIND_KEY_WORDS);
		log->writers[i].first_time = UINT64_MAX;
	}
	return log;
}

static void writer__free(struct writer *writer)
{
	for (size_t i = 0; i < ACCESS_LOG_PARTITIONS; i++) {
		vec__free(&writer->shelves[i].kept);
		vec__free(&writer->shelves[i].spilled);
	}
	vec__each(slab, &writer->slabs)
		free(*slab);
	vec__free(&writer->slabs);
	table__free(&writer->contexts);
	table__free(&writer->kinds);
	arena__free(&writer->arena);
}

void access_log__free(struct access_log *log)
{
	for (unsigned int i = 0; i < log->nr_writers; i++)
		writer__free(&log->writers[i]);
	if (log->fd >= 0)
		close(log->fd);
	free(log->writers);
	free(log);
}

struct session *access_log__session(const struct access_log *log)
{
	return log->session;
}

u32 access_log__line_size(const struct access_log *log)
{
	return log->line_size;
}

static int open_temporary_file(void)
{
	char *path = must_asprintf("%s/memperf-XXXXXX", temporary_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

/* The lock costs little: the kernel takes one for each write to a file anyway. */
static void access_log__spill(struct access_log *log, struct shelf *shelf)
{
	pthread_mutex_lock(&log->lock);
	if (!log->failure && log->fd < 0)
		log->fd = open_temporary_file();
	if (!log->failure && (log->fd < 0 || file__write_all(log->fd, shelf->open, BLOCK_SIZE)))
		log->failure = errno;
	if (!log->failure)
		vec__push(&shelf->spilled, log->file_size);
	log->file_size += BLOCK_SIZE;
	pthread_mutex_unlock(&log->lock);
}

static struct access *writer__new_block(struct writer *writer)
{
	size_t place = writer->nr_blocks++ % BLOCKS_PER_SLAB;

	if (!place)
		vec__push(&writer->slabs, must_malloc_huge(HUGE_PAGE_SIZE));
	return vec__last(&writer->slabs) + place * ACCESSES_PER_BLOCK;
}

static NOINLINE void access_log__make_room(struct access_log *log, struct writer *writer,
					   struct shelf *shelf)
{
	bool over_limit = atomic_fetch_sub(&log->memory_left, BLOCK_SIZE) <= 0;

	if (shelf->open && over_limit) {
		access_log__spill(log, shelf);
	} else {
		if (shelf->open)
			vec__push(&shelf->kept, shelf->open);
		shelf->open = writer__new_block(writer);
	}
	shelf->room = ACCESSES_PER_BLOCK;
}

static NOINLINE const struct access_context *
writer__new_context(struct writer *writer, const struct batch *batch, size_t i)
{
	struct access_context *context = arena__alloc(&writer->arena, sizeof(*context));
	struct memory_identity identity;

	*context = (struct access_context){
		.task = batch__task(batch, i),
		.code = batch__mapping(batch, COL_CODE_MAP, i),
		.data = batch__mapping(batch, COL_DATA_MAP, i),
		.cpumode = batch->column[COL_CPUMODE][i],
	};
	identity = memory_identity__of(context->task, context->data, batch->column[COL_ADDR][i]);
	context->memory = identity.memory;
	context->origin = identity.origin;
	return context;
}

static const struct access_context *writer__context(struct writer *writer,
						    const struct batch *batch, size_t i)
{
	const u64 key[CONTEXT_KEY_WORDS] = {
		batch->column[COL_TASK][i],
		batch->column[COL_CODE_MAP][i],
		batch->column[COL_DATA_MAP][i],
		batch->column[COL_CPUMODE][i] << 1 | is_kernel_address(batch->column[COL_ADDR][i]),
	};
	struct known_context *known = table__get_inline(&writer->contexts, key, CONTEXT_KEY_WORDS);

	if (unlikely(!known->context))
		known->context = writer__new_context(writer, batch, i);
	return known->context;
}

static NOINLINE void kind__decode(struct kind *kind, u64 data_src, u64 spe_op, bool has_address,
				  bool mapped)
{
	struct mem_access access = data_src__access(data_src);

	kind->counters = c2c_counters__of(data_src, has_address, mapped);
	kind->hitm = access.hitm;
	kind->peer = access.peer;
	/* PEBS and SPE report an atomic update as a load. */
	kind->writes =
		access.store || access.locked || (spe_op__decode(spe_op).flags & SPE_OP_ATOMIC);
}

static const struct kind *writer__count(struct writer *writer, const struct batch *batch, size_t i)
{
	bool has_address = batch->column[COL_ADDR][i];
	bool mapped = batch->column[COL_CODE_MAP][i] && batch->column[COL_DATA_MAP][i];
	u64 spe_op = batch->column[COL_SPE_OP][i];
	const u64 key[KIND_KEY_WORDS] = { batch->column[COL_DATA_SRC][i],
					  spe_op << 2 | has_address << 1 | mapped };
	struct kind *kind = table__get_inline(&writer->kinds, key, KIND_KEY_WORDS);

	if (unlikely(!kind->nr_samples++))
		kind__decode(kind, key[0], spe_op, has_address, mapped);
	return kind;
}

/* In place, as a copy of what was just written member by member would stall the processor. */
static void access__fill(struct access *access, const struct kind *kind, u32 line_size,
			 const struct batch *batch, size_t i)
{
	u64 time = batch->column[COL_TIME][i], latency = batch->column[COL_WEIGHT][i];
	u64 cpu = batch->column[COL_CPU][i];
	float cost = (float)(batch->column[COL_PERIOD][i] ?: 1) * (float)(latency ?: 1);

	access->address = batch->column[COL_ADDR][i];
	access->ip = batch->column[COL_IP][i];
	access->time = time ?: hash_word(0, hash_word(0, batch->column[COL_POSITION][i]));
	access->physical = (batch->column[COL_PHYS_ADDR][i] & -(u64)line_size) >> PHYSICAL_SHIFT;
	access->cpu = cpu < MAX_CPUS ? (s64)cpu : -1;
	access->counters = kind->counters;
	access->hitm = kind->hitm;
	access->peer = kind->peer;
	access->latency = min_u64(latency, MAX_LATENCY);
	access->size = min_u64(batch->column[COL_ACCESS_SIZE][i], UINT8_MAX);
	access->writes = kind->writes;
	access->untimed = !time;
	access->step = batch->column[COL_STEP][i];
	access->cost = cost < MAX_COST ? cost : MAX_COST;
}

static struct access *access_log__append(struct access_log *log, struct writer *writer,
					 const struct access_context *context, u64 address)
{
	struct line_id line = access_context__line(context, address, log->line_size);
	struct shelf *shelf = &writer->shelves[line_id__partition(line)];
	struct access *access;

	if (unlikely(!shelf->room))
		access_log__make_room(log, writer, shelf);
	access = &shelf->open[ACCESSES_PER_BLOCK - shelf->room--];
	__builtin_prefetch((char *)access + 2 * sizeof(*access), true);
	access->context = context;
	return access;
}

static void access_log__consume(void *context, unsigned int worker, const struct batch *batch)
{
	struct access_log *log = context;
	struct writer *writer = &log->writers[worker];

	for (size_t i = 0; i < batch->count; i++) {
		const struct kind *kind = writer__count(writer, batch, i);
		u64 address = batch->column[COL_ADDR][i], time = batch->column[COL_TIME][i];
		struct access *access;

		if (!address)
			continue;
		access =
			access_log__append(log, writer, writer__context(writer, batch, i), address);
		access__fill(access, kind, log->line_size, batch, i);
		writer->nr_accesses++;
		writer->cost += access__cost(access, false);
		writer->latency_cost += access__cost(access, true);
		writer->first_time = min_u64(writer->first_time, time ?: UINT64_MAX);
		writer->last_time = max_u64(writer->last_time, time);
	}
}

struct consumer access_log__consumer(struct access_log *log)
{
	return (struct consumer){
		.needs = BIT(COL_POSITION) | BIT(COL_CPUMODE) | BIT(COL_IP) | BIT(COL_CPU) |
			 BIT(COL_TIME) | BIT(COL_ADDR) | BIT(COL_PERIOD) | BIT(COL_WEIGHT) |
			 BIT(COL_DATA_SRC) | BIT(COL_PHYS_ADDR) | BIT(COL_ACCESS_SIZE) |
			 BIT(COL_SPE_OP) | BIT(COL_STEP) | BIT(COL_TASK) | BIT(COL_CODE_MAP) |
			 BIT(COL_DATA_MAP),
		.consume = access_log__consume,
		.context = log,
	};
}

struct access_summary access_log__summary(const struct access_log *log)
{
	struct access_summary summary = { .first_time = UINT64_MAX };
	u64 latency_cost = 0;

	for (const struct writer *w = log->writers; w < log->writers + log->nr_writers; w++) {
		for (u32 i = 0; i < w->kinds.count; i++) {
			const struct kind *kind = table__at(&w->kinds, i);

			c2c_totals__add(&summary.totals, kind->counters, kind->nr_samples);
		}
		summary.nr_accesses += w->nr_accesses;
		summary.cost += w->cost;
		latency_cost += w->latency_cost;
		summary.first_time = min_u64(summary.first_time, w->first_time);
		summary.last_time = max_u64(summary.last_time, w->last_time);
	}
	summary.first_time = min_u64(summary.first_time, summary.last_time);
	summary.has_latencies = latency_cost;
	summary.cost = latency_cost ?: summary.cost;
	return summary;
}

int access_log__run(struct access_log *log, pool_task_fn *task, void *context, struct error *err)
{
	if (!log->failure)
		pool__run(session__pool(log->session), ACCESS_LOG_PARTITIONS, task, context);
	if (!log->failure)
		return 0;
	errno = log->failure;
	error__system(err, "cannot keep samples in a temporary file in %s", temporary_folder());
	return error__advise(err, "Set TMPDIR to a folder with %zu bytes free for each sample.",
			     sizeof(struct access));
}

void access_cursor__start(struct access_cursor *cursor, struct access_log *log, size_t partition)
{
	memset(cursor, 0, offsetof(struct access_cursor, buffer));
	cursor->log = log;
	cursor->partition = partition;
}

static bool access_cursor__point(struct access_cursor *cursor, const struct access *block,
				 size_t count)
{
	cursor->next = block;
	cursor->end = block + count;
	return true;
}

static bool access_cursor__read(struct access_cursor *cursor, u64 offset)
{
	ssize_t got = pread(cursor->log->fd, cursor->buffer, BLOCK_SIZE, offset);

	if (got == BLOCK_SIZE)
		return access_cursor__point(cursor, cursor->buffer, ACCESSES_PER_BLOCK);
	pthread_mutex_lock(&cursor->log->lock);
	cursor->log->failure = got < 0 ? errno : EIO;
	pthread_mutex_unlock(&cursor->log->lock);
	return false;
}

bool access_cursor__refill(struct access_cursor *cursor)
{
	for (; cursor->writer < cursor->log->nr_writers; cursor->writer++, cursor->block = 0) {
		const struct shelf *shelf =
			&cursor->log->writers[cursor->writer].shelves[cursor->partition];
		size_t block = cursor->block++;

		if (block < shelf->kept.count)
			return access_cursor__point(cursor, shelf->kept.at[block],
						    ACCESSES_PER_BLOCK);
		block -= shelf->kept.count;
		if (block < shelf->spilled.count)
			return access_cursor__read(cursor, shelf->spilled.at[block]);
		if (block == shelf->spilled.count && shelf->open)
			return access_cursor__point(cursor, shelf->open,
						    ACCESSES_PER_BLOCK - shelf->room);
	}
	return false;
}

int access__compare(const struct access *a, const struct access *b)
{
	return compare_u64(a->time, b->time)
		       ?: compare_u64(a->cpu, b->cpu)
		       ?: compare_u64(a->context->task->thread->tid, b->context->task->thread->tid)
		       ?: compare_u64(a->step, b->step)
		       ?: compare_u64(a->ip, b->ip)
		       ?: compare_u64(a->address, b->address)
		       ?: compare_u64(a->context->cpumode, b->context->cpumode)
		       ?: compare_u64(a->counters, b->counters)
		       ?: compare_u64(a->hitm << 2 | a->peer << 1 | a->writes,
				      b->hitm << 2 | b->peer << 1 | b->writes)
		       ?: compare_u64(a->size, b->size);
}
