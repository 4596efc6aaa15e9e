// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel is asked for every field that a sample will have in the file, and for the registers
 * and the top of the stack. Those two are cut out here, and the others filled in from them.
 */
#include "util/record/timer.h"

#include <endian.h>

#include "util/insn/x86-blame.h"
#include "util/machine/timeline.h"
#include "util/record/timer-code.h"

#define PRIVATE_PARTS (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define FILLED_PARTS (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_RAW)

/* Enough for the variables of most unoptimised functions. */
#define STACK_BYTES 256

/* The kernel's x86 registers less its six segment registers, which lie before %r8. */
#define REGISTER_MASK 0xff03ff

struct sampled_registers {
	u64 abi;
	u64 ax, bx, cx, dx, si, di, bp, sp, ip, flags;
	u64 numbered[8];
};

struct sampled_stack {
	u64 size;
	u8 bytes[]; /* then a u64: how many of them could be read */
};

struct thread_notes {
	u64 tid;
	struct x86_notes notes;
};

struct timer {
	struct stage stage;
	struct timer_options options;
	const struct event_list *events;
	struct symbol_options symbol_options;
	struct env env;
	struct dso_table *dsos;
	struct timeline *timeline;
	struct code_cache *code;
	struct table notes;
	u64 position;
	bool has_news;
	s64 clock_offset; /* a sample's time plus this is its wall time, or a little later */
	u64 rewritten[(UINT16_MAX + 1) / sizeof(u64)];
};

int timer__attr_to_open(struct perf_event_attr *attr, struct error *err)
{
	if (attr->sample_type & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE))
		return error__usage(
			err,
			"the timer sampler cannot measure physical addresses or data page sizes");
	if (attr->sample_type & (PRIVATE_PARTS | PERF_SAMPLE_REGS_INTR)) {
		error__usage(err, "the timer sampler never writes registers or stacks to the file");
		return error__advise(err, "For call chains, use -g.");
	}
	if (attr->exclude_user)
		return error__usage(err, "the timer sampler samples user code only");
	attr->sample_type &= ~PERF_SAMPLE_WEIGHT_TYPE;
	attr->sample_type |=
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | FILLED_PARTS | PRIVATE_PARTS;
	attr->sample_regs_user = REGISTER_MASK;
	attr->sample_stack_user = STACK_BYTES;
	attr->exclude_kernel = 1;
	attr->exclude_hv = 1;
	attr->precise_ip = 0;
	return 0;
}

void timer__attr_in_file(struct perf_event_attr *attr)
{
	attr->sample_type &= ~PRIVATE_PARTS;
	attr->sample_regs_user = 0;
	attr->sample_stack_user = 0;
}

static bool is_timer_event(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK &&
	       (attr->sample_type & FILLED_PARTS) == FILLED_PARTS;
}

static int timer__start(struct stage *stage, const struct event_list *events, struct text *out,
			struct error *err)
{
	static const char property[] = "sampler=timer";
	struct timer *timer = (struct timer *)stage;

	timer->events = events;
	timer->dsos = dso_table__new(&timer->symbol_options, &timer->env, err);
	if (!timer->dsos)
		return -1;
	timer->timeline = timeline__new(events, timer->dsos);
	extension__write(out, EXTENSION_PROPERTIES, property, sizeof(property));
	return 0;
}

static void timer__observe(struct stage *stage, const struct record *record)
{
	struct timer *timer = (struct timer *)stage;
	bool maps = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;

	if (!timeline__wants(record->type) || (maps && record->misc & PERF_RECORD_MISC_MMAP_DATA))
		return;
	timeline__add(timer->timeline, record, timer->position++);
	timer->has_news = true;
}

static struct x86_snapshot snapshot_of(const struct sampled_registers *regs,
				       const struct sampled_stack *stack)
{
	struct x86_snapshot snapshot = {
		.registers = { regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si,
			       regs->di },
		.flags = regs->flags,
		.ip = regs->ip,
		.stack = stack->bytes,
		.stack_size = stack->size ? load_u64(stack->bytes + stack->size) : 0,
	};

	memcpy(&snapshot.registers[X86_R8], regs->numbered, sizeof(regs->numbered));
	return snapshot;
}

/* Fills in who ran the sampled code, and when. The mapping is NULL if no record told of one. */
static void place_sample(struct timer *timer, const struct record *sample,
			 const struct sample_layout *layout, struct code_request *request)
{
	const s32 *ids = (const s32 *)((const u8 *)sample + layout->field[SAMPLE_PID_TID]);
	struct moment moment = { sample__field(sample, layout, SAMPLE_TIME), timer->position };
	struct timeline *timeline = timer->timeline;
	const struct task *task;
	struct timespec now;
	step_t step;

	if (timer->has_news)
		timeline__advance(timeline, UINT64_MAX);
	timer->has_news = false;
	step = timeline__step_at(timeline, moment).step;
	task = timeline__task(timeline, ids[0], ids[1], step);
	request->mapping = address_space__find(task->space, request->ip, step).mapping;
	request->pid = ids[0];
	request->tid = ids[1];
	request->memory_id = task->memory_id;
	request->replaced = timeline__task(timeline, ids[0], ids[0], STEP_NEVER - 1)->memory_id !=
			    task->memory_id;

	clock_gettime(CLOCK_REALTIME, &now);
	request->now = now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
	if ((s64)(request->now - moment.time) < timer->clock_offset)
		timer->clock_offset = request->now - moment.time;
	request->sampled_by = moment.time + timer->clock_offset;
}

