// SPDX-License-Identifier: GPL-2.0
/* Writes a benchmark's recording, in rounds of one buffer for each CPU, as a recorder would. */
#include <stdio.h>
#include <sys/mman.h>

#include "tests/bench/traffic.h"
#include "tests/unit/spe-encoder.h"
#include "util/base/options.h"
#include "util/data/writer.h"

#define START_TIME (1000 * NSEC_PER_SEC)
#define SAMPLE_INTERVAL 250000
#define SAMPLES_PER_BUFFER 2000
#define SAMPLES_PER_TIME_SLICE 40
#define THREADS_PER_PROCESS 8
#define FIRST_PID 1000
#define SPE_PMU_TYPE 9
#define NEOVERSE_V2 0x410fd4f0

struct shape {
	const char *binary;
	const char *output;
	u64 samples;
	u64 cpus;
	u64 processes;
	u64 mmaps;
	u64 seed;
	bool spe;
	bool many_layouts;
	bool call_chains;
	bool zstd;
};

struct generator {
	struct shape shape;
	struct traffic traffic;
	struct event_list events;
	struct writer *writer;
	struct text out;
	struct text trace;
	u64 aux_offsets[4096];
	u64 nr_started; /* processes */
	u64 nr_mmaps;
};

struct context {
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 time;
};

static u64 base_of(u32 pid)
{
	return 0x550000000000 + pid * 0x10000000UL;
}

static u64 id_of(const struct generator *generator, size_t event, u32 cpu)
{
	return generator->events.all.at[event]->ids.at[cpu];
}

static void put_pair(struct text *out, u32 first, u32 second)
{
	put_u32(out, first);
	put_u32(out, second);
}

static void end_side_band(struct generator *generator, size_t start, struct context at)
{
	put_pair(&generator->out, at.pid, at.tid);
	put_u64(&generator->out, at.time);
	put_pair(&generator->out, at.cpu, 0);
	put_u64(&generator->out, id_of(generator, generator->shape.spe, at.cpu));
	record__end(&generator->out, start);
}

static void add_mmap(struct generator *generator, struct context at, const char *path,
		     struct segment segment, u32 prot)
{
	struct text *out = &generator->out;
	size_t start = record__begin(out, PERF_RECORD_MMAP2,
				     PERF_RECORD_MISC_USER |
					     (prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA));

	put_pair(out, at.pid, at.tid);
	put_u64(out, segment.address);
	put_u64(out, align_up(segment.size, 4 * KIB));
	put_u64(out, segment.offset);
	text__repeat(out, '\0', 3 * sizeof(u64));
	put_pair(out, prot, MAP_PRIVATE);
	put_padded(out, path);
	end_side_band(generator, start, at);
}

static void add_anonymous(struct generator *generator, struct context at, const char *name,
			  u64 address, u64 size)
{
	add_mmap(generator, at, name, (struct segment){ address, size, address },
		 PROT_READ | PROT_WRITE);
}

static void start_process(struct generator *generator, u64 time)
{
	u32 pid = FIRST_PID + generator->nr_started++ * THREADS_PER_PROCESS;
	struct segment code = generator->traffic.code, data = generator->traffic.data;
	struct context at = { pid, pid, 0, time };
	struct text *out = &generator->out;
	size_t start = record__begin(out, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
	char name[16];

	snprintf(name, sizeof(name), "server-%u", pid % 100);
	put_pair(out, pid, pid);
	put_padded(out, name);
	end_side_band(generator, start, at);

	code.address += base_of(pid);
	data.address += base_of(pid);
	add_mmap(generator, at, generator->shape.binary, code, PROT_READ | PROT_EXEC);
	add_mmap(generator, at, generator->shape.binary, data, PROT_READ | PROT_WRITE);
	add_anonymous(generator, at, "//anon", HEAP_START, HEAP_SIZE);
	add_anonymous(generator, at, "[stack]", STACK_START, STACK_SIZE);
	for (u32 tid = pid + 1; tid < pid + THREADS_PER_PROCESS; tid++) {
		start = record__begin(out, PERF_RECORD_FORK, 0);
		put_pair(out, pid, pid);
		put_pair(out, tid, pid);
		put_u64(out, time);
		end_side_band(generator, start, at);
	}
}

static u64 data_src_of(const struct access *access)
{
	static const u64 levels[NR_LEVELS] = {
		PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1) | PERF_MEM_S(SNOOP, NONE),
		PERF_MEM_S(LVL, L2) | PERF_MEM_S(LVLNUM, L2) | PERF_MEM_S(SNOOP, NONE),
		PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) | PERF_MEM_S(SNOOP, NONE),
		PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) | PERF_MEM_S(SNOOP, HITM),
		PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(SNOOP, MISS),
		PERF_MEM_S(LVL, REM_RAM1) | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE) |
			PERF_MEM_S(SNOOP, MISS),
	};
	u64 tlb = access->missed_tlb
			  ? PERF_MEM_S(TLB, L2) | PERF_MEM_S(TLB, MISS)
			  : PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, L2) | PERF_MEM_S(TLB, HIT);

	if (!access->is_store)
		return PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | levels[access->level] | tlb;
	return PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1) |
	       PERF_MEM_S(SNOOP, NA) | tlb |
	       (access->level ? PERF_MEM_S(LVL, MISS) : PERF_MEM_S(LVL, HIT));
}

