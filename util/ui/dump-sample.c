// SPDX-License-Identifier: GPL-2.0
/* The words for a sample record in `report -D`. */
#include "util/data/branch.h"
#include "util/sample/data-src.h"
#include "util/ui/dump-record.h"
#include "util/ui/register-names.h"

struct view {
	const struct record *record;
	const struct perf_event_attr *attr;
	struct sample_layout layout;
	enum arch arch;
	struct text *out;
};

static u64 field(const struct view *view, enum sample_field which)
{
	return sample__field(view->record, &view->layout, which);
}

/* Empty, and so failed, if the sample lacks the part. */
static struct bytes part(const struct view *view, enum sample_part which)
{
	const u8 *at = sample__part(view->record, &view->layout, which);

	return (struct bytes){ .at = at,
			       .left = at ? record__room_from(view->record, at) : 0,
			       .failed = !at };
}

static void print_summary(const struct view *view)
{
	bool has_ids = view->layout.field[SAMPLE_PID_TID];
	u64 ids = has_ids ? field(view, SAMPLE_PID_TID) : UINT64_MAX;
	struct text *out = view->out;

	text__string(out, "(IP, 0x");
	text__hex(out, view->record->misc, 0);
	text__string(out, "): ");
	text__signed(out, (s32)load_u32(&ids), 0);
	text__char(out, '/');
	text__signed(out, (s32)load_u32((const u8 *)&ids + sizeof(u32)), 0);
	text__string(out, ": ");
	dump__hex(out, field(view, SAMPLE_IP));
	text__string(out, " period: ");
	text__unsigned(out,
		       view->layout.field[SAMPLE_PERIOD] ? field(view, SAMPLE_PERIOD)
							 : view->attr->sample_period,
		       0);
	text__string(out, " addr: ");
	dump__hex(out, field(view, SAMPLE_ADDR));
	text__char(out, '\n');
}

static const char *context_note(u64 address)
{
	static const struct {
		s64 marker;
		const char *note;
	} notes[] = {
		{ PERF_CONTEXT_HV, " (PERF_CONTEXT_HV)" },
		{ PERF_CONTEXT_KERNEL, " (PERF_CONTEXT_KERNEL)" },
		{ PERF_CONTEXT_USER, " (PERF_CONTEXT_USER)" },
		{ PERF_CONTEXT_GUEST, " (PERF_CONTEXT_GUEST)" },
		{ PERF_CONTEXT_GUEST_KERNEL, " (PERF_CONTEXT_GUEST_KERNEL)" },
		{ PERF_CONTEXT_GUEST_USER, " (PERF_CONTEXT_GUEST_USER)" },
	};

	for (size_t i = 0; address >= PERF_CONTEXT_MAX && i < ARRAY_SIZE(notes); i++)
		if (notes[i].marker == (s64)address)
			return notes[i].note;
	return "";
}

static void print_item(struct text *out, size_t index, u64 address)
{
	text__string(out, "..... ");
	text__unsigned(out, index, 2);
	text__string(out, ": ");
	text__hex_zeros(out, address, 16);
}

static void print_call_chain(const struct view *view)
{
	struct bytes chain = part(view, SAMPLE_CALLCHAIN);
	u64 count = bytes__u64(&chain);

	if (!chain.failed)
		text__printf(view->out, "... FP chain: nr:%lu\n", count);
	for (size_t i = 0; i < count; i++) {
		u64 address = bytes__u64(&chain);

		print_item(view->out, i, address);
		text__string(view->out, context_note(address));
		text__char(view->out, '\n');
	}
}

static void print_branches(const struct view *view)
{
	struct branch_stack stack =
		branch_stack__of(part(view, SAMPLE_BRANCH_STACK).at, view->attr);
	struct text *out = view->out;

	if (stack.at)
		text__printf(out, "... branch stack: nr:%zu\n", stack.count);
	for (size_t i = 0; stack.at && i < stack.count; i++) {
		const struct branch *branch = &stack.at[i];

		print_item(out, i, branch->from);
		text__string(out, " -> ");
		text__hex_zeros(out, branch->to, 16);
		text__char(out, ' ');
		text__unsigned(out, branch->cycles, 0);
		text__string(out, " cycles ");
		text__char(out, branch->mispredicted ? 'M' : ' ');
		text__char(out, branch->predicted ? 'P' : ' ');
		text__char(out, branch->aborted ? 'A' : ' ');
		text__char(out, branch->in_transaction ? 'T' : ' ');
		text__char(out, ' ');
		text__hex(out, branch->reserved, 0);
		text__char(out, ' ');
		text__string(out, branch__type_name(branch));
		text__char(out, ' ');
		text__string(out, branch__speculation_name(branch));
		text__char(out, '\n');
	}
}

