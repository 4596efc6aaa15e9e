// SPDX-License-Identifier: GPL-2.0
/* The fields that say who was running, where and when. */
#include "util/sample/field-place.h"

#define ID_WIDTH 7
#define DEFAULT_TIME_QUANTUM (NSEC_PER_SEC / 10)

static const struct task *task_of(const struct field_value *value)
{
	return (const struct task *)value->part[0];
}

static void print_id_and_name(s32 id, const char *name, struct text *out)
{
	text__signed(out, id, ID_WIDTH);
	text__char(out, ':');
	text__string(out, name);
}

static int compare_ids(s32 a, s32 b)
{
	return (a > b) - (a < b);
}

static void print_pid(UNUSED const struct field_use *use, const struct field_value *value,
		      struct text *out)
{
	print_id_and_name(task_of(value)->thread->tid, task_of(value)->thread->last_comm, out);
}

static int compare_pid(UNUSED const struct field_use *use, const struct field_value *a,
		       const struct field_value *b)
{
	return compare_ids(task_of(a)->thread->tid, task_of(b)->thread->tid);
}

static void print_tgid(const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	const struct task *task = task_of(value);
	s32 pid = task->thread->pid;

	if (pid != task->thread->tid)
		task = timeline__task(use->recording->timeline, pid, pid, task->since);
	print_id_and_name(pid, task->thread->last_comm, out);
}

static int compare_tgid(UNUSED const struct field_use *use, const struct field_value *a,
			const struct field_value *b)
{
	return compare_ids(task_of(a)->thread->pid, task_of(b)->thread->pid);
}

/* perf makes room for a thread's last name, whichever of its names a row shows. */
static int comm_width(UNUSED const struct field_use *use, const struct field_value *value)
{
	return place__name_width((const char *)value->part[1]);
}

static int pid_width(UNUSED const struct field_use *use, const struct field_value *value)
{
	return ID_WIDTH + 1 + place__name_width(task_of(value)->thread->last_comm);
}

static void extract_comm(UNUSED const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct task *task = batch__task(batch, i);

		/* In perf's reports, a thread's first name also holds for the time before. */
		values->part[0][i] = (u64)(task->named ? task->comm : task->thread->first_comm ?: task->comm);
		values->part[1][i] = (u64)task->thread->last_comm;
	}
}

static void print_cpu(UNUSED const struct field_use *use, const struct field_value *value,
		      struct text *out)
{
	text__printf(out, "%.3d", (s32)value->part[0]);
}

static int compare_cpu(UNUSED const struct field_use *use, const struct field_value *a,
		       const struct field_value *b)
{
	return compare_ids(a->part[0], b->part[0]);
}

static void extract_socket(const struct field_use *use, UNUSED unsigned int worker,
			   const struct batch *batch, struct field_values *values)
{
	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] =
			env__cpu(use->recording->env, batch->column[COL_CPU][i]).socket;
}

static void print_transaction(UNUSED const struct field_use *use, const struct field_value *value,
			      struct text *out)
{
	static const char *const flags[] = { "EL ",    "TX ",  "SYNC ",	     "ASYNC ",
					     "RETRY ", "CON ", "CAP-WRITE ", "CAP-READ " };
	u64 transaction = value->part[0];

	for (size_t bit = 0; bit < ARRAY_SIZE(flags); bit++)
		if (transaction & BIT(bit))
			text__string(out, flags[bit]);
	if (transaction && !(transaction & (PERF_TXN_SYNC | PERF_TXN_ASYNC)))
		text__string(out, "NEITHER ");
	if (transaction >> PERF_TXN_ABORT_SHIFT)
		text__printf(out, ":%lx", transaction >> PERF_TXN_ABORT_SHIFT);
}