/* Each instruction has a few ways of being reached, which merge toward the root. */
static void add_call_chain(struct generator *generator, const struct access *access, u64 base)
{
	struct traffic *traffic = &generator->traffic;
	u64 caller = (access->ip - base + traffic__random(traffic) % 3 * 1001) % NR_INSTRUCTIONS;
	size_t depth = 64 - __builtin_clzl(caller | 1);

	put_u64(&generator->out, depth + 2);
	put_u64(&generator->out, PERF_CONTEXT_USER);
	put_u64(&generator->out, access->ip);
	for (; depth--; caller /= 2)
		put_u64(&generator->out,
			base + traffic->code.address + traffic->instructions[caller].offset);
}

static void add_sample(struct generator *generator, struct context at, const struct access *access)
{
	struct text *out = &generator->out;
	size_t start = record__begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

	put_u64(out, id_of(generator, access->is_store, at.cpu));
	put_u64(out, access->ip);
	put_pair(out, at.pid, at.tid);
	put_u64(out, at.time);
	put_u64(out, access->address);
	put_pair(out, at.cpu, 0);
	put_u64(out, 2000 + traffic__random(&generator->traffic) % 500);
	if (generator->shape.call_chains)
		add_call_chain(generator, access, base_of(at.pid));
	put_u64(out, access->is_store ? 0 : access->latency);
	put_u64(out, data_src_of(access));
	record__end(out, start);
}

static void add_spe_record(struct generator *generator, struct context at,
			   const struct access *access)
{
	/* Retired, with TLB and L1D access; then refill, LLC access, LLC miss, remote access. */
	static const u16 events[NR_LEVELS] = { 0x16, 0x1e, 0x11e, 0x11e, 0x31e, 0x71e };
	static const u8 sources[NR_LEVELS] = { 0, 8, 11, 9, 14, 13 };
	u64 variety = generator->shape.many_layouts ? traffic__random(&generator->traffic) : 0;
	struct spe_draft draft = {
		.op_class = 1,
		.events_size = 2 << variety % 3,
		.source_size = 1 + (variety >> 8 & 1),
		.padding = (variety >> 16) % 8,
	};
	u8 *start = (u8 *)text__room(&generator->trace, SPE_MAX_ENCODED_SIZE);

	spe_draft__set(&draft, SPE_PC, access->ip | BIT(63));
	spe_draft__set(&draft, SPE_CONTEXT, at.tid);
	spe_draft__set(&draft, SPE_OPERATION, access->is_store);
	spe_draft__set(&draft, SPE_EVENTS, events[access->level] | access->missed_tlb << 5);
	spe_draft__set(&draft, SPE_ISSUE_LATENCY, 1 + access->latency % 3);
	spe_draft__set(&draft, SPE_TOTAL_LATENCY, access->latency);
	spe_draft__set(&draft, SPE_VIRTUAL_ADDRESS, access->address);
	spe_draft__set(&draft, SPE_TRANSLATION_LATENCY, access->missed_tlb ? 30 : 1);
	if (!(variety & BIT(24)))
		spe_draft__set(&draft, SPE_PHYSICAL_ADDRESS,
			       (access->address & 0xffffffffff) | BIT(63));
	if (!access->is_store)
		spe_draft__set(&draft, SPE_SOURCE, sources[access->level]);
	spe_draft__set(&draft, SPE_TIMESTAMP, at.time);
	generator->trace.length += spe_draft__encode(&draft, start) - start;
}