static void print_registers(const struct view *view, enum sample_part which, const char *label,
			    u64 mask)
{
	struct bytes registers = part(view, which);
	u64 abi = bytes__u64(&registers);

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	text__printf(view->out, "... %s regs: mask 0x%lx ABI %s\n", label, mask,
		     abi == PERF_SAMPLE_REGS_ABI_32   ? "32-bit"
		     : abi == PERF_SAMPLE_REGS_ABI_64 ? "64-bit"
						      : "unknown");
	for (; mask; mask &= mask - 1) {
		text__string(view->out, ".... ");
		text__name(view->out, register__name(view->arch, __builtin_ctzl(mask)), -5);
		text__string(view->out, " 0x");
		text__hex_zeros(view->out, bytes__u64(&registers), 16);
		text__char(view->out, '\n');
	}
}

static void print_user_stack(const struct view *view)
{
	struct bytes stack = part(view, SAMPLE_STACK_USER);
	u64 room = bytes__u64(&stack);

	bytes__take(&stack, room);
	if (!stack.failed)
		text__printf(view->out, "... ustack: size %lu, offset 0x%x\n",
			     room ? bytes__u64(&stack) : 0, view->layout.part[SAMPLE_STACK_USER]);
}

static void print_weight(const struct view *view)
{
	union perf_sample_weight weight = { .full = field(view, SAMPLE_WEIGHT) };
	bool has_parts = view->attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
	struct text *out = view->out;

	if (!view->layout.field[SAMPLE_WEIGHT])
		return;
	text__string(out, "... weight: ");
	text__unsigned(out, has_parts ? weight.var1_dw : weight.full, 0);
	if (has_parts) {
		text__string(out, ",0x");
		text__hex(out, weight.var2_w, 0);
		text__string(out, ",0x");
		text__hex(out, weight.var3_w, 0);
	}
	text__char(out, '\n');
}

static void print_access(const struct view *view)
{
	static const struct {
		const char *label;
		enum sample_field field;
		bool is_size;
	} lines[] = {
		{ " . data_src: 0x", SAMPLE_DATA_SRC, false },
		{ " .. phys_addr: 0x", SAMPLE_PHYS_ADDR, false },
		{ " .. data page size: ", SAMPLE_DATA_PAGE_SIZE, true },
		{ " .. code page size: ", SAMPLE_CODE_PAGE_SIZE, true },
		{ "... transaction: ", SAMPLE_TRANSACTION, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		if (!view->layout.field[lines[i].field])
			continue;
		text__string(view->out, lines[i].label);
		if (lines[i].is_size)
			page_size__print(field(view, lines[i].field), view->out);
		else
			text__hex(view->out, field(view, lines[i].field), 0);
		text__char(view->out, '\n');
	}
}

static void print_counters(const struct view *view)
{
	struct bytes read = part(view, SAMPLE_READ);
	u64 format = view->attr->read_format, first = bytes__u64(&read);
	bool is_group = format & PERF_FORMAT_GROUP;
	struct text *out = view->out;

	if (read.failed)
		return;
	text__string(out, "... sample_read:\n");
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		text__printf(out, "...... time enabled %016lx\n", bytes__u64(&read));
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		text__printf(out, "...... time running %016lx\n", bytes__u64(&read));
	if (is_group)
		text__printf(out, ".... group nr %lu\n", first);
	for (u64 left = is_group ? first : 1; left; left--) {
		u64 value = is_group ? bytes__u64(&read) : first;

		text__printf(out, "..... id %016lx, value %016lx",
			     format & PERF_FORMAT_ID ? bytes__u64(&read) : 0, value);
		if (format & PERF_FORMAT_LOST)
			text__printf(out, ", lost %lu", bytes__u64(&read));
		text__char(out, '\n');
	}
}

static void print_owner(const struct dumped_record *dumped, struct text *out)
{
	u8 cpumode = record__cpumode(dumped->record);
	bool is_host = cpumode == PERF_RECORD_MISC_USER || cpumode == PERF_RECORD_MISC_KERNEL;

	text__string(out, " ... thread: ");
	text__name(out, dumped->task->comm, 0);
	text__char(out, ':');
	text__signed(out, dumped->task->thread->tid, 0);
	text__string(out, "\n ...... dso: ");
	if (dumped->mapping)
		text__name(out, dumped->mapping->dso->path, 0);
	else
		text__string(out, is_host ? "<not found>" : "[hypervisor]");
	text__char(out, '\n');
}

void dumped_sample__describe(const struct dumped_record *dumped, const struct dump_input *input,
			     struct text *out)
{
	const struct event *event = event_list__of_record(input->recording->events, dumped->record);
	struct view view = { .record = dumped->record,
			     .arch = input->recording->env->arch,
			     .out = out };

	if (!event || !sample_layout__of_record(&view.layout, &event->attr, view.record)) {
		text__string(out, event ? ": damaged\n" : ": of an unknown event\n");
		return;
	}
	view.attr = &event->attr;
	print_summary(&view);
	print_call_chain(&view);
	print_branches(&view);
	print_registers(&view, SAMPLE_REGS_USER, "user", view.attr->sample_regs_user);
	print_registers(&view, SAMPLE_REGS_INTR, "intr", view.attr->sample_regs_intr);
	print_user_stack(&view);
	print_weight(&view);
	print_access(&view);
	print_counters(&view);
	if (dumped->task)
		print_owner(dumped, out);
}