static void extract_time(const struct field_use *use, UNUSED unsigned int worker,
			 const struct batch *batch, struct field_values *values)
{
	u64 quantum = use->options.time_quantum ?: DEFAULT_TIME_QUANTUM;

	for (size_t i = 0; i < batch->count; i++)
		values->part[0][i] = batch->column[COL_TIME][i] / quantum * quantum;
}

static void print_time(const struct field_use *use, const struct field_value *value,
		       struct text *out)
{
	u64 fraction = value->part[0] % NSEC_PER_SEC;

	text__unsigned(out, value->part[0] / NSEC_PER_SEC, 0);
	text__char(out, '.');
	if (use->options.nanoseconds)
		text__unsigned_zeros(out, fraction, 9);
	else
		text__unsigned_zeros(out, fraction / 1000, 6);
}

static int time_width(const struct field_use *use, UNUSED const struct field_value *value)
{
	return use->options.nanoseconds ? 16 : 12;
}

static void print_parallelism(UNUSED const struct field_use *use, const struct field_value *value,
			      struct text *out)
{
	text__unsigned(out, value->part[0], 0);
}

static void print_cgroup(const struct field_use *use, const struct field_value *value,
			 struct text *out)
{
	const char *path = timeline__cgroup(use->recording->timeline, value->part[0]);

	text__string(out, value->part[0] ? path ?: "unknown" : "N/A");
}

static const struct field fields[] = {
	{
		.name = "pid",
		.header = "    Pid:Command",
		.needs = BIT(COL_TASK),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_pid,
		.compare = compare_pid,
		.width_of = pid_width,
		.may_cut = field__always,
	},
	{
		.name = "comm",
		.header = "Command",
		.needs = BIT(COL_TASK),
		.bits = { 64, 64 },
		.nr_labels = 1,
		.extract = extract_comm,
		.print = field__print_string,
		.compare = field__compare_strings,
		.width_of = comm_width,
		.may_cut = field__always,
	},
	{
		.name = "cpu",
		.header = "CPU",
		.kind = FIELD_NUMBER,
		.flags = FIELD_FIXED_WIDTH | FIELD_RIGHT_ALIGNED,
		.needs = BIT(COL_CPU),
		.bits = { 32 },
		.extract = field__extract_needs,
		.print = print_cpu,
		.compare = compare_cpu,
	},
	{
		.name = "socket",
		.header = "Socket",
		.kind = FIELD_NUMBER,
		.flags = FIELD_FIXED_WIDTH | FIELD_RIGHT_ALIGNED,
		.needs = BIT(COL_CPU),
		.bits = { 32 },
		.extract = extract_socket,
		.print = print_cpu,
		.compare = compare_cpu,
	},
	{
		.name = "transaction",
		.header = "Transaction                ",
		.flags = FIELD_DESCENDING,
		.needs = BIT(COL_TRANSACTION),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_transaction,
	},
	{
		.name = "time",
		.header = "Time",
		.flags = FIELD_RAGGED,
		.needs = BIT(COL_TIME),
		.bits = { 64 },
		.extract = extract_time,
		.print = print_time,
		.width_of = time_width,
		.may_cut = field__always,
	},
	{
		.name = "tgid",
		.header = "   Tgid:Command",
		.flags = FIELD_FIXED_WIDTH,
		.needs = BIT(COL_TASK),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_tgid,
		.compare = compare_tgid,
		.may_cut = field__always,
	},
	{
		.name = "parallelism",
		.header = "Parallelism",
		.kind = FIELD_NUMBER,
		.flags = FIELD_RIGHT_ALIGNED,
		.needs = BIT(COL_PARALLELISM),
		.bits = { 32 },
		.extract = field__extract_needs,
		.print = print_parallelism,
	},
	{
		.name = "cgroup",
		.header = "Cgroup",
		.width = 6,
		.needs = BIT(COL_CGROUP),
		.bits = { 64 },
		.extract = field__extract_needs,
		.print = print_cgroup,
	},
};

const struct field_set task_fields = { fields, ARRAY_SIZE(fields) };