static struct x86_blame blame_sample(struct timer *timer, const struct record *sample,
				     const struct sample_layout *layout)
{
	const struct sampled_registers *regs = sample__part(sample, layout, SAMPLE_REGS_USER);
	struct x86_blame unknown = { .precision = PRECISION_UNKNOWN,
				     .ip = sample__field(sample, layout, SAMPLE_IP) };
	struct code_request request = { .ip = unknown.ip };
	struct x86_snapshot snapshot;
	struct thread_notes *thread;
	const struct x86_code *code;
	u64 base;

	if (regs->abi == PERF_SAMPLE_REGS_ABI_NONE || regs->ip != request.ip)
		return unknown;
	request.word_size = regs->abi == PERF_SAMPLE_REGS_ABI_32 ? sizeof(u32) : sizeof(u64);
	place_sample(timer, sample, layout, &request);
	code = request.mapping ? code_cache__find(timer->code, &request, &base) : NULL;
	if (!code)
		return unknown;
	snapshot = snapshot_of(regs, sample__part(sample, layout, SAMPLE_STACK_USER));
	thread = table__get(&timer->notes, &(u64){ request.tid });
	return x86_blame__find(code, base, &snapshot,
			       &(struct x86_memory){ code_request__read, &request },
			       &thread->notes);
}

static u64 data_source_of(const struct x86_access *access)
{
	u64 source = PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA) | PERF_MEM_S(SNOOP, NA) |
		     PERF_MEM_S(TLB, NA) | PERF_MEM_S(BLK, NA);

	if (!access->load && !access->store)
		return source | PERF_MEM_S(OP, NA) | PERF_MEM_S(LOCK, NA);
	return source | (access->load ? PERF_MEM_S(OP, LOAD) : 0) |
	       (access->store ? PERF_MEM_S(OP, STORE) : 0) |
	       (access->locked ? PERF_MEM_S(LOCK, LOCKED) : 0);
}

static bool is_wanted(const struct timer_options *options, const struct x86_access *access)
{
	return (!access->load && !access->store) || (access->load && options->loads) ||
	       (access->store && options->stores);
}

/* The chain's first entry, after the mark of its context, repeats the sample's ip. */
static void move_chain_start(u64 *chain, u64 from, u64 to)
{
	if (chain[0] >= 2 && chain[2] == from)
		chain[2] = to;
}

static void fill_in(u8 *sample, const struct sample_layout *layout, const struct x86_blame *blame)
{
	struct timer_raw raw = { blame->precision, 0, htole16(blame->access.size) };
	u64 *ip = (u64 *)(sample + layout->field[SAMPLE_IP]);

	if (layout->part[SAMPLE_CALLCHAIN])
		move_chain_start((u64 *)(sample + layout->part[SAMPLE_CALLCHAIN]), *ip, blame->ip);
	*ip = blame->ip;
	*(u64 *)(sample + layout->field[SAMPLE_ADDR]) = blame->address;
	*(u64 *)(sample + layout->field[SAMPLE_DATA_SRC]) = data_source_of(&blame->access);
	/* The kernel pads an empty raw part to a size and four bytes. */
	memcpy(sample + layout->part[SAMPLE_RAW] + sizeof(u32), &raw, sizeof(raw));
}

static const struct record *timer__rewrite(struct stage *stage, const struct record *sample)
{
	struct timer *timer = (struct timer *)stage;
	const struct event *event = event_list__of_record(timer->events, sample);
	u8 *copy = (u8 *)timer->rewritten;
	struct perf_event_attr opened;
	struct sample_layout layout;
	struct x86_blame blame;
	size_t cut, resume;

	/* A sample that cannot be understood is dropped: it may have registers in it. */
	if (!event)
		return NULL;
	if (!is_timer_event(event))
		return sample;
	opened = event->attr;
	opened.sample_type |= PRIVATE_PARTS;
	opened.sample_regs_user = REGISTER_MASK;
	if (!sample_layout__of_record(&layout, &opened, sample))
		return NULL;
	blame = blame_sample(timer, sample, &layout);
	if (!is_wanted(&timer->options, &blame.access))
		return NULL;

	/* With no weight, the data source is what follows the stack. */
	cut = layout.part[SAMPLE_REGS_USER];
	resume = layout.field[SAMPLE_DATA_SRC];
	memcpy(copy, sample, cut);
	memcpy(copy + cut, (const u8 *)sample + resume, sample->size - resume);
	((struct record *)copy)->size -= resume - cut;
	layout.field[SAMPLE_DATA_SRC] = cut;
	fill_in(copy, &layout, &blame);
	return (const struct record *)copy;
}

static void timer__free(struct stage *stage)
{
	struct timer *timer = (struct timer *)stage;

	code_cache__free(timer->code);
	table__free(&timer->notes);
	if (timer->timeline)
		timeline__free(timer->timeline);
	dso_table__free(timer->dsos);
	free(timer);
}

struct stage *timer__new_stage(const struct timer_options *options)
{
	struct timer *timer = must_calloc(1, sizeof(*timer));

	timer->stage = (struct stage){
		.start = timer__start,
		.observe = timer__observe,
		.rewrite = timer__rewrite,
		.free = timer__free,
	};
	timer->options = *options;
	timer->env.arch = ARCH_X86_64;
	timer->code = code_cache__new();
	timer->notes = TABLE_OF(struct thread_notes, 1);
	timer->clock_offset = INT64_MAX;
	return &timer->stage;
}