static int write_buffer(struct generator *generator, u32 cpu, struct error *err)
{
	struct perf_record_auxtrace record = {
		.offset = generator->aux_offsets[cpu], .idx = cpu, .tid = -1, .cpu = cpu
	};
	struct text *out = &generator->out, *trace = &generator->trace;
	int status =
		out->length ? writer__append(generator->writer, out->data, out->length, err) : 0;

	text__repeat(trace, '\0', align_up(trace->length, 8) - trace->length);
	if (!status && trace->length)
		status = writer__append_trace(generator->writer, record,
					      (struct iovec[2]){ { trace->data, trace->length } },
					      err);
	generator->aux_offsets[cpu] += trace->length;
	out->length = trace->length = 0;
	return status;
}

/* Of many processes, the 16 newest run. */
static struct context pick_thread(struct generator *generator, u32 cpu, u64 first_process)
{
	u64 pick = traffic__random(&generator->traffic);
	u32 pid = FIRST_PID +
		  THREADS_PER_PROCESS * (first_process +
					 pick % max_u64(generator->nr_started - first_process, 1));

	return (struct context){ pid, pid + (pick >> 32) % THREADS_PER_PROCESS, cpu, 0 };
}

static int write_round(struct generator *generator, u64 done, u64 count, struct error *err)
{
	const struct shape *shape = &generator->shape;
	u64 time = START_TIME + done / shape->cpus * SAMPLE_INTERVAL;
	u64 first_process = generator->nr_started - min_u64(generator->nr_started, 16);

	while (generator->nr_started <
	       min_u64(shape->processes, 16 + shape->processes * (done + count) / shape->samples))
		start_process(generator, time);
	for (u32 cpu = 0; cpu < shape->cpus; cpu++) {
		struct context at = { 0 };

		for (u64 i = 0; i * shape->cpus + cpu < count; i++, done++) {
			struct access access;

			if (i % SAMPLES_PER_TIME_SLICE == 0)
				at = pick_thread(generator, cpu, first_process);
			at.time = time + i * SAMPLE_INTERVAL + 1 +
				  traffic__random(&generator->traffic) % (SAMPLE_INTERVAL - 1);
			access = traffic__next(&generator->traffic, base_of(at.pid));
			for (; generator->nr_mmaps * shape->samples < shape->mmaps * done;
			     generator->nr_mmaps++)
				add_anonymous(generator, at, "//anon",
					      HEAP_START + traffic__random(&generator->traffic) %
								   (16 * KIB) * 256 * KIB,
					      256 * KIB);
			(shape->spe ? add_spe_record : add_sample)(generator, at, &access);
		}
		if (write_buffer(generator, cpu, err))
			return -1;
	}
	return writer__end_round(generator->writer, err);
}

static void add_event(struct generator *generator, const char *name, u32 type, u64 config,
		      u64 sample_type)
{
	struct event *event = event_list__add(
		&generator->events,
		&(struct perf_event_attr){
			.type = type,
			.size = sizeof(struct perf_event_attr),
			.config = config,
			.sample_period = 4096,
			.sample_type = sample_type | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
				       PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
				       PERF_SAMPLE_CPU | PERF_SAMPLE_DATA_SRC,
			.read_format = PERF_FORMAT_ID,
			.mmap = 1,
			.mmap_data = 1,
			.sample_id_all = 1,
		});

	event->name = must_strdup(name);
	for (u64 cpu = 0; cpu < generator->shape.cpus; cpu++)
		event_list__add_id(&generator->events, event,
				   100 + event->index * generator->shape.cpus + cpu);
}

static void describe_spe(struct generator *generator, struct text *out)
{
	size_t start = record__begin(out, PERF_RECORD_TIME_CONV, 0);

	add_event(generator, "arm_spe_0//", SPE_PMU_TYPE, 0x600000003,
		  PERF_SAMPLE_WEIGHT | PERF_SAMPLE_PHYS_ADDR);
	add_event(generator, "dummy:u", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY,
		  PERF_SAMPLE_WEIGHT);
	/* A tick is a nanosecond. */
	text__append(out, (u64[]){ 0, 1, 0, 0, 0 }, 5 * sizeof(u64));
	text__char(out, 1);
	record__end(out, start);

	start = record__begin(out, PERF_RECORD_AUXTRACE_INFO, 0);
	put_pair(out, 4, 0);
	text__append(out, (u64[]){ 2, 4, SPE_PMU_TYPE, generator->shape.cpus }, 4 * sizeof(u64));
	for (u64 cpu = 0; cpu < generator->shape.cpus; cpu++)
		text__append(out,
			     (u64[]){ 0x1010101010101010, cpu, 4, NEOVERSE_V2, SPE_PMU_TYPE, 1024,
				      0x608aa },
			     7 * sizeof(u64));
	record__end(out, start);
}

