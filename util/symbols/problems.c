// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/binary.h"

#define MAX_NAMED_PER_PROBLEM 8

static const struct {
	const char *what;
	const char *advice;
} problems[NR_PROBLEMS] = {
	[PROBLEM_MISSING] = { "is missing", "--symfs DIR, or unpack a 'perf archive' in ~/.debug" },
	[PROBLEM_UNREADABLE] = { "cannot be read", "--symfs DIR, or change the permissions" },
	[PROBLEM_CHANGED] = { "has changed since it was recorded",
			      "--symfs DIR, or unpack a 'perf archive' in ~/.debug" },
	[PROBLEM_OTHER_KERNEL] = { "is not known to be the running kernel",
				   "--kallsyms FILE or --vmlinux FILE" },
	[PROBLEM_HIDDEN_KERNEL] = { "has its addresses hidden by kernel.kptr_restrict",
				    "--vmlinux FILE, or --kallsyms with a copy made by root" },
	[PROBLEM_EMPTY_KALLSYMS] = { "has no addresses in the --kallsyms file",
				     "a copy of /proc/kallsyms made by root" },
	[PROBLEM_WRONG_VMLINUX] = { "differs: the --vmlinux file is not the recorded kernel",
				    "the vmlinux with that build id" },
};

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *describe_binary(const struct binary *binary)
{
	struct build_id id = binary__recorded_id(binary);

	return must_asprintf("No symbols: %s%s%s%s %s", binary->dso.path,
			     id.size ? " (build id " : "", build_id__text(&id).hex,
			     id.size ? ")" : "", problems[binary->problem].what);
}

static void describe_problem(struct dso_table *table, enum binary_problem problem, strings_t *lines)
{
	strings_t found = { 0 };

	for (struct binary *binary = table->newest; binary; binary = binary->older)
		if (binary->problem == problem)
			vec__push(&found, describe_binary(binary));
	vec__sort(&found, compare_strings);
	for (size_t i = 0; i < min_u64(found.count, MAX_NAMED_PER_PROBLEM); i++)
		vec__push(lines, must_strdup(found.at[i]));
	if (found.count > MAX_NAMED_PER_PROBLEM)
		vec__push(lines, must_asprintf("  The same goes for %zu more.",
					       found.count - MAX_NAMED_PER_PROBLEM));
	if (found.count)
		vec__push(lines,
			  must_asprintf("  To supply symbols, use %s.", problems[problem].advice));
	strings__free(&found);
}

void dso_table__describe_problems(struct dso_table *table, strings_t *lines)
{
	for (enum binary_problem problem = PROBLEM_MISSING; problem < NR_PROBLEMS; problem++)
		describe_problem(table, problem, lines);
}
