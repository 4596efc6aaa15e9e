// SPDX-License-Identifier: GPL-2.0
/*
 * Single-steps a program, takes a sample at every instruction, and counts how often the sampler's
 * answer differs from what the processor did before and after.
 *
 *	single-step [--after-stop] [--as-jit] STEPS COMMAND...
 *
 * --after-stop starts at the program's SIGSTOP. --as-jit withholds the binaries.
 */
#include <stdio.h>

#include "tests/timer/tracee.h"
#include "util/insn/x86-blame.h"
#include "util/record/timer-code.h"

struct step {
	u64 ip;
	struct x86_insn insn;
	u64 address;
	u64 source; /* the other address of a string copy */
	struct x86_blame blame;
	bool is_jumped_to;
};

struct checker {
	struct tracee tracee;
	bool as_jit;
	struct code_cache *cache;
	struct x86_notes notes;
	struct arena arena;
	VEC(struct mapping *) mappings;
	VEC(struct step) steps;
	size_t wrong_values;
};

static void read_mappings(struct checker *checker)
{
	char line[4096], path[4096];
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", checker->tracee.pid);
	maps = fopen(path, "r");
	while (maps && fgets(line, sizeof(line), maps)) {
		struct mapping *mapping = arena__alloc(&checker->arena, sizeof(*mapping));
		struct dso *dso = arena__alloc(&checker->arena, sizeof(*dso));

		if (sscanf(line, "%lx-%lx r-xp %lx %*s %lu %4095s", &mapping->start, &mapping->end,
			   &mapping->pgoff, &mapping->inode, path) != 5)
			continue;
		dso->path = arena__string(&checker->arena, path, strlen(path));
		dso->kind = checker->as_jit ? DSO_JIT : path[0] == '/' ? DSO_FILE : DSO_VDSO;
		mapping->dso = dso;
		mapping->bias = mapping->start - mapping->pgoff;
		vec__push(&checker->mappings, mapping);
	}
	if (maps)
		fclose(maps);
}

static const struct mapping *find_mapping(struct checker *checker, u64 ip)
{
	for (int attempt = 0; attempt < 2; attempt++) {
		vec__each(mapping, &checker->mappings)
			if (ip >= (*mapping)->start && ip < (*mapping)->end)
				return *mapping;
		read_mappings(checker);
	}
	abort();
}

static void sample(struct checker *checker, const struct x86_snapshot *snapshot, struct step *step)
{
	struct code_request request = {
		.mapping = find_mapping(checker, snapshot->ip),
		.ip = snapshot->ip,
		.now = NSEC_PER_SEC + checker->steps.count * (NSEC_PER_SEC / 4000),
		.sampled_by = UINT64_MAX,
		.pid = checker->tracee.pid,
		.word_size = sizeof(u64),
	};
	const struct x86_code *code;
	u64 base;

	code = code_cache__find(checker->cache, &request, &base);
	step->blame.precision = PRECISION_UNKNOWN;
	if (code)
		step->blame = x86_blame__find(code, base, snapshot,
					      &(struct x86_memory){ code_request__read, &request },
					      &checker->notes);
	if (step->blame.precision == PRECISION_NONE)
		step->is_jumped_to =
			code->nodes.at[x86_code__find(code, step->ip - base)].first_jumper !=
			X86_NOWHERE;
}

static bool take_step(struct checker *checker)
{
	struct x86_snapshot before = tracee__snapshot(&checker->tracee), after;
	struct step step = { .ip = before.ip, .source = before.registers[X86_SI] };
	u8 bytes[X86_MAX_LENGTH];
	struct x86_state state;
	u64 next_ip;

	if (!x86_insn__decode(&step.insn, bytes,
			      tracee__read(&checker->tracee, step.ip, bytes, sizeof(bytes)), 8))
		abort();
	next_ip = step.ip + step.insn.length;
	x86_state__init(&state, &before);
	step.address = x86_state__address(&state, &step.insn.access, next_ip).bits;
	sample(checker, &before, &step);
	vec__push(&checker->steps, step);
	x86_state__step(&state, &step.insn, next_ip);
	if (!tracee__step(&checker->tracee))
		return false;
	after = tracee__snapshot(&checker->tracee);
	if (step.insn.operation < X86_CALL && !state_agrees(&state, &after)) {
		fprintf(stderr, "wrong value at %lx\n", step.ip);
		checker->wrong_values++;
	}
	return true;
}

static bool is_access(const struct step *step, const struct x86_blame *blame)
{
	return step->ip == blame->ip && (step->address == blame->address ||
					 (step->insn.paired && step->source == blame->address));
}

static bool is_right(const struct step *step, const struct step *end)
{
	const struct x86_blame *blame = &step->blame;
	const struct step *last = step - 1;

	switch (blame->precision) {
	case PRECISION_EXACT:
		return is_access(last, blame) || (step->insn.repeated && is_access(step, blame)) ||
		       (last->insn.operation == X86_BRANCH && is_access(last - 1, blame));
	case PRECISION_NEXT:
		if (is_access(last, blame))
			return true;
		/* Before the instruction has run again, it or a copy of it uses the address. */
		for (; step < end; step++) {
			if (step->insn.access.size && step->address == blame->address)
				return true;
			if (step->ip == blame->ip)
				return false;
		}
		return true;
	case PRECISION_NONE:
		/* Overlooked on purpose: transfers through memory, and `i = 0` before a loop. */
		return !x86_insn__accesses_memory(&last->insn) ||
		       last->insn.operation >= X86_JUMP ||
		       (step->is_jumped_to && last->insn.access.store &&
			x86_access__is_through_stack(&last->insn.access));
	default:
		return true;
	}
}

static void report(const struct checker *checker)
{
	static const char *const names[] = { NULL, "exact", "next", "unknown", "none" };
	const struct step *end = checker->steps.at + checker->steps.count;
	size_t all[NR_PRECISIONS] = { 0 }, wrong[NR_PRECISIONS] = { 0 };

	for (const struct step *step = checker->steps.at + 2; step < end; step++) {
		enum precision precision = step->blame.precision;

		all[precision]++;
		if (!is_right(step, end)) {
			fprintf(stderr, "wrong %s at %lx, after %lx\n", names[precision], step->ip,
				step[-1].ip);
			wrong[precision]++;
		}
	}
	for (int i = PRECISION_EXACT; i < NR_PRECISIONS; i++)
		printf("%s %zu\nwrong-%s %zu\n", names[i], all[i], names[i], wrong[i]);
	printf("wrong-values %zu\n", checker->wrong_values);
}

int main(UNUSED int argc, char **argv)
{
	struct checker checker = { .cache = code_cache__new() };
	bool after_stop = false;
	size_t count;

	for (argv++; argv[0][0] == '-'; argv++) {
		after_stop |= !strcmp(argv[0], "--after-stop");
		checker.as_jit |= !strcmp(argv[0], "--as-jit");
	}
	count = strtoul(*argv++, NULL, 10);
	if (!tracee__fork(&checker.tracee)) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(argv[0], argv);
		_exit(1);
	}
	if (!tracee__continue(&checker.tracee) ||
	    (after_stop && !tracee__continue(&checker.tracee)))
		return 1;
	while (checker.steps.count < count && take_step(&checker))
		;
	tracee__kill(&checker.tracee);
	report(&checker);
	code_cache__free(checker.cache);
	arena__free(&checker.arena);
	vec__free(&checker.mappings);
	vec__free(&checker.steps);
	return 0;
}