static void describe_machine(struct generator *generator)
{
	const struct shape *shape = &generator->shape;
	struct text *numa = writer__feature(generator->writer, FEATURE_NUMA_TOPOLOGY);

	put_string(writer__feature(generator->writer, FEATURE_HOSTNAME), "bench");
	put_string(writer__feature(generator->writer, FEATURE_ARCH),
		   shape->spe ? "aarch64" : "x86_64");
	put_string(writer__feature(generator->writer, FEATURE_CPUID),
		   shape->spe ? "0x00000000410fd4f0" : "GenuineIntel,6,85,4");
	put_pair(writer__feature(generator->writer, FEATURE_NRCPUS), shape->cpus, shape->cpus);
	put_u32(numa, 2);
	for (u64 node = 0; node < 2; node++) {
		char cpus[48];

		snprintf(cpus, sizeof(cpus), "%lu-%lu", node * shape->cpus / 2,
			 (node + 1) * shape->cpus / 2 - 1);
		put_u32(numa, node);
		put_u64(numa, 256 * MIB);
		put_u64(numa, 128 * MIB);
		put_string(numa, cpus);
	}
}

static int generate(struct generator *generator, struct error *err)
{
	const struct shape *shape = &generator->shape;
	u64 fields = PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT_STRUCT |
		     (shape->call_chains ? PERF_SAMPLE_CALLCHAIN : 0);
	u64 round = shape->cpus * SAMPLES_PER_BUFFER;

	if (shape->cpus < 2 || shape->cpus > ARRAY_SIZE(generator->aux_offsets) ||
	    !shape->processes)
		return error__usage(err, "--cpus or --processes is out of range");
	generator->writer = writer__new(shape->output, shape->zstd, err);
	if (!generator->writer ||
	    traffic__init(&generator->traffic, shape->binary, shape->seed, err))
		return -1;
	describe_machine(generator);
	if (shape->spe) {
		describe_spe(generator, &generator->out);
	} else {
		add_event(generator, "cpu/mem-loads,ldlat=30/P", PERF_TYPE_RAW, 0x1cd, fields);
		add_event(generator, "cpu/mem-stores/P", PERF_TYPE_RAW, 0x82d0, fields);
	}
	if (writer__begin(generator->writer, &generator->events, &generator->out, err))
		return -1;
	generator->out.length = 0;
	for (u64 done = 0; done < shape->samples; done += round)
		if (write_round(generator, done, min_u64(round, shape->samples - done), err))
			return -1;
	return writer__publish(generator->writer, err) ?: writer__finish(generator->writer, err);
}

#define AT(member) offsetof(struct shape, member)

static const struct option_spec specs[] = {
	{ 'b', "binary", "FILE", option__string, AT(binary), "The program that seems to run" },
	{ 'o', "output", "FILE", option__string, AT(output),
	  "Where to write; - gives the pipe format" },
	{ 'n', "samples", "N", option__number, AT(samples), "How many samples" },
	{ 0, "cpus", "N", option__number, AT(cpus), "On how many CPUs" },
	{ 0, "processes", "N", option__number, AT(processes), "In how many processes" },
	{ 0, "mmaps", "N", option__number, AT(mmaps), "Remap parts of the heap N times" },
	{ 0, "seed", "N", option__number, AT(seed), "For other traffic" },
	{ 0, "spe", NULL, option__flag, AT(spe), "An Arm SPE trace in place of samples" },
	{ 0, "many-layouts", NULL, option__flag, AT(many_layouts),
	  "Vary the SPE packets at random" },
	{ 'g', "call-chains", NULL, option__flag, AT(call_chains), "Add call chains" },
	{ 'z', "zstd", NULL, option__flag, AT(zstd), "Compress" },
	{ 0 },
};

int main(int argc, char **argv)
{
	static struct generator generator = {
		.shape = { "", "perf.data", .samples = 1000000, .cpus = 32, .processes = 6,
			   .seed = 1 },
	};
	struct command_line line = {
		.command = "generate",
		.description = "Writes a recording of made-up memory traffic.",
		.examples = "generate -b /path/to/program -n 10000000 --spe",
		.groups = (struct option_group[]){ { specs, &generator.shape }, { 0 } },
	};
	struct error err;
	int status = options__parse(&line, argc, argv, &err);

	if (status > 0)
		status = generate(&generator, &err);
	if (generator.writer)
		writer__free(generator.writer);
	if (status < 0)
		error__print(&err);
	return status < 0;
}
